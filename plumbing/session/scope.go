package session

import (
	"iter"
	"slices"
	"strings"

	"viberevert/plumbing/snapshot"
)

// Scope narrows a comparison of states to some files. The zero value has all.
type Scope struct {
	Path func(path string) bool
	// Folder, if set, says which folders may have such a path in them. Their names end in a slash.
	Folder         func(folder string) bool
	WithoutIgnored bool
}

func (s Scope) has(path string, isIgnored bool) bool {
	if isIgnored && s.WithoutIgnored {
		return false
	}
	return s.Path == nil || s.Path(path)
}

// Diff lists the paths in the scope that differ between two states.
func (s Scope) Diff(objects snapshot.Objects, from, to snapshot.Layers) ([]snapshot.Change, error) {
	list, err := objects.DiffWithin(from, to, s.Folder)
	return slices.DeleteFunc(list, func(c snapshot.Change) bool {
		return !s.has(c.Path, c.From.Class == snapshot.Ignored || c.To.Class == snapshot.Ignored)
	}), err
}

// PathSet is single paths and whole folders. Asking about a path costs the same however many there are.
type PathSet struct {
	paths   map[string]bool
	whole   map[string]bool // folders with all that is in them
	leading map[string]bool // the folders above either
}

// NewPathSet is empty.
func NewPathSet() *PathSet {
	return &PathSet{paths: map[string]bool{}, whole: map[string]bool{}, leading: map[string]bool{}}
}

// Add takes one path, and reports whether it had not been added before.
func (s *PathSet) Add(path string) (isNew bool) {
	if s.paths[path] {
		return false
	}
	s.paths[path] = true
	for folder := range FoldersAbove(path) {
		if s.leading[folder] {
			break
		}
		s.leading[folder] = true
	}
	return true
}

// AddFolder takes a path with all that is below it.
func (s *PathSet) AddFolder(path string) {
	s.Add(path)
	s.whole[path] = true
}

// Has reports whether a path has been added, or lies in a folder that has.
func (s *PathSet) Has(path string) bool {
	if s.paths[path] {
		return true
	}
	for folder := range FoldersAbove(path) {
		if s.whole[folder] {
			return true
		}
	}
	return false
}

// Scope follows the set as it grows.
func (s *PathSet) Scope() Scope {
	enters := func(folder string) bool { return s.leading[strings.TrimSuffix(folder, "/")] || s.Has(folder) }
	return Scope{Path: s.Has, Folder: enters}
}

// FoldersAbove goes up from a path's own folder, and stops before the top.
func FoldersAbove(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := strings.LastIndexByte(path, '/'); end > 0; end = strings.LastIndexByte(path[:end], '/') {
			if !yield(path[:end]) {
				return
			}
		}
	}
}
