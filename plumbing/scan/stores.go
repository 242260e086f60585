package scan

import (
	"path"
	"slices"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
	"viberevert/rules/datastore"
)

// noticeStore changes the scope if the folder is another program's store, which is held whole or not at all.
func (f *folder) noticeStore(found []diskEntry, unchanged bool) {
	if f.path == "" || f.scope.store != nil {
		return
	}
	isStore := f.isStore
	if f.named == nil && !unchanged {
		names := make([]string, len(found))
		for i := range found {
			names[i] = found[i].name
		}
		isStore = datastore.Folder(path.Base(f.path), names).Exists()
	}
	if isStore {
		f.scope.store = f
		f.scope.rules.ignore = f.scope.rules.ignore.with([]byte("store"))
	}
}

// belongsToStore reports whether a store around the folder needs this name in order to be whole.
func (f *folder) belongsToStore(name string) bool {
	return f.scope.store != nil && !f.scope.rebuildable && !datastore.Dispensable(name)
}

// dropPartialStores leaves out each store below a folder of which a part was too much to store.
// It reports whether there was one.
func (s *scanner) dropPartialStores(f *folder) (found bool) {
	f.children = slices.DeleteFunc(f.children, func(child *folder) bool {
		if !child.changed {
			return false
		}
		if child.scope.store != child {
			found = s.dropPartialStores(child) || found
			return false
		}
		gap := child.firstGap()
		found = found || gap != nil
		return gap != nil && s.dropStore(f, child, *gap)
	})
	return found
}

// firstGap finds a part of a store that was left out for its size.
func (f *folder) firstGap() (gap *entry) {
	f.each(func(f *folder) {
		for i := range f.entries {
			switch e := &f.entries[i]; e.node.Reason {
			case snapshot.OverBudget, snapshot.TooLarge, snapshot.NoRoom:
				if gap == nil && f.belongsToStore(f.name(i)) {
					gap = e
				}
			}
		}
	})
	return gap
}

// dropStore reports whether the folder itself is gone from the state. One with tracked files stays for their sake.
func (s *scanner) dropStore(parent, store *folder, gap entry) bool {
	reason := snapshot.OverBudget
	if gap.node.Reason == snapshot.NoRoom {
		reason = snapshot.NoRoom
	}
	leaveOut := func(f *folder, slot int) {
		e := &f.entries[slot]
		e.traits |= gap.traits & deferred
		e.node.Blob, e.node.Mode = git.ID{}, 0
		s.leaveNotStored(e, f.name(slot), reason)
	}
	if parent.entries[store.slot].node.Class != snapshot.Tracked {
		leaveOut(parent, store.slot)
		s.traceFolder(parent, store.slot)
		return true
	}
	store.each(func(f *folder) {
		for i := range f.entries {
			node := f.entries[i].node
			if node.HasContent() && node.Class != snapshot.Tracked && f.belongsToStore(f.name(i)) {
				f.editWithParents()
				leaveOut(f, i)
			}
		}
	})
	return false
}
