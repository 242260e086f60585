package scan

import (
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/git/disk"
	"viberevert/plumbing/snapshot"
	"viberevert/rules/pathglob"
	"viberevert/rules/rebuildable"
)

func isRebuildable(name string, isFolder bool) bool {
	if isFolder {
		return rebuildable.Folder(name)
	}
	return rebuildable.File(name)
}

// reasonToSkip gives the reason to leave a path out, or else whether it counts against the budget.
func (s *scanner) reasonToSkip(f *folder, c *candidate, isIgnored bool) (reason snapshot.Reason, onBudget bool) {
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
	case isFolder && s.isGitDirectory(path, c.name):
		return snapshot.Repository, false
	case s.mustStore(f.path, c.name):
		return 0, false
	case matches(s.exclude, path, isFolder):
		return snapshot.Excluded, false
	case !isIgnored || matches(s.protect, path, isFolder):
		return 0, false
	case isFolder && s.protect.NamesInside(path):
		return 0, false
	case s.staysOverBudget(f, c):
		return snapshot.OverBudget, false
	case f.belongsToDatastore(c.name):
		return 0, true
	case f.scope.rebuildable || isRebuildable(c.name, isFolder):
		return snapshot.Rebuildable, false
	case !isFolder && c.stamp.Size > snapshot.MaxWholeSize:
		return snapshot.OverBudget, false
	}
	return 0, true
}

func (s *scanner) isGitDirectory(path, name string) bool {
	return name == ".git" || s.absolute(path) == s.repo.CommonDir
}

func matches(globs pathglob.Set, path string, isFolder bool) bool {
	if isFolder && globs.MatchFolder(path) {
		return true
	}
	return globs.Match(path)
}

// staysOverBudget spares a path another count, while nothing suggests that it would fit now.
func (s *scanner) staysOverBudget(f *folder, c *candidate) bool {
	old := c.cached
	if s.options.Recount || old == nil {
		return false
	}
	wasOverBudget := old.node.Reason == snapshot.OverBudget && old.traits&deferred == 0
	return wasOverBudget && old.stamp == c.stamp && !f.ignoreRulesChanged()
}

// mustStore reports whether Options.MustStore has a path, or one inside it.
func (s *scanner) mustStore(folder, name string) bool {
	if len(s.options.MustStore) == 0 {
		return false
	}
	path := folder + name
	_, found := slices.BinarySearch(s.options.MustStore, path)
	next, _ := slices.BinarySearch(s.options.MustStore, path+"/")
	isAbove := next < len(s.options.MustStore) && strings.HasPrefix(s.options.MustStore[next], path+"/")
	return found || isAbove
}

// leaveNotStored turns an entry into a note that something is there. A tracked
// one keeps the index's blob, so that stock git does not see a deletion.
func (s *scanner) leaveNotStored(e *entry, name string, reason snapshot.Reason) {
	e.node = snapshot.Node{
		Kind: snapshot.NotStored, Class: e.node.Class, Reason: reason, Blob: e.node.Blob, Mode: e.node.Mode,
	}
	e.stamp = s.stampToCache(e.stamp)
	e.child = 0
	traceFile(e, name)
	if reason == snapshot.Unreadable {
		e.stamp.Changed = racy // try again next time: another user may be asking
	}
}

// leaveFileOut gives up on a file that was to be read.
func (s *scanner) leaveFileOut(file *unreadFile, reason snapshot.Reason) {
	e := file.entry()
	if e.traits&(private|showsIndexBlob) == 0 {
		e.node.Blob, e.node.Mode = s.indexVersion(file)
	}
	file.converts = false
	s.leaveNotStored(e, file.name(), reason)
}

// indexVersion is what the index has for a file; zero if nothing.
func (s *scanner) indexVersion(file *unreadFile) (git.ID, git.Mode) {
	if file.entry().node.Class != snapshot.Tracked {
		return git.ID{}, 0
	}
	rows, _ := file.folder.scope.tree.rows(file.folder.gitPath) // without an index, no version
	if stages := rows.Stages(file.gitPath()); len(stages) > 0 && git.HasContent(&stages[0]) {
		return stages[0].ID, stages[0].Mode
	}
	return git.ID{}, 0
}
