package scan

import (
	"bytes"
	"strings"
	"sync"

	"viberevert/git"
	"viberevert/git/disk"
	"viberevert/plumbing/snapshot"
)

const (
	// A file of up to maxTrivialSize bytes, besides white space around them, is no secret: `{}`, `null`.
	maxTrivialSize = 4
	// maxSearches is how often the list is searched before it pays to index it.
	maxSearches = 16
)

// privateList has the paths and contents that have ever been private. Unlike the stat cache, it is never
// dropped. In its file, each line stands between two NULs. It is safe for concurrent use.
type privateList struct {
	stored func() []byte

	mutex    sync.Mutex
	mapped   []byte
	searches int
	indexed  map[string]bool
	learned  map[string]bool // by this scan
}

func newPrivateList(file string) *privateList {
	list := &privateList{learned: map[string]bool{}}
	list.stored = sync.OnceValue(func() []byte {
		list.mapped = disk.Map(file)
		return list.mapped
	})
	return list
}

func (l *privateList) close() { disk.Unmap(l.mapped) }

func (l *privateList) has(line string) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.searches++; l.searches == maxSearches {
		l.indexed = map[string]bool{}
		for stored := range strings.SplitSeq(string(l.stored()), "\x00") {
			l.indexed[stored] = true
		}
	}
	if l.indexed != nil || l.learned[line] {
		return l.learned[line] || l.indexed[line]
	}
	return bytes.Contains(l.stored(), []byte("\x00"+line+"\x00"))
}

func (l *privateList) learn(line string) {
	if !l.has(line) {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.learned[line] = true
	}
}

// additions is what to append to the file. The leading NUL ends a line that a kill has cut short.
func (l *privateList) additions() (data []byte) {
	for line := range l.learned {
		data = append(append(data, 0), line...)
	}
	if len(data) > 0 {
		data = append(data, 0)
	}
	return data
}

func contentLine(id git.ID) string { return "content " + id.String() }

func (s *scanner) pathLine(path string) string { return "path " + s.fold(path) }

// markWithheld adds a newly ignored path to the private list, and marks a path that was once
// ignored as withheld. A folder's mark applies to everything in it.
func (s *scanner) markWithheld(f *folder, c *candidate, e *entry) {
	wasIgnored := c.cached != nil && c.cached.node.Class == snapshot.Ignored
	switch {
	case e.node.Class == snapshot.Ignored:
		if !f.scope.ignored && !wasIgnored {
			s.private.learn(s.pathLine(f.path + c.name))
		}
	case e.node.Class != snapshot.Untracked && !c.stamp.IsFolder(): // a file that is added, or private anyway
	case f.scope.withheld || wasIgnored || s.private.has(s.pathLine(f.path+c.name)):
		e.traits |= withheld
	}
}

// guardContent notes the bytes of a private file, and keeps an untracked copy of such bytes out of the public trees.
func (s *scanner) guardContent(file *unreadFile, data []byte) {
	e := file.entry()
	if e.node.Kind != snapshot.File || len(bytes.TrimSpace(data)) <= maxTrivialSize {
		return
	}
	line := contentLine(e.node.Content)
	isEncrypted := e.traits&filtered != 0 && s.settings.HasOwnFilter
	isLocalEdit := e.traits&(showsIndexBlob|onlyPiecewise) == showsIndexBlob
	switch {
	case e.node.Class == snapshot.Ignored || e.traits&withheld != 0:
		s.private.learn(line)
	case isEncrypted || isLocalEdit:
		if e.node.Content != e.node.Blob {
			s.private.learn(line)
		}
	case e.node.Class == snapshot.Untracked && s.private.has(line):
		// Its path stays private too, since a copy that is edited still has the secret.
		s.private.learn(s.pathLine(file.path()))
		e.node.Blob, e.node.Mode = git.ID{}, 0
		e.traits &^= onlyPiecewise
		e.traits |= withheld | private
	}
}

// earlierCopies finds the untracked files that were public until this scan learned that their bytes are private.
func (s *scanner) earlierCopies(root *folder) (copies []unreadFile) {
	if len(s.private.learned) == 0 {
		return nil
	}
	root.each(func(f *folder) {
		for i := range f.entries {
			node := &f.entries[i].node
			isPublic := node.Class == snapshot.Untracked && node.Kind == snapshot.File && !node.Blob.IsZero()
			if isPublic && s.private.learned[contentLine(node.Content)] {
				f.editWithParents()
				copies = append(copies, unreadFile{folder: f, slot: i, wasStored: true})
			}
		}
	})
	return copies
}

func (h *recordHeader) hasUntracked() bool { return !h.layers.Untracked.IsZero() }

// visitUntracked loads the folders with untracked files that the scan has left in the cache.
func (s *scanner) visitUntracked(root *folder) error {
	s.seeksCopies = true
	var passedOver []*folder
	root.each(func(f *folder) {
		if f.untouched && f.hasUntracked() {
			f.untouched = false
			passedOver = append(passedOver, f)
		}
	})
	if len(passedOver) > 0 && !s.isMonitored {
		return errNeedsFullScan
	}
	for len(passedOver) > 0 {
		f := passedOver[len(passedOver)-1]
		if err := s.visit(f); err != nil {
			return err
		}
		if f.changed || f.wasNotListed() {
			return errNeedsFullScan // its record is damaged
		}
		passedOver = append(passedOver[:len(passedOver)-1], f.children...)
	}
	return nil
}
