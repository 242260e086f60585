package scan

import "viberevert/plumbing/snapshot"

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
		e.traits &^= fromIndex
		e.stamp, e.copies = seen.stamp, s.copiesAfter(e, seen.stamp)
		if e.node.Kind == snapshot.NotStored {
			s.leaveNotStored(e, seen.name, e.node.Reason)
		} else {
			f.unread = append(f.unread, unreadFile{folder: f, slot: slot, wasStored: true})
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
	isOrdinary := old.node.Kind == snapshot.File && old.traits&^fromIndex == onDisk && old.node.Mode.IsFile()
	return isOrdinary && !s.goesInPieces(seen.stamp, old)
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
