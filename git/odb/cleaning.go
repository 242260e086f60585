package odb

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/git"
)

// Git may clean the repository while we write to it, and deletes whatever no ref
// reached when it looked. That can be long after our ref is set.
//
//   - A pack is safe if it has a .keep file from before it appears until the ref is set: a repack
//     lists the packs first and reads the refs second. A .keep on an older pack may come too late.
//   - Nothing protects a loose object from `git prune`, or an old copy from a repack. So objects
//     that are not in such a pack stay in memory until the ref is set, and go into a pack after
//     all if git may be cleaning then, or has just done so.

// keepNote is the content of our .keep files.
const keepNote = "git viberevert: until its ref is set\n"

// AfterRefs makes sure that the objects committed so far outlast any cleaning
// that began before their refs were set. The caller has set them, and still holds the lock.
func (s *Store) AfterRefs() error {
	var err error
	if len(s.exposed) > 0 {
		// In this order, so that a cleaning cannot end unseen between the two looks.
		if s.repo.MayBeCleaning() || s.LostExposed() {
			err = s.PackExposed()
		}
		s.exposed = nil
	}
	if s.hasKeepFiles {
		s.ReleaseKeeps()
	}
	return err
}

// LostExposed reports whether git has deleted one of the loose objects that were committed since the last AfterRefs.
func (s *Store) LostExposed() bool {
	return slices.ContainsFunc(s.exposed, func(o object) bool { return !exists(loosePath(s.dir, o.id)) })
}

// PackExposed writes the loose objects that were committed since the last
// AfterRefs again, into a pack with a .keep file.
func (s *Store) PackExposed() error {
	pack := s.newPack(s.newStaging())
	defer s.removeStaging()
	defer pack.close()
	_ = pack.addAll(s.exposed) // installing it reports a failure
	if err := pack.installRolledUp(s, nil); err != nil {
		return fmt.Errorf("store objects in %s: %w", s.dir, err)
	}
	s.exposed = nil
	s.refreshPacks()
	return nil
}

// KeepUnreached copies what only the tips reach, and no ref, into a pack that is kept until AfterRefs.
func (s *Store) KeepUnreached(tips []git.ID) error {
	dir, err := s.newStaging()()
	if err != nil {
		return err
	}
	defer s.removeStaging()
	name, err := s.repo.PackUnreached(tips, filepath.Join(dir, "pack"))
	if err != nil || name.IsZero() {
		return err
	}
	defer s.refreshPacks()
	return s.installPack(filepath.Join(dir, "pack-"+name.String()), s.packPath(name))
}

// keepPack writes the .keep file for a pack that is about to appear in the repository's store.
func (s *Store) keepPack(pack string) error {
	if !s.isRepository() || exists(pack+".keep") {
		return nil
	}
	s.hasKeepFiles = true
	// Renamed into place, so that a kill never leaves a .keep file without our note.
	draft := filepath.Join(s.stagingPath(), "keep")
	if err := os.WriteFile(draft, []byte(keepNote), 0o600); err != nil {
		return err
	}
	_ = os.Chmod(draft, s.fileMode()) // not every file system has modes
	return s.install(draft, pack+".keep", map[string]bool{})
}

// ReleaseKeeps removes our .keep files, those of a killed process too. The caller holds the lock.
func (s *Store) ReleaseKeeps() {
	s.hasKeepFiles = false
	for _, name := range packFolder(s.dir) {
		if !strings.HasSuffix(name, ".keep") {
			continue
		}
		file := filepath.Join(s.dir, "pack", name)
		if note, _ := os.ReadFile(file); string(note) != keepNote {
			continue
		}
		// A kill can come between a pack and its index. Git would warn of that pack for ever, and never remove it.
		pack := strings.TrimSuffix(file, ".keep")
		if _, err := os.Lstat(pack + ".idx"); os.IsNotExist(err) {
			_ = os.Remove(pack + ".pack")
		}
		_ = os.Remove(file) // the next holder of the lock tries again
	}
}
