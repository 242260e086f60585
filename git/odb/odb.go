// Package odb reads and writes git objects. libgit2 reads, compares and merges them, except that git reads those of
// SHA-256. Only the object database is opened, so the format of the index and of the refs does not matter here.
//
// Start at Store, which reads, and at Batch, which writes durably. cleaning.go
// explains how new objects survive a concurrent `git gc`.
package odb

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	git2go "github.com/libgit2/git2go/v34"

	"viberevert/git"
)

// Type is the kind of an object, by its number in a pack.
type Type uint8

// The types. We write all but tags.
const (
	Commit Type = 1
	Tree   Type = 2
	Blob   Type = 3
	tag    Type = 4
)

var typeNames = []string{Commit: "commit", Tree: "tree", Blob: "blob", tag: "tag"}

func (t Type) String() string { return typeNames[t] }

// Reader gives the content of objects.
type Reader interface {
	Read(id git.ID) ([]byte, error)
}

// Writer takes objects. It may keep data, which must not change afterwards.
type Writer interface {
	Put(kind Type, data []byte) (git.ID, error)
}

// What can be wrong with an object. The error that wraps either names it.
var (
	ErrMissing = errors.New("is missing")
	ErrDamaged = errors.New("is damaged")
)

func missing(id git.ID) error { return fmt.Errorf("object %s %w", id, ErrMissing) }

// objectReader reads one copy of an object. view passes on only data that matches the id.
type objectReader interface {
	view(id git.ID, at place, use func(Type, []byte)) error
	header(id git.ID, at place) (Type, int64, error)
	close()
}

// Store is an object database on disk. It is safe for concurrent use.
type Store struct {
	// OnDamage, if set, hears of each object that turns out to be missing or corrupt when it is read.
	OnDamage func(id git.ID)

	repo    *git.Repo
	dir     string
	folders []string // dir, its alternates, and the folder of own
	own     *Store   // see OpenWithOwn
	reader  objectReader
	packs   atomic.Pointer[[]*storedPack]

	mutex  sync.Mutex
	opened map[string]*storedPack

	exposed      []object // committed as loose objects, and not yet protected by a ref; see AfterRefs
	hasKeepFiles bool     // a pack may have our .keep file
}

// Open opens a folder of objects, which need not exist yet.
func Open(repo *git.Repo, dir string) *Store {
	store := &Store{repo: repo, dir: dir}
	store.open()
	return store
}

// OpenWithOwn opens a folder of objects that other users may share. Objects that they must not read go
// into ownDir, once that folder exists: see Batch.Own. Reads look in both folders.
func OpenWithOwn(repo *git.Repo, dir, ownDir string) *Store {
	store := &Store{repo: repo, dir: dir, own: &Store{repo: repo, dir: ownDir}}
	store.open()
	return store
}

func (s *Store) open() {
	s.folders = s.repo.ObjectFolders(s.dir)
	if s.own != nil {
		s.own.open()
	}
	if s.hasOwn() {
		s.folders = append(s.folders, s.own.dir)
	}
	s.reader = &libgit2Reader{databases: map[string]*git2go.Odb{}}
	if s.Format() == git.SHA256 {
		s.reader = gitReader{s.repo.CatFile(s.folders)}
	}
	s.opened = map[string]*storedPack{}
	s.refreshPacks()
}

func (s *Store) hasOwn() bool { return s.own != nil && exists(s.own.dir) }

// Close frees what the store holds open.
func (s *Store) Close() {
	s.reader.close()
	for _, pack := range s.opened {
		pack.close()
	}
	if s.own != nil {
		s.own.Close()
	}
}

// Reopen forgets what was read so far. Without that, an object that another
// process has removed would still seem to be there, and not be written again.
// Nothing else may use the store meanwhile.
func (s *Store) Reopen() {
	s.Close()
	s.open()
}

// Format is the hash that names the objects.
func (s *Store) Format() git.ObjectFormat { return s.repo.Format }

// Folders lists all the folders that the store reads.
func (s *Store) Folders() []string { return slices.Clone(s.folders) }

// isRepository tells the repository's own store, in which git deletes objects, from a private one.
func (s *Store) isRepository() bool { return s.dir == s.repo.ObjectsDir }

// view passes the first sound copy of an object to use, and tells where that copy is.
func (s *Store) view(id git.ID, use func(Type, []byte)) (at place, err error) {
	var failure error
	found := s.find(id, func(p place) bool {
		at, err = p, s.reader.view(id, p, use)
		if err != nil && exists(p.file) {
			failure = fmt.Errorf("object %s %w: %s: %w", id, ErrDamaged, p.file, err)
		}
		return err == nil
	})
	if !found {
		return place{}, cmp.Or(failure, missing(id))
	}
	return at, nil
}

// View passes an object's verified content to use. The data is valid only during that call.
func (s *Store) View(id git.ID, use func(data []byte) error) (useErr error) {
	_, err := s.view(id, func(_ Type, data []byte) { useErr = use(data) })
	if err == nil {
		return useErr
	}
	s.reportDamage(id)
	return err
}

func (s *Store) reportDamage(id git.ID) {
	if s.OnDamage != nil {
		s.OnDamage(id)
	}
}

// Verify reads an object to see that it is sound.
func (s *Store) Verify(id git.ID) error { return s.View(id, func([]byte) error { return nil }) }

// Read returns an object's verified content.
func (s *Store) Read(id git.ID) ([]byte, error) { return readCopy(s.View, id) }

func readCopy(view func(git.ID, func([]byte) error) error, id git.ID) (data []byte, err error) {
	err = view(id, func(lent []byte) error {
		data = bytes.Clone(lent)
		return nil
	})
	return data, err
}

// TypeOf tells an object's type; zero if the store does not have it.
func (s *Store) TypeOf(id git.ID) Type {
	_, kind := s.readHeader(id)
	return kind
}

func (s *Store) readHeader(id git.ID) (size int64, kind Type) {
	if id == EmptyTree(s.Format()) {
		return 0, Tree
	}
	found := s.find(id, func(p place) bool {
		var err error
		kind, size, err = s.reader.header(id, p)
		return err == nil
	})
	if !found {
		return 0, 0
	}
	return size, kind
}

// Has reports whether the store has a copy of an object, without reading it.
func (s *Store) Has(id git.ID) bool { return s.find(id, func(place) bool { return true }) }
