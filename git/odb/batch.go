package odb

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"viberevert/git"
)

const (
	// maxLooseObjects is the count above which a batch becomes a pack. Each
	// loose object costs two syncs, and a pack three in all.
	maxLooseObjects = 32
	// maxWaitingSize is the size above which a blob is written at once, not held in memory.
	maxWaitingSize = 256 << 10
	// stagingFolder starts with tmp_ so that git treats it as one of its own leftovers.
	stagingFolder = "tmp_viberevert"
)

// Batch gathers new objects. They can be read from it at once, and enter the
// store, durably, with Commit. It is safe for concurrent use, but only one
// Batch may write to a store at a time.
type Batch struct {
	store  *Store
	dryRun bool

	mutex   sync.Mutex
	added   map[git.ID]source
	waiting []object // neither staged nor packed yet, in the order of arrival
	staged  []git.ID // loose files in the staging folder
	pack    *packWriter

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
	return &Batch{store: s, added: map[git.ID]source{}, staging: s.newStaging()}
}

// newStaging returns a function that makes the staging folder when it is first needed.
func (s *Store) newStaging() func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		dir := filepath.Join(s.dir, stagingFolder)
		return dir, errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o700))
	})
}

// NewDryRun starts a batch that writes nothing. Any number may exist at once.
func (s *Store) NewDryRun() *Batch {
	return &Batch{store: s, dryRun: true, added: map[git.ID]source{}}
}

// Store is where the batch's objects go.
func (b *Batch) Store() *Store { return b.store }

// Hash returns the id that an object has in the store.
func (b *Batch) Hash(kind Type, data []byte) git.ID { return Hash(b.store.Format(), kind, data) }

// Put adds an object, unless the store has it.
func (b *Batch) Put(kind Type, data []byte) (git.ID, error) {
	id := b.Hash(kind, data)
	return id, b.add(object{id, kind, data}, source{inMemory: true, data: data})
}

// PutFile adds the blob that a file holds. Reading it from the batch reads the
// file again, so that memory does not grow with the files. An empty name makes
// the blob unreadable until Commit.
func (b *Batch) PutFile(id git.ID, data []byte, file string) error {
	return b.add(object{id, Blob, data}, source{file: file})
}

func (b *Batch) add(o object, from source) error {
	if b.store.holds(o.id) {
		return nil
	}
	large := o.kind == Blob && len(o.data) > maxWaitingSize
	b.mutex.Lock()
	_, known := b.added[o.id]
	if !known {
		b.added[o.id] = from
	}
	var ready []object
	if !known && !b.dryRun {
		if large {
			b.staged = append(b.staged, o.id)
		} else if b.waiting = append(b.waiting, o); b.pack != nil || len(b.waiting) > maxLooseObjects {
			if b.pack == nil {
				b.pack = newPackWriter(b.store.Format(), b.staging)
			}
			ready, b.waiting = b.waiting, nil
		}
	}
	b.mutex.Unlock()

	if large && !known && !b.dryRun {
		return b.stage(o.id, compress(o.kind, header(o.kind, len(o.data)), o.data))
	}
	for _, next := range ready {
		if err := b.pack.add(next); err != nil {
			return err
		}
	}
	return nil
}

// holds reports whether an object needs no writing. It renews the time of a
// loose one, which keeps a `git gc` from pruning it before our ref names it.
func (s *Store) holds(id git.ID) bool {
	file := s.loosePath(id)
	if info, err := os.Stat(file); err == nil {
		// A power cut can leave an empty file in an object's place.
		return info.Size() > 0 && (time.Since(info.ModTime()) < time.Hour || os.Chtimes(file, time.Now(), time.Now()) == nil)
	}
	// Has always finds the empty tree, but `git fsck` wants it stored.
	return id != EmptyTree(id.Format()) && s.Has(id)
}

// ErrSourceChanged reports that a file no longer has the bytes that PutFile was given.
var ErrSourceChanged = errors.New("is being changed by another program; run this again")

// View lends the content of an object of the batch, or of its store.
func (b *Batch) View(id git.ID, use func(data []byte) error) error {
	b.mutex.Lock()
	from, isNew := b.added[id]
	b.mutex.Unlock()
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
	return b.store.View(id, use)
}

// Require fails unless the batch or its store has an object.
func (b *Batch) Require(id git.ID) error {
	b.mutex.Lock()
	_, isNew := b.added[id]
	b.mutex.Unlock()
	if isNew || b.store.Has(id) {
		return nil
	}
	return fmt.Errorf("object %s %w", id, ErrMissing)
}

// Read returns an object of the batch, or of its store.
func (b *Batch) Read(id git.ID) ([]byte, error) { return readCopy(b.View, id) }

// Commit moves the objects into the store. When it returns they survive a power cut.
func (b *Batch) Commit() error {
	defer b.Discard()
	if err := b.commit(); err != nil {
		return fmt.Errorf("store objects in %s: %w", b.store.dir, err)
	}
	return nil
}

func (b *Batch) commit() error {
	if err := b.stageWaiting(); err != nil {
		return err
	}
	// Content goes before the trees that name it, so a kill leaves no tree with a hole.
	if err := b.installStaged(); err != nil || b.pack == nil {
		return err
	}
	defer b.store.findNewPacks()
	return b.pack.installRolledUp(b.store)
}

// Discard drops what has not been committed, and leaves the batch empty.
func (b *Batch) Discard() {
	if b.pack != nil {
		b.pack.close()
	}
	if !b.dryRun {
		_ = os.RemoveAll(filepath.Join(b.store.dir, stagingFolder)) // the next batch clears what stays
	}
	clear(b.added)
	b.waiting, b.staged, b.pack, b.staging = nil, nil, nil, b.store.newStaging()
}
