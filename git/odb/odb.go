// Package odb does objects. libgit2 reads, compares and merges them; a Batch
// writes them durably. Only the object database is opened, so the format of
// the index and of the refs does not matter here.
package odb

import (
	"bytes"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	git2go "github.com/libgit2/git2go/v34"

	"viberevert/git"
)

// Type is the kind of an object, by its number in a pack.
type Type uint8

// The types that we write.
const (
	Commit Type = 1
	Tree   Type = 2
	Blob   Type = 3
)

func (t Type) String() string { return [...]string{Commit: "commit", Tree: "tree", Blob: "blob"}[t] }

// Reader gives the content of objects.
type Reader interface {
	Read(id git.ID) ([]byte, error)
}

// Writer takes objects. It may keep data, which must not change afterwards.
type Writer interface {
	Put(kind Type, data []byte) (git.ID, error)
}

// ErrMissing reports an object that a store does not have.
var ErrMissing = errors.New("is missing")

// Store is an object database on disk. It is safe for concurrent use.
type Store struct {
	repo *git.Repo
	dir  string
	dirs []string // dir and its alternates
	odb  *git2go.Odb

	mutex sync.Mutex
	packs map[string]bool
}

// limitMappedPacks keeps libgit2 from holding whole packs in memory, which it does up to 8 GB by default.
var limitMappedPacks = sync.OnceValue(func() error {
	return errors.Join(git2go.SetMwindowSize(2<<20), git2go.SetMwindowMappedLimit(24<<20))
})

// Open opens a folder of objects, which need not exist yet.
func Open(repo *git.Repo, dir string) (*Store, error) {
	if err := limitMappedPacks(); err != nil {
		return nil, err
	}
	odb, err := git2go.NewOdb()
	if err != nil {
		return nil, err
	}
	store := &Store{repo: repo, dir: dir, odb: odb, packs: map[string]bool{}}
	if err := store.addFolder(dir); err != nil {
		store.Close()
		return nil, fmt.Errorf("open the objects in %s: %w", dir, err)
	}
	store.findNewPacks()
	return store, nil
}

// Format is the hash that names the objects.
func (s *Store) Format() git.ObjectFormat { return s.repo.Format }

func oid(id git.ID) *git2go.Oid { return (*git2go.Oid)(id.Bytes()) }

// Close frees the memory that libgit2 holds.
func (s *Store) Close() { s.odb.Free() }

func (s *Store) addFolder(dir string) error {
	if slices.Contains(s.dirs, dir) {
		return nil
	}
	s.dirs = append(s.dirs, dir)
	loose, err := git2go.NewOdbBackendLoose(dir, -1, false, 0, 0)
	if err == nil {
		err = s.odb.AddBackend(loose, 1)
	}
	alternates, _ := os.ReadFile(filepath.Join(dir, "info", "alternates")) // most have none
	for line := range strings.Lines(string(alternates)) {
		if line = strings.TrimRight(line, "\r\n"); err == nil && line != "" && line[0] != '#' {
			if !filepath.IsAbs(line) {
				line = filepath.Join(dir, line)
			}
			err = s.addFolder(line)
		}
	}
	return err
}

// findNewPacks reports whether packs have appeared, as they do when `git gc` runs beside us.
func (s *Store) findNewPacks() (found bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, dir := range s.dirs {
		entries, _ := os.ReadDir(filepath.Join(dir, "pack")) // what cannot be listed shows as missing objects
		for _, entry := range entries {
			index := filepath.Join(dir, "pack", entry.Name())
			if !strings.HasSuffix(index, ".idx") || s.packs[index] {
				continue
			}
			info, err := entry.Info()
			if err != nil {
				continue
			}
			// libgit2 asks in order of priority, and the largest pack is the likeliest to know.
			if pack, err := git2go.NewOdbBackendOnePack(index); err == nil && s.odb.AddBackend(pack, bits.Len64(uint64(info.Size()))) == nil {
				s.packs[index], found = true, true
			}
		}
	}
	return found
}

// View lends an object's verified content to use, without a copy.
func (s *Store) View(id git.ID, use func(data []byte) error) error {
	object, err := s.odb.Read(oid(id))
	if err != nil && s.findNewPacks() {
		object, err = s.odb.Read(oid(id))
	}
	if git2go.IsErrorCode(err, git2go.ErrorCodeNotFound) {
		return fmt.Errorf("object %s %w", id, ErrMissing)
	}
	if err != nil {
		return fmt.Errorf("object %s is damaged: %w", id, err)
	}
	defer object.Free()
	return use(object.Data())
}

// Read returns an object's verified content.
func (s *Store) Read(id git.ID) ([]byte, error) { return readCopy(s.View, id) }

func readCopy(view func(git.ID, func([]byte) error) error, id git.ID) (data []byte, err error) {
	err = view(id, func(lent []byte) error {
		data = bytes.Clone(lent)
		return nil
	})
	return data, err
}

// Size tells how long an object is, if the store has it.
func (s *Store) Size(id git.ID) (size int64, found bool) {
	size, kind := s.readHeader(id)
	return size, kind != 0
}

// TypeOf tells an object's type; zero if the store does not have it.
func (s *Store) TypeOf(id git.ID) Type {
	_, kind := s.readHeader(id)
	return kind
}

func (s *Store) readHeader(id git.ID) (int64, Type) {
	length, kind, err := s.odb.ReadHeader(oid(id))
	if err != nil && s.findNewPacks() {
		length, kind, err = s.odb.ReadHeader(oid(id))
	}
	if err != nil {
		return 0, 0
	}
	return int64(length), Type(kind)
}

// Has reports whether the store has an object.
func (s *Store) Has(id git.ID) bool {
	_, found := s.Size(id)
	return found
}

func (s *Store) loosePath(id git.ID) string {
	hex := id.String()
	return s.dir + "/" + hex[:2] + "/" + hex[2:]
}
