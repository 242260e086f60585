package scan

import (
	"slices"

	"viberevert/plumbing/snapshot"
)

// A first scan has a record to make for every folder. Most are folders of unchanged tracked files and nothing
// else. Those are finished and written out as soon as they are visited, so that they do not fill the memory.

// finishEarly follows a folder's visit.
func (s *scanner) finishEarly(f *folder) error {
	if s.draft == nil || f.scope.mayFilter {
		return nil // only git can tell which files a filter converts, and it is asked about all at once
	}
	f.unread = slices.DeleteFunc(f.unread, func(file unreadFile) bool { return s.vouchesEarly(&file) })
	isLeaf := f.parent != nil && len(f.children) == 0
	isOrdinary := f.scope.store == nil && !slices.ContainsFunc(f.entries, isNotVouched)
	if !isLeaf || !isOrdinary {
		return nil
	}
	if err := s.putFolder(f, new([]snapshot.Entry)); err != nil {
		return err
	}
	s.doubts.add(&folder{record: f.record, path: f.path, disk: f.disk, isCopy: true})
	f.offset = s.draft.add(f)
	f.changed, f.entries, f.names, f.unread = false, nil, nil, nil
	return nil
}

func isNotVouched(e entry) bool { return e.traits != onDisk|vouched }

// vouchesEarly leaves all but the plain case, failures included, to readContents.
func (s *scanner) vouchesEarly(file *unreadFile) bool {
	e := file.entry()
	if file.row == nil || e.traits != onDisk || e.node.Chunked {
		return false
	}
	if isIndexed, _ := file.folder.scope.tree.hasSeen(e.stamp, file.row); !isIndexed {
		return false
	}
	_, isVouched := s.takeIndexed(file)
	if isVouched {
		s.progress.ToRead.Add(1)
	}
	return isVouched
}
