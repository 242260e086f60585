package odb

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"viberevert/git"
)

const (
	// maxLooseObjects is the count above which a batch becomes a pack. Each
	// loose object costs two syncs, and a pack three in all.
	maxLooseObjects = 32
	// maxWaitingSize is the size above which a private blob is written at once, not held in memory.
	maxWaitingSize = 256 << 10
	// maxExposedBytes is the size above which a batch for the repository becomes a pack. See AfterRefs.
	maxExposedBytes = 8 << 20
	// stagingFolder does not start with tmp_, since `git prune` would remove it under our hands.
	stagingFolder = "viberevert-incoming"
)

// Batch gathers new objects. They can be read from it at once, and enter the
// store, durably, with Commit. It is safe for concurrent use, but only one
// Batch may write to a store at a time.
type Batch struct {
	store  *Store
	dryRun bool
	own    *Batch // see Own
	shared *Batch // the batch whose Own this is

	trusting        bool
	prefersPack     bool
	lost, abandoned map[git.ID]bool
	watch           *Watch

	mutex        sync.Mutex
	added        map[git.ID]source
	waiting      []object // neither staged nor packed yet, in the order of arrival
	waitingBytes int
	staged       []git.ID // loose files in the staging folder
	pack         *packWriter

	staging func() (string, error)
}

type object struct {
	id   git.ID
	kind Type
	data []byte
}

// source is where a new object can be read from: memory, or the file that it came from.
type source struct {
	inMemory bool
	data     []byte
	file     string
}

// NewBatch starts a batch. It ends with Commit or Discard.
func (s *Store) NewBatch() *Batch {
	b := &Batch{store: s, added: map[git.ID]source{}, staging: s.newStaging()}
	if s.hasOwn() {
		b.own = s.own.NewBatch()
		b.own.shared = b
	}
	return b
}

// Own takes what the other users of the store must not read. It is read, committed and discarded with b.
func (b *Batch) Own() *Batch {
	if b.own != nil {
		return b.own
	}
	return b
}

// Whole leads back from Own.
func (b *Batch) Whole() *Batch { return cmp.Or(b.shared, b) }

func (s *Store) stagingPath() string { return filepath.Join(s.dir, stagingFolder) }

func (s *Store) removeStaging() {
	_ = os.RemoveAll(s.stagingPath()) // the next batch clears what stays
}

// newStaging returns a function that makes the staging folder when it is first needed.
func (s *Store) newStaging() func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		dir := s.stagingPath()
		return dir, errors.Join(os.RemoveAll(dir), os.MkdirAll(s.dir, 0o700), s.makeFolder(dir))
	})
}

// NewDryRun starts a batch that writes nothing. Any number may exist at once.
func (s *Store) NewDryRun() *Batch {
	return &Batch{store: s, dryRun: true, added: map[git.ID]source{}}
}

// PreferPack has a batch for the repository written as a pack, however small. In a deep tree that saves most syncs.
func (b *Batch) PreferPack() { b.prefersPack = true }

// Store is where the batch's objects go.
func (b *Batch) Store() *Store { return b.Whole().store }

// Hash returns the id that an object has in the store.
func (b *Batch) Hash(kind Type, data []byte) git.ID { return Hash(b.store.Format(), kind, data) }

// Put adds an object, unless the store has it.
func (b *Batch) Put(kind Type, data []byte) (git.ID, error) {
	id := b.Hash(kind, data)
	if b.has(id, false) {
		return id, nil
	}
	return id, b.add(object{id, kind, data}, source{inMemory: true, data: data})
}

// PutFile adds the blob that a file holds. Reading it from the batch reads the
// file again, so that memory does not grow with the files. An empty name makes
// the blob unreadable until Commit.
func (b *Batch) PutFile(id git.ID, data []byte, file string) error {
	if b.has(id, true) {
		return nil
	}
	return b.add(object{id, Blob, data}, source{file: file})
}

func (b *Batch) add(o object, from source) error {
	large := o.kind == Blob && len(o.data) > maxWaitingSize
	b.mutex.Lock()
	_, known := b.added[o.id]
	if !known {
		b.added[o.id] = from
	}
	switch {
	case known || b.dryRun:
		b.mutex.Unlock()
		return nil
	case large && !b.store.isRepository():
		b.staged = append(b.staged, o.id)
		b.mutex.Unlock()
		return b.stage(o.id, compress(o.kind, header(o.kind, len(o.data)), o.data))
	}
	b.waiting, b.waitingBytes = append(b.waiting, o), b.waitingBytes+len(o.data)
	var ready []object
	if b.pack != nil || len(b.waiting) > maxLooseObjects || b.waitingBytes > maxExposedBytes {
		ready = b.takeForPack()
	} else if large {
		b.waiting[len(b.waiting)-1].data = bytes.Clone(o.data) // the caller may use its buffer again
	}
	pack := b.pack
	b.mutex.Unlock()
	return pack.addAll(ready)
}

// takeForPack starts the pack if need be, and hands over what has waited.
func (b *Batch) takeForPack() (ready []object) {
	if b.pack == nil {
		b.pack = b.store.newPack(b.staging)
	}
	ready, b.waiting = b.waiting, nil
	return ready
}

// has reports whether an object needs no adding. What is only in Own does, for the other users' sake.
func (b *Batch) has(id git.ID, isFile bool) bool {
	b.mutex.Lock()
	_, isNew := b.added[id]
	b.mutex.Unlock()
	if isNew || b.canReuse(id, isFile) {
		return true
	}
	return b.shared != nil && b.shared.has(id, isFile)
}

func (b *Batch) source(id git.ID) (from source, isNew bool) {
	b.mutex.Lock()
	from, isNew = b.added[id]
	b.mutex.Unlock()
	if !isNew && b.own != nil {
		return b.own.source(id)
	}
	return from, isNew
}

// ErrSourceChanged reports that a file no longer has the bytes that PutFile was given.
var ErrSourceChanged = errors.New("is being changed by another program; run this again")

// View lends the content of an object of the batch, or of its store.
func (b *Batch) View(id git.ID, use func(data []byte) error) error {
	from, isNew := b.Whole().source(id)
	switch {
	case from.file != "":
		data, err := os.ReadFile(from.file)
		if err != nil {
			return err
		}
		if b.Hash(Blob, data) != id {
			return fmt.Errorf("%s %w", from.file, ErrSourceChanged)
		}
		return use(data)
	case isNew && from.inMemory:
		return use(from.data)
	}
	return b.Store().View(id, use)
}

// Require fails unless the batch or its store has an object.
func (b *Batch) Require(id git.ID) error {
	if b.Whole().IsNew(id) || b.Store().Has(id) {
		return nil
	}
	b.Store().reportDamage(id)
	return missing(id)
}

// Read returns an object of the batch, or of its store.
func (b *Batch) Read(id git.ID) ([]byte, error) { return readCopy(b.View, id) }

// Commit moves the objects into the store. When it returns they survive a power cut.
// In the repository's store, Store.AfterRefs must follow once the refs are set.
func (b *Batch) Commit() error {
	defer b.Discard()
	if err := b.commit(); err != nil {
		return fmt.Errorf("store objects in %s: %w", b.store.dir, err)
	}
	return nil
}

func (b *Batch) commit() error {
	// Content goes before the trees that name it, so a kill leaves no tree with a hole.
	if b.own != nil {
		if err := b.own.commit(); err != nil {
			return err
		}
		b.store.listPacks()
	}
	if b.store.isRepository() {
		wantsPack := b.prefersPack || b.store.repo.AnnouncesCleaning()
		if len(b.waiting) > 0 && wantsPack {
			ready := b.takeForPack()
			_ = b.pack.addAll(ready) // installing it reports a failure
		}
		b.store.exposed = append(b.store.exposed, b.waiting...)
	}
	if err := b.stageWaiting(); err != nil {
		return err
	}
	if err := b.installStaged(); err != nil || b.pack == nil {
		return err
	}
	defer b.store.listPacks()
	if err := b.pack.installRolledUp(b.store, b.watch); err != nil {
		return err
	}
	b.removeDamagedCopies()
	return nil
}

// removeDamagedCopies removes the loose files of lost objects that the new pack has,
// of which `git fsck` would complain.
func (b *Batch) removeDamagedCopies() {
	for id := range b.lost {
		if b.pack.has[id] {
			_ = os.Remove(loosePath(b.store.dir, id)) // most have none
		}
	}
}

// Discard drops what has not been committed, and leaves the batch empty.
func (b *Batch) Discard() {
	if b.own != nil {
		b.own.Discard()
	}
	if b.pack != nil {
		b.pack.close()
	}
	if !b.dryRun {
		b.store.removeStaging()
	}
	clear(b.added)
	b.waiting, b.waitingBytes, b.staged, b.pack, b.staging = nil, 0, nil, nil, b.store.newStaging()
}
