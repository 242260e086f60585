package scan

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sort"
	"strings"
	"sync/atomic"

	"viberevert/git"
	"viberevert/git/disk"
	"viberevert/plumbing/snapshot"
	"viberevert/rules/rebuildable"
)

// folder is one folder of the scan. Its record lies in the cache until edit is called.
type folder struct {
	record
	before   record // as the cache has it
	parent   *folder
	path     string // empty, or ending in a slash
	gitPath  string // path as the index spells it
	scope    scope
	slot     int   // its place among its parent's entries
	offset   int64 // of its record in the cache
	changed  bool
	disk     disk.Traits
	children []*folder
	unread   []unreadFile
	// In a partial scan, a folder has either the names to read in it, or is left untouched.
	named     namedPaths
	untouched bool
	// reported is what the monitor has seen in the folder. With nothing, the folder may be left untouched too.
	reported      reported
	isOnOtherDisk bool // than the top folder
	isCopy        bool // of a folder that was finished early, for another look at its files
	// skipped and vanished tell the parent that there was no folder to list.
	skipped  snapshot.Reason
	vanished bool
}

// inTree is the folder's path in the index of the repository that it belongs to.
func (f *folder) inTree() string { return f.gitPath[len(f.scope.tree.prefix):] }

// edit makes the record safe to change.
func (f *folder) edit() {
	if !f.changed {
		f.changed, f.entries = true, slices.Clone(f.entries)
	}
}

// editWithParents is edit for after the visits, when the folders above have been settled.
func (f *folder) editWithParents() {
	for ; f != nil; f = f.parent {
		f.edit()
	}
}

func (f *folder) each(visit func(*folder)) {
	visit(f)
	for _, child := range f.children {
		child.each(visit)
	}
}

// eachChanged skips the folders in and below which nothing has changed.
func (f *folder) eachChanged(visit func(*folder)) {
	if f.changed {
		visit(f)
		for _, child := range f.children {
			child.eachChanged(visit)
		}
	}
}

// diskEntry is a name that is on disk now.
type diskEntry struct {
	name   string
	stamp  stamp
	cached *entry // nil for a new name
}

// isPlainFolder reports whether the cache has a folder whose content has no bearing on how it is classed.
func (s diskEntry) isPlainFolder() bool {
	return s.cached.node.Kind == snapshot.Folder && !rebuildable.IgnoresItself(s.name)
}

// loadRecord takes a folder's record from the cache. Of one that is left untouched, it takes only the header.
func (s *scanner) loadRecord(f *folder) error {
	if f.untouched || s.hasNoNews(f) {
		f.record = record{recordHeader: s.cache.header(f.offset)}
		f.before = f.record
		f.untouched = f.untouched || s.needsNoVisit(f)
	}
	if !f.untouched {
		f.record = readRecord(s.cache.data, f.offset)
		f.before = f.record
	}
	reliesOnRecord := f.untouched || f.named != nil
	isDamaged := reliesOnRecord && f.offset != 0 && !f.stamp.IsFolder()
	isNamedAsWhole := f.named != nil && len(f.named) == 0 && f.path != ""
	if isDamaged || isNamedAsWhole {
		return errNeedsFullScan
	}
	return nil
}

// visit brings a folder's record up to date, except for the content of changed
// files, and lists its subfolders.
func (s *scanner) visit(f *folder) error {
	if err := s.loadRecord(f); err != nil || f.untouched || f.scope.isOverBudget() {
		return err
	}
	err := s.update(f)
	switch {
	case err == nil:
	case f.path == "":
		return err
	case disk.IsGone(err):
		f.vanished = true
	case disk.IsOutOfReach(err):
		f.skipped = snapshot.Unreadable
	default:
		return err
	}
	if f.vanished || f.skipped != 0 {
		return nil
	}
	s.noteUnwatched(f)
	s.progress.Seen.Add(int64(len(f.entries)))
	for i := range f.entries {
		switch f.entries[i].node.Kind {
		case snapshot.Folder:
			f.children = append(f.children, f.child(i))
		case snapshot.NotStored:
			if f.named == nil || f.named.has(f.name(i)) {
				s.traceFolder(f, i)
			}
		}
	}
	return s.finishEarly(f)
}

func (f *folder) child(slot int) *folder {
	e, name := &f.entries[slot], f.name(slot)
	child := &folder{path: f.path + name + "/", parent: f, scope: f.scope, slot: slot, offset: e.child}
	if child.gitPath = child.path; e.gitNameSize > 0 || f.gitPath != f.path {
		child.gitPath = f.gitPath + f.gitName(slot) + "/"
	}
	child.reported = f.reported.inside(name)
	if f.named != nil {
		f.narrow(child, name)
	}
	inherited := &child.scope
	inherited.wasIgnored = e.traits&wasIgnored != 0
	inherited.withheld = e.traits&withheld != 0
	inherited.ignored = e.node.Class == snapshot.Ignored
	inherited.nested = inherited.nested || e.node.Class == snapshot.Nested || e.node.Mode == git.ModeSubmodule
	if e.traits&ignoredFolder != 0 && rebuildable.Folder(name) && inherited.store == nil {
		inherited.rebuildable = true
	}
	if e.traits&budgeted == 0 {
		inherited.allowance = nil
	} else if inherited.allowance == nil {
		inherited.allowance = new(atomic.Int64)
		inherited.allowance.Store(MaxIgnoredFolderNames)
	}
	// What is inside depends on how the folder itself is seen, as when it stops being tracked.
	if inherited.standing != f.scope.standing {
		inherited.rules.ignore = inherited.rules.ignore.with(fmt.Append(nil, inherited.standing))
	}
	return child
}

// update compares a folder with its record, and rebuilds the record if anything differs.
func (s *scanner) update(f *folder) error {
	buffer := s.buffers.Get().(*[]diskEntry)
	defer s.buffers.Put(buffer)
	own, found, same, err := s.look(f, (*buffer)[:0])
	if *buffer = found; err != nil {
		return &fs.PathError{Op: "read", Path: s.absolute(f.path), Err: err}
	}
	if f.scope.allowance != nil && f.scope.allowance.Add(-int64(len(found))) < 0 {
		return nil
	}
	if err := s.noticeRepository(f, found); err != nil || f.skipped != 0 {
		return err
	}
	f.narrowReaders(own)
	f.noticeStore(found, same)
	hidden, err := s.findHiddenRules(f, found)
	if err != nil {
		return err
	}
	s.addRules(f, found)
	s.addHiddenRules(f, hidden)
	if f.named != nil {
		return s.updateNamed(f, own, found, hidden)
	}
	sameRules := f.rules == f.scope.rules && len(s.options.Hold) == 0 && len(s.options.Lost) == 0 && !s.outdatesAny(f)
	same = same && sameRules
	if sameRules && !f.needsIndex() {
		if same || s.refreshEdited(f, s.remembered(own), found) {
			return nil
		}
	}
	rows, err := f.scope.tree.rows(f.gitPath)
	if err != nil {
		return err
	}
	tracked := trackedKey(rows, f.inTree())
	// An entry that stands for a whole folder of the index depends on more than the key covers.
	if same && tracked == f.tracked && !slices.ContainsFunc(f.entries, standsForIndexFolder) {
		return nil
	}
	header := recordHeader{stamp: s.remembered(own), rules: f.scope.rules, tracked: tracked, hidden: hidden}
	return s.rebuild(f, header, s.pair(f, found, rows))
}

// needsIndex reports whether the index may say something that the record does not reflect.
func (f *folder) needsIndex() bool { return f.scope.tree.indexChanged || f.tracked == key{} }

// outdatesAny reports whether the options call for another look at an unchanged entry.
func (s *scanner) outdatesAny(f *folder) bool {
	for i := range f.entries {
		switch e := &f.entries[i]; {
		case e.traits&wasIgnored != 0 && !s.options.FollowUp,
			e.traits&onlyPiecewise != 0 && !s.options.Step,
			e.traits&deferred != 0 && s.options.LargeBudget == nil,
			e.node.Reason == snapshot.OverBudget && s.options.Recount:
			return true
		}
	}
	return false
}

// countExpected is how many of the record's entries the scan is to bring up to date.
func (f *folder) countExpected() (count int) {
	if f.named == nil {
		return len(f.entries)
	}
	for i := range f.entries {
		if f.named.has(f.name(i)) {
			count++
		}
	}
	return count
}

func isAmong(found []diskEntry, name string) bool {
	i := sort.Search(len(found), func(i int) bool { return found[i].name >= name })
	return i < len(found) && found[i].name == name
}

func standsForIndexFolder(e entry) bool { return e.node.Mode == git.ModeTree }

// noticeRepository changes the scope if the folder is the top of another repository.
func (s *scanner) noticeRepository(f *folder, found []diskEntry) error {
	if f.path == "" || !isAmong(found, ".git") {
		return nil
	}
	// Git treats a folder with tracked files as its own, whatever else is in it.
	rows, err := f.scope.tree.rows(f.gitPath)
	if err == nil && len(rows) == 0 && !s.enterRepository(f) {
		f.skipped = snapshot.Worktree
	}
	return err
}

// look takes the stamps of a folder and of its entries, and reports whether all are as recorded.
// It reads the names from disk only if the folder's own stamp does not prove them unchanged.
func (s *scanner) look(f *folder, found []diskEntry) (own stamp, _ []diskEntry, same bool, err error) {
	if s.isQuiet(f) {
		return f.stamp, f.recall(found), true, nil
	}
	dir, err := s.root.Folder("./" + strings.TrimSuffix(f.path, "/"))
	if err != nil {
		return own, found, false, err
	}
	defer dir.Close()
	own, device, err := dir.Stat()
	if err != nil {
		return own, found, false, err
	}
	f.disk, f.isOnOtherDisk = s.traitsOf(dir, device), device != s.device
	if own.Inode != f.stamp.Inode {
		f.reported = nil // the records below are of another folder
	}
	same = own == f.stamp
	namesKnown := same && f.disk.TimesFolders
	if namesKnown {
		found = f.appendKnownNames(found)
	} else if found, err = s.appendNames(found, dir, f); err != nil {
		return own, found, false, err
	}
	if same && !namesKnown {
		same = f.hasNames(found)
	}
	if f.named != nil && s.namesOtherSpelling(f, found) {
		return own, found, false, errNeedsFullScan
	}
	found, same, err = s.stampEntries(f, dir, found, namesKnown, same)
	return own, found, same, err
}

// stampEntries takes the stamp of each entry, and drops those that are gone.
// If the folder is as recorded so far, it reports whether the entries are too.
func (s *scanner) stampEntries(
	f *folder, dir disk.Folder, found []diskEntry, namesKnown, same bool,
) (_ []diskEntry, _ bool, err error) {
	kept := found[:0]
	for _, seen := range found {
		if !f.looksAt(seen.name) {
			continue
		}
		if namesKnown && seen.isPlainFolder() {
			seen.stamp = seen.cached.stamp // its own visit will look
		} else if seen.stamp, err = dir.Lstat(seen.name); errors.Is(err, fs.ErrNotExist) {
			same = false
			continue
		} else if err != nil {
			return kept, false, err
		}
		if s.isMonitored && seen.gainedLink() {
			return kept, false, errNeedsFullScan
		}
		same = same && seen.stamp == seen.cached.stamp
		kept = append(kept, seen)
	}
	return kept, same, nil
}

func (f *folder) appendKnownNames(found []diskEntry) []diskEntry {
	for i := range f.entries {
		if f.entries[i].traits&onDisk != 0 {
			found = append(found, diskEntry{name: f.name(i), cached: &f.entries[i]})
		}
	}
	return found
}

// hasNames reports whether the record lists just these names as being on disk.
func (f *folder) hasNames(found []diskEntry) bool {
	return slices.EqualFunc(f.appendKnownNames(nil), found, func(a, b diskEntry) bool { return a.name == b.name })
}

func (s *scanner) appendNames(found []diskEntry, dir disk.Folder, f *folder) ([]diskEntry, error) {
	limit := -1
	if f.scope.allowance != nil {
		limit = MaxIgnoredFolderNames + 1 // enough to tell that there are too many
	}
	names, err := dir.Names(limit)
	if s.settings.PrecomposeUnicode {
		precompose(dir, names)
	}
	for _, name := range names {
		if name != ".git" || f.path != "" {
			found = append(found, diskEntry{name: name, cached: f.findOnDisk(name)})
		}
	}
	return found, err
}

// refreshEdited handles the common change, in which ordinary files were edited or a log grew
// and no name came or went, without reading the index. It reports false for any other.
func (s *scanner) refreshEdited(f *folder, own stamp, found []diskEntry) bool {
	if len(found) != f.countExpected() || f.scope.mayFilter {
		return false
	}
	for _, seen := range found {
		if !s.keepsItsClass(seen) {
			return false
		}
	}
	if own != f.stamp {
		f.edit()
		f.stamp = own
	}
	for _, seen := range found {
		if seen.stamp == seen.cached.stamp || seen.isPlainFolder() {
			continue
		}
		f.edit()
		slot, _ := f.slotOf(seen.name)
		e := &f.entries[slot]
		e.traits &^= vouched
		e.stamp, e.copies = seen.stamp, s.copiesAfter(e, seen.stamp)
		if e.node.Kind == snapshot.NotStored {
			s.leaveNotStored(e, seen.name, e.node.Reason)
		} else {
			f.unread = append(f.unread, unreadFile{folder: f, slot: slot, wasHeld: true})
		}
	}
	return true
}

// keepsItsClass reports whether all but the content of an entry is sure to be as recorded.
func (s *scanner) keepsItsClass(seen diskEntry) bool {
	old := seen.cached
	switch {
	case old == nil || seen.stamp.Mode != old.stamp.Mode:
		return false
	case seen.stamp == old.stamp || seen.isPlainFolder():
		return true
	case !seen.stamp.IsFile() || seen.stamp.Size > snapshot.MaxWholeSize:
		return false
	case old.node.Reason == snapshot.Rebuildable || old.node.Reason == snapshot.Excluded:
		return true
	}
	isOrdinary := old.node.Kind == snapshot.File && old.traits&^vouched == onDisk && old.node.Mode.IsFile()
	return isOrdinary && !s.goesInPieces(seen.stamp, old)
}
