package check

import (
	"iter"
	"strings"
)

// pathScope is a set of paths, and of whole folders, to which a comparison of states is narrowed.
type pathScope struct {
	paths   map[string]bool
	whole   map[string]bool // folders with all that is in them
	leading map[string]bool // the folders above either
}

func newPathScope() *pathScope {
	return &pathScope{paths: map[string]bool{}, whole: map[string]bool{}, leading: map[string]bool{}}
}

func (s *pathScope) add(path string) {
	s.paths[path] = true
	for folder := range foldersAbove(path) {
		if s.leading[folder] {
			break
		}
		s.leading[folder] = true
	}
}

func (s *pathScope) addFolder(folder string) {
	s.add(folder)
	s.whole[folder] = true
}

func (s *pathScope) holds(path string) bool {
	if s.paths[path] {
		return true
	}
	for folder := range foldersAbove(path) {
		if s.whole[folder] {
			return true
		}
	}
	return false
}

// enters takes a folder's name with a slash at its end.
func (s *pathScope) enters(folder string) bool {
	return s.leading[strings.TrimSuffix(folder, "/")] || s.holds(folder)
}

// foldersAbove goes up from a path's own folder, and stops before the top.
func foldersAbove(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := strings.LastIndexByte(path, '/'); end > 0; end = strings.LastIndexByte(path[:end], '/') {
			if !yield(path[:end]) {
				return
			}
		}
	}
}
