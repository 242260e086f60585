package scan

import (
	"slices"

	"viberevert/plumbing/snapshot"
)

// A first scan has a record to make for every folder. Most are folders of unchanged tracked files and nothing
// else. Those are finished and written out as soon as they are visited, so that they do not fill the memory.

// finishEarly runs after a folder's visit. In a first scan it takes file ids from the index. If that settles all of a
// folder without subfolders, it writes the folder's trees and record, and frees its entries.
func (s *scanner) finishEarly(f *folder) error {
	if s.draft == nil || f.scope.mayFilter {
		return nil // only git can tell which files a filter converts, and it is asked about all at once
	}
	f.unread = slices.DeleteFunc(f.unread, func(file unreadFile) bool { return s.takeIndexedEarly(&file) })
	isLeaf := f.parent != nil && len(f.children) == 0
	isOrdinary := f.scope.datastore == nil && !slices.ContainsFunc(f.entries, isNotFromIndex)
	if !isLeaf || !isOrdinary {
		return nil
	}
	if err := s.putFolder(f, new([]snapshot.Entry)); err != nil {
		return err
	}
	s.suspects.add(&folder{record: f.record, path: f.path, disk: f.disk, isCopy: true})
	f.offset = s.draft.add(f)
	f.changed = false
	f.entries, f.names, f.unread = nil, nil, nil
	return nil
}

func isNotFromIndex(e entry) bool { return e.traits != onDisk|fromIndex }

// takeIndexedEarly takes a file's content from the index in the plain case, and reports whether it
// did. All other cases, failures included, are left to readContents.
func (s *scanner) takeIndexedEarly(file *unreadFile) bool {
	e := file.entry()
	isPlain := e.traits == onDisk && !e.node.Chunked
	if file.row == nil || !isPlain {
		return false
	}
	if isIndexed, _ := file.folder.scope.tree.hasSeen(e.stamp, file.row); !isIndexed {
		return false
	}
	_, hasContent := s.takeIndexed(file)
	if hasContent {
		s.progress.ToRead.Add(1)
	}
	return hasContent
}
