package odb

import (
	"cmp"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/git"
)

// Many packs slow git down, and set off its full repack. So every few packs,
// a new one takes in the small ones that we wrote before it.
const (
	rollUpCount  = 12
	maxSmallPack = 8 << 20
	// ownPacksFile lists our small packs, since a pack's name must be the usual one for other tools to find it.
	ownPacksFile = "info/viberevert-packs"
)

// ownSmallPacks returns the paths, without extension, of the packs that may be rolled up.
func (s *Store) ownSmallPacks() (packs []string) {
	list, _ := os.ReadFile(filepath.Join(s.dir, ownPacksFile)) // without it, they wait for git's own repack
	for name := range strings.FieldsSeq(string(list)) {
		if id, err := git.ParseID(name); err == nil && !s.isPinned(s.packPath(id)) {
			packs = append(packs, s.packPath(id))
		}
	}
	return packs
}

func (s *Store) packPath(name git.ID) string {
	return filepath.Join(s.dir, "pack", "pack-"+name.String())
}

// isPinned reports a pack that is gone, that somebody wants kept, or that a multi-pack index may name.
func (s *Store) isPinned(pack string) bool {
	index, err := os.Stat(pack + ".idx")
	if _, keepErr := os.Stat(pack + ".keep"); err != nil || keepErr == nil {
		return true
	}
	return slices.ContainsFunc([]string{"multi-pack-index", "multi-pack-index.d"}, func(name string) bool {
		multi, err := os.Stat(filepath.Join(s.dir, "pack", name))
		return err == nil && !multi.ModTime().Before(index.ModTime())
	})
}

func (s *Store) saveOwnPacks(packs []string) {
	var list strings.Builder
	for _, pack := range packs {
		list.WriteString(strings.TrimPrefix(filepath.Base(pack), "pack-") + "\n")
	}
	file := filepath.Join(s.dir, ownPacksFile)
	// Losing the list loses no object. A file that is truncated would be flushed, so it is made anew.
	_ = s.makeFolder(filepath.Dir(file))
	_ = os.Remove(file)
	if created, err := s.create(file); err == nil {
		_, _ = created.WriteString(list.String())
		_ = created.Close()
	}
}

// absorb copies the objects of one of our packs, and reports whether all of them are sound.
func (p *packWriter) absorb(pack string) bool {
	index, indexErr := os.ReadFile(pack + ".idx")
	data, dataErr := os.ReadFile(pack + ".pack")
	parsed := parsePackIndex(p.format, index)
	if cmp.Or(indexErr, dataErr) != nil || !parsed.matchesChecksum(index) {
		return false
	}
	entries := parsed.entries()
	slices.SortFunc(entries, func(a, b packEntry) int { return cmp.Compare(b.offset, a.offset) })
	records := make([][]byte, len(entries))
	end := int64(len(data) - p.format.Size())
	for i, entry := range entries {
		if entry.offset >= end || crc32.ChecksumIEEE(data[entry.offset:end]) != entry.checksum {
			return false
		}
		records[i], end = data[entry.offset:end], entry.offset
	}
	for i, record := range slices.Backward(records) {
		if p.addRecord(entries[i].id, record) != nil {
			return false
		}
	}
	return true
}

// mayRollUp keeps us from taking packs away from a git that is working on them.
func (s *Store) mayRollUp() bool { return !s.isRepository() || !s.repo.MayBeCleaning() }

// countLargeOld counts the oldest packs that each outweigh half of all the later ones. Leaving those
// alone keeps the bytes that a roll-up copies in proportion to the bytes that are new.
func countLargeOld(packs []string) (count int) {
	sizes, later := make([]int64, len(packs)), int64(0)
	for i, pack := range packs {
		sizes[i] = stampOf(pack + ".pack").Size
		later += sizes[i]
	}
	for ; count < len(packs)/2; count++ {
		later -= sizes[count]
		if sizes[count] <= later/2 {
			break
		}
	}
	return count
}

// installRolledUp installs the pack, in the place of the small ones before it if those are many.
func (p *packWriter) installRolledUp(store *Store, soundFiles *SoundFiles) error {
	small := store.ownSmallPacks()
	var absorbed []string
	if len(small) >= rollUpCount && store.mayRollUp() {
		kept := countLargeOld(small)
		absorbed = slices.DeleteFunc(slices.Clone(small[kept:]), func(pack string) bool { return !p.absorb(pack) })
		small = small[:kept]
	}
	installed, err := p.install(store)
	if err != nil {
		return err
	}
	soundFiles.add(installed + ".pack")
	soundFiles.add(installed + ".idx")
	if p.size < maxSmallPack {
		small = append(small, installed)
	}
	store.saveOwnPacks(small)
	// Removing the absorbed packs is optional: one that stays only has second copies.
	if len(absorbed) == 0 || !store.mayRollUp() {
		return nil
	}
	for _, pack := range absorbed {
		if pack == installed || store.isPinned(pack) {
			continue
		}
		if os.Remove(pack+".idx") == nil {
			_ = os.Remove(pack + ".pack")
			soundFiles.remove(pack + ".pack")
			soundFiles.remove(pack + ".idx")
		}
	}
	return nil
}

// ForgetOwnPacks removes our list of packs. They stay, for git's own repack.
func (s *Store) ForgetOwnPacks() error { return os.RemoveAll(filepath.Join(s.dir, ownPacksFile)) }
