package odb

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/git"
)

// place is a file that holds a copy of an object.
type place struct {
	file   string
	folder string // the folder of objects that has the loose file; empty for a pack
}

func (p place) isLoose() bool { return p.folder != "" }

func loosePath(folder string, id git.ID) string {
	hex := id.String()
	return folder + "/" + hex[:2] + "/" + hex[2:]
}

// places goes through the copies of an object: in the packs as last listed, and then loose.
func (s *Store) places(id git.ID, yield func(place) bool) {
	for _, pack := range *s.packs.Load() {
		if pack.index().has(id) && !yield(place{file: pack.path + ".pack"}) {
			return
		}
	}
	for _, folder := range s.folders {
		// A power cut can leave an empty file in an object's place.
		if file := loosePath(folder, id); hasContent(file) && !yield(place{file: file, folder: folder}) {
			return
		}
	}
}

func hasContent(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Size() > 0
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

// maxListings bounds the search for an object that repacks beside us keep moving.
const maxListings = 10

// find calls try for each copy of an object until one succeeds. If none does, it lists
// the packs again, since a repack may have moved the object.
func (s *Store) find(id git.ID, try func(place) bool) (found bool) {
	for range maxListings {
		searched := s.packs.Load()
		s.places(id, func(p place) bool {
			found = try(p)
			return !found
		})
		if found || s.refreshPacks() == searched {
			break
		}
	}
	return found
}

// refreshPacks notes the packs that have come and gone. It returns the same list as before if none has.
func (s *Store) refreshPacks() *[]*storedPack {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var packs []*storedPack
	for _, folder := range s.folders {
		names := packFolder(folder)
		for _, name := range names {
			stem, isIndex := strings.CutSuffix(name, ".idx")
			_, hasPack := slices.BinarySearch(names, stem+".pack")
			// A repack writes its packs under names that begin with a dot.
			isUnfinished := !hasPack || name[0] == '.'
			if !isIndex || isUnfinished {
				continue
			}
			path := filepath.Join(folder, "pack", stem)
			if s.opened[path] == nil {
				s.opened[path] = newStoredPack(s.Format(), path)
			}
			packs = append(packs, s.opened[path])
		}
	}
	if before := s.packs.Load(); before == nil || !slices.Equal(*before, packs) {
		s.packs.Store(&packs)
	}
	return s.packs.Load()
}

// packFolder lists the names in the pack folder, sorted. What cannot be listed shows as missing objects.
func packFolder(objects string) []string {
	entries, _ := os.ReadDir(filepath.Join(objects, "pack"))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}
