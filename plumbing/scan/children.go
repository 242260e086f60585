package scan

import (
	"viberevert/git"
	"viberevert/plumbing/snapshot"
)

// mergeChildren brings what the visits of a folder's subfolders have found into its record, recursively.
func (s *scanner) mergeChildren(f *folder) error {
	visited := f.children
	f.children = f.children[:0]
	for _, child := range visited {
		if child.scope.isOverBudget() {
			child.skipped = snapshot.OverBudget
		}
		if child.wasNotListed() {
			if err := s.dropChild(f, child); err != nil {
				return err
			}
			continue
		}
		if err := s.mergeChildren(child); err != nil {
			return err
		}
		f.children = append(f.children, child)
		if e := f.entries[child.slot]; child.changed || e.stamp != child.stamp {
			f.edit()
			f.entries[child.slot].stamp = child.stamp
			f.entries[child.slot].node.Perm = child.stamp.Perm()
		}
	}
	return nil
}

// dropChild records a subfolder that was not listed as gone, or as not stored. A tracked one keeps the index's tree.
func (s *scanner) dropChild(f, child *folder) error {
	f.edit()
	e := &f.entries[child.slot]
	if child.vanished {
		f.forget(child.slot)
		return nil
	}
	e.stamp, _ = s.root.Lstat(child.path) // without one, the next scan looks again
	if e.node.Class == snapshot.Tracked && e.node.Mode != git.ModeSubmodule {
		if f.named != nil {
			return errNeedsFullScan
		}
		rows, err := f.scope.tree.allRows(child.gitPath)
		if err != nil {
			return err
		}
		e.node.Mode = git.ModeTree
		if e.node.Blob, err = s.objects.Public.PutIndexTree(rows, child.gitPath, git.HasContent); err != nil {
			return err
		}
	}
	s.leaveNotStored(e, f.name(child.slot), child.skipped)
	s.traceFolder(f, child.slot)
	return nil
}

// forget drops an entry that went away during the scan, in a way that makes the next scan look again.
func (f *folder) forget(slot int) {
	e := &f.entries[slot]
	e.node = snapshot.Node{}
	e.stamp = stamp{}
	e.traits = onDisk
}
