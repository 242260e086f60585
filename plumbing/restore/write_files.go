package restore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"

	"viberevert/git/disk"
	"viberevert/plumbing/snapshot"
)

// incomingName is a temporary file beside the one that it replaces. It is needed where the
// scratch folder is on another file system, since no rename leads from there.
const incomingName = ".viberevert-incoming"

// concurrentRenames is more than the cores, since replacing a file waits for the disk.
const concurrentRenames = 8

// errBusy says that another program has written a path since the plan was made.
var errBusy = errors.New("was changed by another program during the rollback")

// writeFiles changes the working tree. Each path goes from old to new in one
// step, except where a file and a folder swap places.
func (w *writer) writeFiles() error {
	isReadOnly := func(e *fileEdit) bool { return isReadOnlyFolder(e.From) }
	isInTheWay := func(e *fileEdit) bool {
		swapsKind := e.From.Kind != snapshot.Absent && isFolder(e.From) != isFolder(e.To)
		return e.To.Kind == snapshot.Absent || swapsKind
	}
	isNewFolder := func(e *fileEdit) bool { return isFolder(e.To) && !isFolder(e.From) }
	hasContent := func(e *fileEdit) bool { return e.To.HasContent() }
	endsAsFolder := func(e *fileEdit) bool { return isFolder(e.To) }
	parentsFirst, deepestFirst := slices.All[[]*fileEdit], slices.Backward[[]*fileEdit]
	return inOrder(
		func() error { return w.pass(parentsFirst(w.edits), 1, isReadOnly, makeWritable) },
		func() error { return w.pass(deepestFirst(w.edits), 1, isInTheWay, w.remove) },
		func() error { return w.pass(parentsFirst(w.edits), 1, isNewFolder, w.makeFolder) },
		func() error { return w.pass(parentsFirst(w.edits), concurrentRenames, hasContent, w.place) },
		func() error { return w.pass(deepestFirst(w.edits), 1, endsAsFolder, setPerm) },
	)
}

// fileAction does one thing to an edit's path, which is name in the open folder.
type fileAction func(folder disk.Folder, name string, edit *fileEdit) error

// pass does one thing to some of the edits, in order, and starts no more after a failure.
func (w *writer) pass(edits iter.Seq2[int, *fileEdit], atOnce int, wants func(*fileEdit) bool, do fileAction) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(atOnce)
	for _, edit := range edits {
		if !wants(edit) || failed.Err() != nil {
			continue
		}
		group.Go(func() error {
			err := w.inFolder(edit.Path, func(folder disk.Folder, name string) error { return do(folder, name, edit) })
			isGoneAlready := errors.Is(err, fs.ErrNotExist) && edit.To.Kind == snapshot.Absent
			edit.busy = errors.Is(err, errBusy)
			if edit.busy || isGoneAlready {
				return nil
			}
			return atPath(edit.Path, err)
		})
	}
	err := group.Wait()
	w.amendPlan()
	return err
}

func (w *writer) inFolder(name string, use func(folder disk.Folder, name string) error) error {
	return disk.InFolder(w.workspace.Repo.Root, w.spelling(name), use)
}

func makeWritable(folder disk.Folder, name string, edit *fileEdit) error {
	return folder.Chmod(name, edit.From.Perm|ownerAccess)
}

// setPerm does not fail on a disk without permission bits. The verification reports those.
func setPerm(folder disk.Folder, name string, edit *fileEdit) error {
	if err := folder.Chmod(name, edit.To.Perm); !disk.IsUnsupported(err) {
		return err
	}
	return nil
}

func (w *writer) remove(folder disk.Folder, name string, edit *fileEdit) error {
	if isFolder(edit.From) {
		if err := folder.RemoveFolder(name); !disk.IsTaken(err) {
			return err
		}
		return errBusy // it has something new in it
	}
	if err := w.expectUntouched(edit); err != nil {
		return err
	}
	return folder.Remove(name)
}

// expectUntouched is the last look before a write. The path must be free, or still have the file that secure read.
func (w *writer) expectUntouched(edit *fileEdit) error {
	now, err := os.Lstat(w.absolute(edit.Path))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case edit.seen == nil || !os.SameFile(now, edit.seen) || !isSameWrite(now, edit.seen):
		return errBusy
	}
	return nil
}

func isSameWrite(a, b fs.FileInfo) bool {
	return a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

func (w *writer) makeFolder(folder disk.Folder, name string, edit *fileEdit) error {
	err := folder.MakeFolder(name, edit.To.Perm|ownerAccess)
	if disk.IsTaken(err) {
		if there, err := os.Lstat(w.absolute(edit.Path)); err == nil && there.IsDir() {
			return nil
		}
		return errBusy
	}
	if err != nil {
		return err
	}
	return folder.PassOwnerOn(".", w.absolute(edit.Path))
}

func (w *writer) place(folder disk.Folder, name string, edit *fileEdit) error {
	if !rewrites(edit.Change) {
		return setPerm(folder, name, edit)
	}
	err := w.moveIn(edit.staged, folder, name, edit)
	if !disk.IsOtherDisk(err) {
		return err
	}
	w.incoming.Lock()
	defer w.incoming.Unlock()
	beside := path.Join(path.Dir(w.absolute(edit.Path)), incomingName)
	_ = os.Remove(beside) // left by a kill, if it exists
	if err = w.create(beside, edit); err == nil {
		err = w.moveIn(beside, folder, name, edit)
	}
	if err != nil {
		_ = os.Remove(beside)
	}
	return err
}

func (w *writer) moveIn(staged string, folder disk.Folder, name string, edit *fileEdit) (err error) {
	// Otherwise a rollback under sudo would take the user's files away from them.
	if err := folder.PassOwnerOn(name, staged); err != nil {
		return err
	}
	if edit.From.Kind == snapshot.File && edit.To.Kind == snapshot.File {
		disk.CopyAttributes(w.absolute(edit.Path), staged)
	}
	if edit.To.Kind == snapshot.File {
		if err := disk.Chmod(staged, edit.To.Perm); err != nil && !disk.IsUnsupported(err) {
			return err
		}
	}
	if edit.placed, err = os.Lstat(staged); err != nil {
		return err
	}
	if err := w.expectUntouched(edit); err != nil {
		return err
	}
	return folder.MoveIn(staged, name)
}

// writeRenames goes deepest first, so that the folders above a path still have their old spelling.
func (w *writer) writeRenames() error {
	for _, rename := range slices.Backward(w.plan.Renames) {
		from, to := path.Base(rename.From), path.Base(rename.To)
		inItsFolder := path.Join(w.spelling(path.Dir(rename.From)), from)
		err := disk.InFolder(w.workspace.Repo.Root, inItsFolder, func(folder disk.Folder, _ string) error {
			if err := folder.Rename(from, to); err != nil {
				return err
			}
			names, err := folder.Names(0)
			if err == nil && !slices.Contains(names, to) {
				w.notes = append(w.notes, fmt.Sprintf("This disk keeps the spelling %s for %s.", from, rename.To))
			}
			return err
		})
		if err != nil && !disk.IsGone(err) {
			return atPath(rename.To, err)
		}
	}
	return nil
}
