package privacy

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
)

// ruleFile is a .gitignore in a checkpoint.
type ruleFile struct {
	path string
	node snapshot.Node
}

type folderAt struct {
	path   string
	layers snapshot.Layers
}

// ruleFinder finds the .gitignore files of some folders in many states. It reads each folder once.
type ruleFinder struct {
	objects snapshot.Objects
	folders map[string]bool
	found   map[folderAt][]ruleFile
}

// applyIgnoreRules asks git about each uncommitted path: by today's rules, and by each set of rules
// that a state had. A path counts as ignored then even if no file was there yet.
func (s *Survey) applyIgnoreRules(states []snapshot.State) error {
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
	finder := ruleFinder{objects: s.objects, folders: foldersAbove(paths), found: map[folderAt][]ruleFile{}}
	asked := map[string]bool{}
	for _, state := range states {
		gitFiles, _ := s.objects.GitFiles(state.Local) // lost rules ignore nothing
		files, exclude := finder.below(folderAt{".", state.Files}), gitFiles[git.InfoExclude]
		key := fmt.Sprint(files, exclude.Content, state.Local.UserIgnore)
		if asked[key] {
			continue
		}
		asked[key] = true
		rules := git.IgnoreRules{InTree: map[string][]byte{}, IgnoreCase: settings.IgnoreCase}
		rules.User, _ = s.objects.UserIgnore(state.Local)
		if exclude.HasContent() {
			rules.Local, _ = s.objects.ReadContent(exclude)
		}
		for _, file := range files {
			rules.InTree[file.path], _ = s.objects.ReadContent(file.node)
		}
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

func (f *ruleFinder) below(folder folderAt) (files []ruleFile) {
	if known, seen := f.found[folder]; seen {
		return known
	}
	entries, _ := f.objects.List(folder.layers) // lost rules ignore nothing
	for _, entry := range entries {
		switch {
		case entry.Kind == snapshot.Folder:
			if inside := path.Join(folder.path, entry.Name); f.folders[inside] {
				files = append(files, f.below(folderAt{inside, entry.Inside})...)
			}
		case entry.Name == ".gitignore":
			if node, isRules := entry.AsRuleFile(); isRules {
				files = append(files, ruleFile{path.Join(folder.path, entry.Name), node})
			}
		}
	}
	f.found[folder] = files
	return files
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
