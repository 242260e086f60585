package scan

import (
	"cmp"
	"slices"
	"strings"

	"viberevert/git/disk"
	"viberevert/plumbing/snapshot"
	"viberevert/rules/rebuildable"
)

// The budget for ignored files that rollback.protect does not name.
const (
	MaxIgnoredBytes       = 256 << 20
	MaxIgnoredFiles       = 20_000
	MaxIgnoredFolderNames = 5_000 // in one ignored folder, with all below it
)

func isRebuildable(name string, isFolder bool) bool {
	if isFolder {
		return rebuildable.Folder(name)
	}
	return rebuildable.File(name)
}

// protection gives the reason to leave a path out, or else whether it counts against the budget.
func (s *scanner) protection(f *folder, c *candidate, isIgnored bool) (reason snapshot.Reason, onBudget bool) {
	isFolder := c.stamp.IsFolder()
	switch {
	case !isFolder && !c.stamp.IsFile() && !c.stamp.IsSymlink():
		return snapshot.Special, false
	case len(s.repo.Root)+len("/")+len(f.path)+len(c.name) >= disk.PathMax:
		return snapshot.Unreadable, false
	case !isFolder && c.stamp.Size > snapshot.MaxFileSize:
		return snapshot.TooLarge, false
	case len(c.tracked.Rows) > 0:
		return 0, false
	}
	path := f.path + c.name
	switch {
	case isFolder && (c.name == ".git" || s.absolute(path) == s.repo.CommonDir):
		return snapshot.Repository, false
	case s.mustHold(f.path, c.name):
		return 0, false
	case s.exclude.Match(path) || isFolder && s.exclude.MatchFolder(path):
		return snapshot.Excluded, false
	case !isIgnored || s.protect.Match(path) || isFolder && (s.protect.MatchFolder(path) || s.protect.NamesInside(path)):
		return 0, false
	case f.scope.rebuildable || isRebuildable(c.name, isFolder):
		return snapshot.Rebuildable, false
	case !isFolder && c.stamp.Size > snapshot.MaxWholeSize:
		return snapshot.OverBudget, false
	case !s.options.Recount && c.cached != nil && c.cached.node.Reason == snapshot.OverBudget && c.cached.stamp == c.stamp && f.rules.ignore == f.scope.rules.ignore:
		return snapshot.OverBudget, false
	}
	return 0, true
}

// mustHold reports whether Options.Hold has a path, or one inside it.
func (s *scanner) mustHold(folder, name string) bool {
	if len(s.options.Hold) == 0 {
		return false
	}
	path := folder + name
	_, found := slices.BinarySearch(s.options.Hold, path)
	next, _ := slices.BinarySearch(s.options.Hold, path+"/")
	return found || next < len(s.options.Hold) && strings.HasPrefix(s.options.Hold[next], path+"/")
}

// leaveUnheld turns an entry into a note that something is there. A tracked
// one keeps the index's blob, so that stock git does not see a deletion.
func (s *scanner) leaveUnheld(e *entry, reason snapshot.Reason) {
	e.node = snapshot.Node{Kind: snapshot.Unheld, Class: e.node.Class, Reason: reason, Blob: e.node.Blob, Mode: e.node.Mode}
	e.stamp, e.child = s.remembered(e.stamp), 0
	if reason == snapshot.Unreadable {
		e.stamp.Changed = unsettled // try again next time: another user may be asking
	}
}

// admitLarge charges a large file to the LargeBudget, or leaves it out.
func (s *scanner) admitLarge(e *entry) bool {
	budget := s.options.LargeBudget
	switch {
	case budget == nil || !e.node.Chunked:
	case e.stamp.Size <= *budget:
		*budget -= e.stamp.Size
	default:
		e.traits |= deferred
		s.leaveUnheld(e, snapshot.OverBudget)
		return false
	}
	return true
}

// usage is what ignored files take of the budget.
type usage struct{ bytes, files int64 }

func (u *usage) add(more usage) { u.bytes, u.files = u.bytes+more.bytes, u.files+more.files }

// countBudgeted brings the usage in the records of a folder and its subfolders up to date.
func (f *folder) countBudgeted() usage {
	if !f.changed {
		return f.budgeted
	}
	f.budgeted = usage{}
	for i := range f.entries {
		if e := &f.entries[i]; e.traits&budgeted != 0 && !e.node.Content.IsZero() {
			f.budgeted.add(usage{bytes: e.stamp.Size, files: 1})
		}
	}
	for _, child := range f.children {
		f.budgeted.add(child.countBudgeted())
	}
	return f.budgeted
}

// applyBudget returns the files to read. Of the ignored ones it admits those
// that were held before, and then the smallest.
func (s *scanner) applyBudget(root *folder) []unreadFile {
	var admitted, waiting []unreadFile
	root.eachChanged(func(f *folder) {
		for _, file := range f.unread {
			if file.entry().traits&budgeted != 0 {
				waiting = append(waiting, file)
			} else if s.admitLarge(file.entry()) {
				admitted = append(admitted, file)
			}
		}
	})
	cost := func(file unreadFile) int64 {
		if file.wasHeld {
			return -1
		}
		return file.entry().stamp.Size
	}
	used := root.countBudgeted()
	slices.SortStableFunc(waiting, func(a, b unreadFile) int { return cmp.Compare(cost(a), cost(b)) })
	for _, file := range waiting {
		if size := file.entry().stamp.Size; used.bytes+size <= MaxIgnoredBytes && used.files < MaxIgnoredFiles {
			admitted = append(admitted, file)
			used.add(usage{bytes: size, files: 1})
		} else {
			s.leaveUnheld(file.entry(), snapshot.OverBudget)
		}
	}
	return admitted
}
