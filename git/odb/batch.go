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

	trustsStore bool            // see TrustStore
	prefersPack bool            // see PreferPack
	lost        map[git.ID]bool // see Distrust
	abandoned   map[git.ID]bool // see Abandon
	soundFiles  *SoundFiles     // see SetSoundFiles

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

// Own is the batch for objects that other users of the store must not read. It is read, committed and
// discarded together with b. In a store that is not shared, it is b itself.
func (b *Batch) Own() *Batch {
	if b.own != nil {
		return b.own
	}
	return b
}

// Whole returns the batch whose Own this is, or else b itself.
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

// PutFile adds a blob whose content is that of a file. Reading the blob from the batch reads the file again, so that
// memory does not grow with the files. If file is empty, the blob is unreadable until Commit.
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
	b.waiting = append(b.waiting, o)
	b.waitingBytes += len(o.data)
	var ready []object
	isTooMuchForLoose := len(b.waiting) > maxLooseObjects || b.waitingBytes > maxExposedBytes
	if b.pack != nil || isTooMuchForLoose {
		ready = b.takeForPack()
	} else if large {
		b.waiting[len(b.waiting)-1].data = bytes.Clone(o.data) // the caller may use its buffer again
	}
	pack := b.pack
	b.mutex.Unlock()
	return pack.addAll(ready)
}

// takeForPack starts the pack if need be, and returns the waiting objects for the caller to add to it.
func (b *Batch) takeForPack() (ready []object) {
	if b.pack == nil {
		b.pack = b.store.newPack(b.staging)
	}
	ready, b.waiting = b.waiting, nil
	return ready
}

// has reports whether an object needs no adding. An object that is only in Own still needs
// adding to the shared batch, so that other users can read it.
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

// View passes the content of an object of the batch, or of its store, to use. The data is valid only during that call.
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
