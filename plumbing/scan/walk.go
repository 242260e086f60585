package scan

import (
	"io/fs"
	"slices"

	"viberevert/git"
	"viberevert/git/disk"
	"viberevert/plumbing/snapshot"
)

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
	if err := s.loadRecord(f); err != nil {
		return err
	}
	if f.untouched || f.scope.isOverBudget() {
		return nil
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
	if f.wasNotListed() {
		return nil
	}
	s.noteUnmonitored(f)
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

// update compares a folder with its record, and rebuilds the record if anything differs.
func (s *scanner) update(f *folder) error {
	buffer := s.buffers.Get().(*[]diskEntry)
	defer s.buffers.Put(buffer)
	own, found, same, err := s.readStamps(f, (*buffer)[:0])
	*buffer = found
	if err != nil {
		return &fs.PathError{Op: "read", Path: s.absolute(f.path), Err: err}
	}
	if f.scope.allowance != nil && f.scope.allowance.Add(-int64(len(found))) < 0 {
		return nil
	}
	if err := s.noticeRepository(f, found); err != nil || f.skipped != 0 {
		return err
	}
	f.narrowReaders(own)
	f.noticeDatastore(found, same)
	hidden, err := s.findHiddenRules(f, found)
	if err != nil {
		return err
	}
	s.addRules(f, found)
	s.addHiddenRules(f, hidden)
	if f.named != nil {
		return s.updateNamed(f, own, found, hidden)
	}
	trustsCache := len(s.options.MustStore) == 0 && len(s.options.Lost) == 0
	sameRules := f.rules == f.scope.rules && trustsCache && !s.outdatesAny(f)
	same = same && sameRules
	if sameRules && !f.needsIndex() {
		if same || s.refreshEdited(f, s.stampToCache(own), found) {
			return nil
		}
	}
	rows, err := f.scope.tree.rows(f.gitPath)
	if err != nil {
		return err
	}
	tracked := trackedKey(rows, f.inTree())
	// An entry that stands for a whole folder of the index depends on more than the key covers.
	same = same && tracked == f.tracked
	if same && !slices.ContainsFunc(f.entries, standsForIndexFolder) {
		return nil
	}
	header := recordHeader{stamp: s.stampToCache(own), rules: f.scope.rules, tracked: tracked, hidden: hidden}
	return s.rebuild(f, header, s.joinWithIndex(f, found, rows))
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
