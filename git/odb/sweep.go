package odb

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/git"
)

// container is a loose file with its one object, or a pack.
type container struct {
	file    string
	size    int64
	objects []git.ID
}

func (c container) isPack() bool { return strings.HasSuffix(c.file, ".pack") }

func (c container) index() string { return strings.TrimSuffix(c.file, ".pack") + ".idx" }

func (s *Store) containers() ([]container, error) {
	var found []container
	err := filepath.WalkDir(s.dir, func(file string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		c := container{file: file, size: info.Size()}
		if id, notLoose := git.ParseID(filepath.Base(filepath.Dir(file)) + entry.Name()); notLoose == nil {
			c.objects = []git.ID{id}
		} else if !c.isPack() {
			return nil
		} else if c.objects, err = s.packedObjects(c.index()); errors.Is(err, ErrDamaged) {
			return nil // the pack's objects are unknown, so it stays
		} else if err != nil {
			return fmt.Errorf("read %s: %w", c.index(), err)
		}
		found = append(found, c)
		return nil
	})
	return found, err
}

// packedObjects lists the objects of a pack by its index. A pack that a kill has left without an index has none.
func (s *Store) packedObjects(index string) (ids []git.ID, err error) {
	if _, err := os.Stat(index); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	data, err := os.ReadFile(index)
	parsed := parsePackIndex(s.Format(), data)
	if err == nil && !parsed.matchesChecksum(data) {
		return nil, ErrDamaged
	}
	return parsed.ids(), err
}

// Sizes tells the room that each object takes on disk. Those in a pack share its size evenly.
func (s *Store) Sizes() (map[git.ID]int64, error) {
	containers, err := s.containers()
	if err == nil && s.hasOwn() {
		var own []container
		own, err = s.own.containers()
		containers = append(containers, own...)
	}
	sizes := map[git.ID]int64{}
	for _, c := range containers {
		for _, id := range c.objects {
			sizes[id] += c.size / int64(len(c.objects))
		}
	}
	return sizes, err
}

// Sweep removes every object that is not live. No Batch may write meanwhile, and the store must not be the
// repository's own. A kill loses no live object: a pack is removed only once its live objects are durable in a new
// one.
func (s *Store) Sweep(live map[git.ID]bool) error {
	if s.hasOwn() {
		if err := s.own.Sweep(live); err != nil {
			return err
		}
	}
	defer s.Reopen()
	s.removeStaging()
	containers, err := s.containers()
	if err != nil {
		return err
	}
	// Packs without an index go first, since a new pack may get the name of one.
	slices.SortFunc(containers, func(a, b container) int { return len(a.objects) - len(b.objects) })
	for _, c := range containers {
		kept := slices.DeleteFunc(slices.Clone(c.objects), func(id git.ID) bool { return !live[id] })
		if len(kept) > 0 && len(kept) == len(c.objects) {
			continue
		}
		if c.isPack() {
			err = s.retirePack(c, kept)
		}
		if errors.Is(err, ErrDamaged) {
			err = nil // the pack stays until no checkpoint needs its damaged object
			continue
		}
		if err == nil {
			err = os.Remove(c.file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// retirePack copies what is kept into a new pack, and takes the old one's index away.
func (s *Store) retirePack(old container, kept []git.ID) error {
	if len(kept) > 0 {
		// Not through a Batch, whose Commit may roll up other packs with all that is dead in them.
		pack := s.newPack(s.newStaging())
		defer s.removeStaging()
		defer pack.close()
		for _, id := range kept {
			// Installing the pack reports a failure to add.
			if _, err := s.view(id, func(kind Type, data []byte) { _ = pack.add(object{id, kind, data}) }); err != nil {
				return err
			}
		}
		if _, err := pack.install(s); err != nil {
			return err
		}
	}
	return os.RemoveAll(old.index())
}

// HasAllOf reports whether the store has every object that a pack's index lists. The pack itself may be gone.
func (s *Store) HasAllOf(index string) bool {
	ids, err := s.packedObjects(index)
	return err == nil && !slices.ContainsFunc(ids, func(id git.ID) bool { return !s.Has(id) })
}
