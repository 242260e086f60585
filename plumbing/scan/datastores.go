package scan

import (
	"path"
	"slices"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
	"viberevert/rules/datastore"
)

// noticeDatastore changes the scope if the folder is a datastore: the files of a program such
// as a database, which are stored all together or not at all.
func (f *folder) noticeDatastore(found []diskEntry, unchanged bool) {
	if f.path == "" || f.scope.datastore != nil {
		return
	}
	isDatastore := f.isDatastore
	if f.named == nil && !unchanged {
		names := make([]string, len(found))
		for i := range found {
			names[i] = found[i].name
		}
		isDatastore = datastore.Folder(path.Base(f.path), names).Exists()
	}
	if isDatastore {
		f.scope.datastore = f
		f.scope.rules.ignore = f.scope.rules.ignore.with([]byte("store"))
	}
}

// belongsToDatastore reports whether a datastore around the folder needs this name in order to be whole.
func (f *folder) belongsToDatastore(name string) bool {
	return f.scope.datastore != nil && !f.scope.rebuildable && !datastore.Dispensable(name)
}

// dropPartialDatastores leaves out each datastore below a folder of which a part was
// too large to store. It reports whether there was one.
func (s *scanner) dropPartialDatastores(f *folder) (found bool) {
	f.children = slices.DeleteFunc(f.children, func(child *folder) bool {
		if !child.changed {
			return false
		}
		if child.scope.datastore != child {
			found = s.dropPartialDatastores(child) || found
			return false
		}
		gap := child.firstGap()
		found = found || gap != nil
		return gap != nil && s.dropDatastore(f, child, *gap)
	})
	return found
}

// firstGap finds a part of a datastore that was left out for its size.
func (f *folder) firstGap() (gap *entry) {
	f.each(func(f *folder) {
		for i := range f.entries {
			switch e := &f.entries[i]; e.node.Reason {
			case snapshot.OverBudget, snapshot.TooLarge, snapshot.NoRoom:
				if gap == nil && f.belongsToDatastore(f.name(i)) {
					gap = e
				}
			}
		}
	})
	return gap
}

// dropDatastore leaves a datastore out, and reports whether its folder went too. A
// folder with tracked files stays, and loses only the others.
func (s *scanner) dropDatastore(parent, store *folder, gap entry) bool {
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
			isUntrackedFile := node.HasContent() && node.Class != snapshot.Tracked
			if isUntrackedFile && f.belongsToDatastore(f.name(i)) {
				f.editWithParents()
				leaveOut(f, i)
			}
		}
	})
	return false
}
