package scan

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/git"
)

// errNeedsFullScan ends a partial or monitored scan that has met something it cannot settle from its paths alone.
var errNeedsFullScan = errors.New("a partial scan is not enough")

// namedPaths is a tree of the names that a partial scan reads. A path's last name has none below it.
type namedPaths map[string]namedPaths

func newNamedPaths(paths []string) namedPaths {
	top := namedPaths{}
	for _, named := range paths {
		level := top
		for name := range strings.SplitSeq(named, "/") {
			if level[name] == nil {
				level[name] = namedPaths{}
			}
			level = level[name]
		}
	}
	return top
}

func (n namedPaths) has(name string) bool { return n[name] != nil }

// withLinkTargets adds where each path really leads, since a write goes through symlinks.
// It leaves out what lies outside the working tree.
func withLinkTargets(root string, paths []string) (all []string) {
	for _, named := range paths {
		all = append(all, path.Clean(named))
		if target, err := filepath.Rel(root, resolveLinks(filepath.Join(root, named))); err == nil {
			all = append(all, target)
		}
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(path string) bool { return !filepath.IsLocal(path) })
}

// resolveLinks follows the symlinks of a path as far as it exists.
func resolveLinks(file string) string {
	if resolved, err := filepath.EvalSymlinks(file); err == nil || file == "/" {
		return resolved
	}
	return filepath.Join(resolveLinks(filepath.Dir(file)), filepath.Base(file))
}

// runPartial lays the named paths over the state of the last scan.
func (s *scanner) runPartial(result *Result) (err error) {
	s.openCache(result)
	paths := withLinkTargets(s.repo.Root, s.options.Only)
	if result.Last == nil || slices.Contains(paths, ".") {
		return errNeedsFullScan
	}
	if s.settings, err = s.repo.Settings(); err != nil {
		return err
	}
	last := s.cache.trailer
	result.Partial = true
	result.State = result.Last.State
	result.indexStamp = last.indexStamp
	result.recheckedAt = last.recheckedAt
	result.Names = last.names
	result.token = last.token
	tree := s.liveWorktree()
	// A changed index is read, so that a file which the user has just taken out of it is not published.
	tree.indexChanged = s.indexStamp() != result.indexStamp
	if !tree.indexChanged {
		s.useStoredIndex(tree, result)
	}
	localIgnore := readRules(filepath.Join(s.repo.CommonDir, git.InfoExclude))
	top := s.topScope(tree, readRules(s.settings.ExcludesFile), localIgnore)
	result.root = &folder{offset: s.cache.trailer.root, scope: top, named: newNamedPaths(paths)}
	if result.State.Files, err = s.scanFiles(result.root); err != nil {
		return err
	}
	result.Skipped = skippedPaths(result.root)
	result.Settings = s.settings
	result.Keep, err = s.objects.OperationCommits(result.State.Local)
	return err
}

// looksAt reports whether a scan needs the stamp of a name in the folder.
func (f *folder) looksAt(name string) bool {
	if f.named == nil || f.named.has(name) {
		return true
	}
	return name == ".git" || slices.Contains(ruleFiles, name)
}

// updateNamed brings the named entries of a folder up to date, and leaves the others as they are. It writes the
// header so that the next full scan still checks all that this one has not looked at.
func (s *scanner) updateNamed(f *folder, own stamp, found []diskEntry, hidden hiddenRules) error {
	if own != f.stamp {
		own.Changed = racy
	}
	found = slices.DeleteFunc(found, func(seen diskEntry) bool { return !f.named.has(seen.name) })
	isJudgedAsBefore := f.rules == f.scope.rules && !f.scope.tree.indexChanged
	if isJudgedAsBefore && s.refreshEdited(f, own, found) {
		return nil
	}
	rows, err := f.scope.tree.rows(f.gitPath)
	if err != nil {
		return err
	}
	candidates := s.joinWithIndex(f, found, rows)
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return !f.named.has(c.name) })
	for i := range f.entries {
		if name := f.name(i); !f.named.has(name) {
			candidates = append(candidates, candidate{diskEntry: diskEntry{name: name, cached: &f.entries[i]},
				gitName: f.otherSpelling(i), untouched: true})
		}
	}
	sortCandidates(candidates)
	return s.rebuild(f, recordHeader{stamp: own, rules: f.rules.keepEqual(f.scope.rules), hidden: hidden}, candidates)
}

// keepEqual forgets the keys that differ, so that no later rules match them.
func (r rulesKeys) keepEqual(other rulesKeys) rulesKeys {
	if r.ignore != other.ignore {
		r.ignore = key{}
	}
	if r.attributes != other.attributes {
		r.attributes = key{}
	}
	return r
}

// narrow passes the named paths on to a subfolder, or leaves it as the cache has it.
func (f *folder) narrow(child *folder, name string) {
	child.named = f.named[name]
	child.untouched = child.named == nil
}
