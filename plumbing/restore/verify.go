package restore

import (
	"fmt"
	"os"

	"viberevert/git/disk"
	"viberevert/plumbing/snapshot"
)

// verify reads a path back. It fails unless the path is as planned, or another program has written it since.
func (w *writer) verify(edit *fileEdit) error {
	found, err := w.readBack(edit)
	if err != nil && !disk.IsGone(err) {
		return err
	}
	if found.Kind == edit.To.Kind && found.Content == edit.To.Content {
		edit.permsRefused, edit.To.Perm = found.Perm != edit.To.Perm, found.Perm
		return nil
	}
	// If the file is still the one that we placed, our write went wrong.
	now, err := os.Lstat(w.absolute(edit.Path))
	if err == nil && edit.placed != nil && isSameWrite(now, edit.placed) {
		return errUnverified
	}
	edit.writtenAgain = true
	return nil
}

// readBack returns what stands at an edit's path, with its content if that is of the planned kind.
func (w *writer) readBack(edit *fileEdit) (found snapshot.Node, err error) {
	var stat disk.Stat
	// Below a restored symlink, the path leads somewhere else.
	err = w.inFolder(edit.Path, func(folder disk.Folder, name string) (err error) {
		stat, err = folder.Lstat(name)
		return err
	})
	switch {
	case err != nil:
		return found, err
	case stat.IsSymlink():
		found.Kind = snapshot.Symlink
	case stat.IsFolder():
		found.Kind, found.Perm = snapshot.Folder, stat.Perm()
	default:
		found.Kind, found.Perm = snapshot.File, stat.Perm()
	}
	if found.Kind == edit.To.Kind && found.HasContent() {
		found.Content, err = readInto(w.workspace.Reader().BatchFor(edit.To), w.absolute(edit.Path), edit.To)
	}
	return found, err
}

// reportSurprises adds notes on the paths that differ from the plan through no fault of ours.
func (w *writer) reportSurprises() {
	var refused []string
	for _, edit := range w.edits {
		if edit.writtenAgain {
			w.notes = append(w.notes, fmt.Sprintf("Another program has written %s again since.", edit.Path))
		}
		if edit.permsRefused {
			refused = append(refused, edit.Path)
		}
	}
	if len(refused) == 0 {
		return
	}
	names := refused[0]
	if len(refused) > 1 {
		names += fmt.Sprintf(" and %d more", len(refused)-1)
	}
	w.notes = append(w.notes, "The permission bits of "+names+" could not be set on this disk.")
}
