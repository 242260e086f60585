package scan

import (
	"slices"

	"golang.org/x/sync/errgroup"

	"viberevert/plumbing/snapshot"
)

// putFolders stores the trees of each folder that changed, from the bottom up.
// The top folder's subfolders go in parallel.
func (s *scanner) putFolders(root *folder) error {
	var subfolders errgroup.Group
	subfolders.SetLimit(workerCount())
	for _, child := range root.children {
		if child.changed {
			subfolders.Go(func() error { return s.putWithSubfolders(child, new([]snapshot.Entry)) })
		}
	}
	if err := subfolders.Wait(); err != nil {
		return err
	}
	return s.putFolder(root, new([]snapshot.Entry))
}

func (s *scanner) putWithSubfolders(f *folder, buffer *[]snapshot.Entry) error {
	for i := 0; f.changed && i < len(f.children); i++ {
		if err := s.putWithSubfolders(f.children[i], buffer); err != nil {
			return err
		}
	}
	return s.putFolder(f, buffer)
}

func (s *scanner) putFolder(f *folder, buffer *[]snapshot.Entry) (err error) {
	if !f.changed {
		return nil
	}
	entries := slices.Grow((*buffer)[:0], len(f.entries))
	for i := range f.entries {
		entries = append(entries, snapshot.Entry{Name: f.name(i), GitName: f.otherSpelling(i), Node: f.entries[i].node})
	}
	for _, child := range f.children {
		entries[child.slot].Inside = child.layers
	}
	*buffer = entries
	f.isFullyMonitored = f.canRelyOnMonitor()
	f.hasSkipped = f.leavesAnythingOut()
	f.layers, err = s.objects.PutFolder(entries)
	return err
}
