package privacy

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"viberevert/git"
)

// applyIgnoreRules asks git about each uncommitted path: by today's rules, and by each set of rules
// that a checkpoint had. A path counts as ignored then even if no file was there yet.
func (s *Survey) applyIgnoreRules() error {
	paths := slices.DeleteFunc(s.uncommittedPaths(), s.memory.hasPath)
	if len(paths) == 0 {
		return nil
	}
	repo := s.workspace.Repo
	if err := s.ask(repo.Ignorer(repo.Root), withoutLinkedFolders(repo.Root, paths)); err != nil {
		return err
	}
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
		if err := s.askBy(rules, paths); err != nil {
			return err
		}
	}
	return nil
}

func (s *Survey) askBy(rules git.IgnoreRules, paths []string) error {
	dir, err := os.MkdirTemp("", "viberevert-rules-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	ignorer, err := s.workspace.Repo.IgnorerFor(rules, dir)
	if err != nil {
		return err
	}
	return s.ask(ignorer, paths)
}

func (s *Survey) ask(ignorer *git.Ignorer, paths []string) error {
	defer ignorer.Close()
	ignored, err := ignorer.Ignored(paths)
	for i := range ignored {
		if ignored[i] {
			s.memory.addPath(paths[i])
		}
	}
	return err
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
