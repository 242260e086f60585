package scan

import (
	"fmt"
	"slices"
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
	// reported is what the monitor has seen in the folder. If that is nothing, the folder may be left untouched too.
	reported      reported
	isOnOtherDisk bool // it is on another device than the top folder
	isCopy        bool // it stands in for a folder that was finished early, so that its files can be read again
	// skipped and vanished tell the parent that there was no folder to list.
	skipped  snapshot.Reason
	vanished bool
}

// inTree is the folder's path in the index of the repository that it belongs to.
func (f *folder) inTree() string { return f.gitPath[len(f.scope.tree.prefix):] }

// wasNotListed reports whether the visit found the folder gone, or left it out.
func (f *folder) wasNotListed() bool { return f.vanished || f.skipped != 0 }

// edit marks the folder as changed, and copies its entries out of the read-only map so that they can be written.
func (f *folder) edit() {
	if !f.changed {
		f.changed = true
		f.entries = slices.Clone(f.entries)
	}
}

// editWithParents is edit for use after mergeChildren, when a change no longer reaches the folders above by itself.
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

// child prepares a subfolder for its visit, with the scope that it inherits.
func (f *folder) child(slot int) *folder {
	e, name := &f.entries[slot], f.name(slot)
	child := &folder{path: f.path + name + "/", parent: f, scope: f.scope, slot: slot, offset: e.child}
	child.gitPath = child.path
	if e.gitNameSize > 0 || f.gitPath != f.path {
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
	isBuildOutput := e.traits&ignoredFolder != 0 && rebuildable.Folder(name)
	if isBuildOutput && inherited.datastore == nil {
		inherited.rebuildable = true
	}
	if e.traits&budgeted == 0 {
		inherited.allowance = nil
	} else if inherited.allowance == nil {
		inherited.allowance = new(atomic.Int64)
		inherited.allowance.Store(MaxIgnoredFolderNames)
	}
	// What is inside depends on how the folder itself is seen, as when it stops being tracked.
	if inherited.folderStatus != f.scope.folderStatus {
		inherited.rules.ignore = inherited.rules.ignore.with(fmt.Append(nil, inherited.folderStatus))
	}
	return child
}
