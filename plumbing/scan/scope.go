package scan

import (
	"bytes"
	"crypto/sha1"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"viberevert/git"
	"viberevert/git/disk"
)

// scope is what a folder inherits from those above it.
type scope struct {
	tree  *worktree
	rules rulesKeys
	// mayFilter and mayConvertLines are false where no attribute can have that effect.
	mayFilter, mayConvertLines bool
	// attributesChanged is when a file of attributes last changed.
	attributesChanged int64
	folderStatus
	// wasIgnored is set below a folder with that trait.
	wasIgnored bool
	// readers are the other users who can get here.
	readers readers
	// datastore is the top folder of the datastore, such as a database, that this folder is in; nil if none.
	datastore *folder
	// ignorer knows the ignore rules in force here.
	ignorer *git.Ignorer
	// allowance counts down the names that a budgeted folder may still have.
	allowance *atomic.Int64
}

// folderStatus is how the folder was classified. A change of it makes the records below outdated.
type folderStatus struct {
	// nested is set where nothing may enter the public trees.
	nested bool
	// rebuildable is set below an ignored folder of build output that has tracked files.
	rebuildable bool
	// ignored is set below an ignored folder without tracked files.
	ignored bool
	// withheld is set below a folder with that trait.
	withheld bool
}

func (sc *scope) isOverBudget() bool { return sc.allowance != nil && sc.allowance.Load() < 0 }

// ruleFiles bear on the folder that they are in, and on all below it.
var ruleFiles = []string{".gitignore", ".gitattributes"}

// topScope is the scope of the top folder, with the rules from outside the working tree.
func (s *scanner) topScope(tree *worktree, userIgnore, localIgnore []byte) scope {
	top := scope{tree: tree, ignorer: s.closeLater(s.repo.Ignorer(s.repo.Root)), mayConvertLines: s.settings.AutoCRLF}
	// The ignore key also covers every other input that decides how a name is classified.
	top.rules.ignore = key{}.with(fmt.Appendf(nil, "%q %q %q %q %q %v", userIgnore, localIgnore,
		s.options.Exclude, s.options.Protect, s.options.MustStore,
		[]bool{
			s.settings.IgnoreCase, s.settings.TrustExecutableBit, s.settings.Symlinks, s.settings.PrecomposeUnicode,
		}))
	s.objectReaders, top.readers = objectReaders(s.repo)
	top.rules.ignore = top.rules.ignore.with([]byte{byte(s.objectReaders), byte(top.readers)})
	top.rules.attributes = key{}.with(fmt.Appendf(nil, "%v %s", s.settings.AutoCRLF, s.settings.Filters))
	for _, file := range s.settings.AttributesFiles {
		top.addAttributes(readRules(file))
		if seen, err := disk.Lstat(file); err == nil {
			top.attributesChanged = max(top.attributesChanged, seen.Changed)
		}
	}
	return top
}

func readRules(file string) []byte {
	data, _ := os.ReadFile(file) // git too goes on without a file that it cannot read
	return data
}

func (sc *scope) addAttributes(data []byte) {
	sc.rules.attributes = sc.rules.attributes.with(data)
	mentions := func(word string) bool { return bytes.Contains(data, []byte(word)) }
	sc.mayFilter = sc.mayFilter || slices.ContainsFunc(git.FilterAttributes, mentions)
	sc.mayConvertLines = sc.mayConvertLines || slices.ContainsFunc([]string{"text", "eol", "crlf"}, mentions)
}

// addRules adds a folder's own .gitignore and .gitattributes to its scope.
func (s *scanner) addRules(f *folder, found []diskEntry) {
	for _, seen := range found {
		if seen.name[0] > '.' {
			return // the names are sorted
		}
		switch {
		case seen.name == ".gitignore":
			version := seen.stamp
			if !version.ChangedBefore(s.start) {
				version.Changed = -s.start // too new to trust, so give it a key that no later scan gets
			}
			f.scope.rules.ignore = f.scope.rules.ignore.with(bytesOf(&version, 1))
		case seen.name == ".gitattributes" && seen.stamp.IsFile():
			f.scope.addAttributes(readRules(s.absolute(f.path + seen.name)))
			f.scope.attributesChanged = max(f.scope.attributesChanged, seen.stamp.Changed)
		}
	}
}

// findHiddenRules finds the folder's rule files that are only in the index. It keeps the recorded
// answer if the index is unchanged, and no rule file came or went on disk.
func (s *scanner) findHiddenRules(f *folder, found []diskEntry) (hidden hiddenRules, err error) {
	cameOrWent := slices.ContainsFunc(ruleFiles, func(name string) bool {
		return isAmong(found, name) != (f.findOnDisk(name) != nil)
	})
	mayDiffer := cameOrWent || f.needsIndex()
	if f.scope.nested || !mayDiffer {
		return f.hidden, nil
	}
	rows, err := f.scope.tree.rows(f.gitPath)
	missing := func(name string, flags git.IndexFlags) git.ID {
		stages := rows.Stages(f.gitPath + name)
		isInIndex := len(stages) > 0 && stages[0].Flags&flags == flags
		if isInIndex && !isAmong(found, name) {
			return stages[0].ID
		}
		return git.ID{}
	}
	return hiddenRules{ignore: missing(".gitignore", git.SkipWorktree), attributes: missing(".gitattributes", 0)}, err
}

func (s *scanner) addHiddenRules(f *folder, hidden hiddenRules) {
	if !hidden.ignore.IsZero() {
		f.scope.rules.ignore = f.scope.rules.ignore.with(hidden.ignore.Bytes())
		f.scope.ignorer = s.sparseIgnorer
	}
	if hidden.attributes.IsZero() {
		return
	}
	if data, err := s.objects.Public.Read(hidden.attributes); err == nil {
		f.scope.addAttributes(data)
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.hiddenAttributes = append(s.hiddenAttributes, git.IndexEntry{
			Path: f.gitPath + ".gitattributes", ID: hidden.attributes, Mode: git.ModeFile,
		})
	}
}

// enterRepository starts a new scope at a folder that has a `.git`. It reports
// false for a linked worktree of our own repository, which is not ours to restore.
func (s *scanner) enterRepository(f *folder) bool {
	top := s.absolute(f.path)
	gitDir := filepath.Join(top, ".git")
	if pointer, err := os.ReadFile(gitDir); err == nil {
		gitDir = git.GitFileTarget(top, pointer)
	}
	if filepath.Dir(gitDir) == filepath.Join(s.repo.CommonDir, "worktrees") {
		return false
	}
	// Its index only keeps tracked files from passing as ignored, so one that cannot be read counts as empty.
	indexFile := filepath.Join(gitDir, "index")
	version, _ := disk.Lstat(indexFile)
	f.scope.nested = true
	f.scope.rules.ignore = f.scope.rules.ignore.with(bytesOf(&version, 1))
	f.scope.ignorer = s.closeLater(s.repo.Ignorer(top))
	f.scope.tree = newWorktree(f.gitPath, func() (*git.Index, error) {
		if index, err := git.ReadPlainIndex(indexFile); err == nil {
			return index, nil
		}
		return &git.Index{}, nil
	})
	return true
}

// trackedKey stands for all that the index says about a folder's own entries.
func trackedKey(rows git.IndexRows, folder string) key {
	data := make([]byte, 0, 2048)
	for child := range rows.Children(folder) {
		data = append(append(data, child.Name...), 0)
		for i := 0; i < len(child.Rows) && !child.IsFolder; i++ {
			row := &child.Rows[i]
			data = append(append(data, row.ID.Bytes()...), byte(row.Mode>>12), byte(row.Mode), row.Stage,
				byte(row.Flags))
		}
	}
	return sha1.Sum(data)
}
