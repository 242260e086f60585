package privacy

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"viberevert/git"
)

// applyIgnoreRules marks as private each uncommitted path that git ignores today, or by the rules of
// any checkpoint. Old rules count even for a file that was made after they were removed.
func (s *Survey) applyIgnoreRules() error {
	paths := s.memory.undecidedPaths()
	if len(paths) == 0 {
		return nil
	}
	repo := s.workspace.Repo
	today := repo.Ignorer(repo.Root)
	defer today.Close()
	askable := withoutLinkedFolders(repo.Root, paths)
	ignored, err := today.Ignored(askable)
	if err != nil {
		return err
	}
	s.markPrivate(askable, ignored)
	settings, err := repo.Settings()
	if err != nil {
		return err
	}
	// Most sets differ only in folders that do not matter here.
	folders, relevant := foldersAbove(paths), map[digest]git.IgnoreRules{}
	for _, rules := range s.memory.rules {
		rules.InTree, rules.IgnoreCase = maps.Clone(rules.InTree), settings.IgnoreCase
		maps.DeleteFunc(rules.InTree, func(name string, _ []byte) bool { return !folders[path.Dir(name)] })
		relevant[s.memory.digestOfRules(rules)] = rules
	}
	for _, rules := range relevant {
		ignored, err := repo.IgnoredBy(rules, paths)
		if err != nil {
			return err
		}
		s.markPrivate(paths, ignored)
	}
	return nil
}

func (s *Survey) markPrivate(paths []string, ignored []bool) {
	for i, path := range paths {
		if ignored[i] {
			s.memory.addPrivatePath(path)
		}
	}
}

func foldersAbove(paths []string) map[string]bool {
	folders := map[string]bool{}
	for _, name := range paths {
		for folder := path.Dir(name); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	return folders
}

// withoutLinkedFolders leaves out the paths that now lead through a symbolic link, which git refuses to judge.
func withoutLinkedFolders(root string, paths []string) []string {
	links := map[string]bool{}
	for folder := range foldersAbove(paths) {
		info, err := os.Lstat(filepath.Join(root, folder))
		links[folder] = err == nil && info.Mode()&os.ModeSymlink != 0
	}
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			if links[folder] {
				return true
			}
		}
		return false
	})
}
