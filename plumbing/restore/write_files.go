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
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"viberevert/plumbing/snapshot"
)

// crossingName is a file on its way in, where the git directory is on another file system.
const crossingName = ".viberevert-incoming"

// concurrentRenames is more than the cores, since replacing a file waits for the disk.
const concurrentRenames = 8

// errBusy says that another program has written a path since the plan was made.
var errBusy = errors.New("was changed by another program during the rollback")

// writeFiles changes the working tree. Each path goes from old to new in one
// step, except where a file and a folder swap places.
func (w *writer) writeFiles() error {
	isClosed := func(e *fileEdit) bool { return isReadOnlyFolder(e.From) }
	isInTheWay := func(e *fileEdit) bool {
		swapsKind := e.From.Kind != snapshot.Absent && isFolder(e.From) != isFolder(e.To)
		return e.To.Kind == snapshot.Absent || swapsKind
	}
	isNewFolder := func(e *fileEdit) bool { return isFolder(e.To) && !isFolder(e.From) }
	hasContent := func(e *fileEdit) bool { return e.To.HasContent() }
	endsAsFolder := func(e *fileEdit) bool { return isFolder(e.To) }
	parentsFirst, deepestFirst := slices.All[[]*fileEdit], slices.Backward[[]*fileEdit]
	return inOrder(
		func() error { return w.pass(parentsFirst(w.edits), 1, isClosed, open) },
		func() error { return w.pass(deepestFirst(w.edits), 1, isInTheWay, w.remove) },
		func() error { return w.pass(parentsFirst(w.edits), 1, isNewFolder, w.makeFolder) },
		func() error { return w.pass(parentsFirst(w.edits), concurrentRenames, hasContent, w.place) },
		func() error { return w.pass(deepestFirst(w.edits), 1, endsAsFolder, setPerm) },
	)
}

// fileAction does one thing to an edit's path, which is name in the open folder.
type fileAction func(folder int, name string, edit *fileEdit) error

// pass does one thing to some of the edits, in order, and starts no more after a failure.
func (w *writer) pass(edits iter.Seq2[int, *fileEdit], atOnce int, wants func(*fileEdit) bool, do fileAction) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(atOnce)
	for _, edit := range edits {
		if !wants(edit) || failed.Err() != nil {
			continue
		}
		group.Go(func() error {
			err := w.inFolder(edit.Path, func(folder int, name string) error { return do(folder, name, edit) })
			isGoneAlready := errors.Is(err, fs.ErrNotExist) && edit.To.Kind == snapshot.Absent
			if edit.busy = errors.Is(err, errBusy); edit.busy || isGoneAlready {
				return nil
			}
			return atPath(edit.Path, err)
		})
	}
	err := group.Wait()
	w.amendPlan()
	return err
}

// inFolder opens the folder of a path without following a symlink on the way.
func (w *writer) inFolder(file string, use func(folder int, name string) error) error {
	const flags = unix.O_RDONLY | unix.O_DIRECTORY | unix.O_CLOEXEC
	folder, err := unix.Open(w.workspace.Repo.Root, flags, 0)
	for err == nil {
		name, rest, deeper := strings.Cut(file, "/")
		if !deeper {
			defer unix.Close(folder)
			return use(folder, name)
		}
		parent := folder
		folder, err = unix.Openat(parent, name, flags|unix.O_NOFOLLOW, 0)
		_, file = unix.Close(parent), rest
	}
	return err
}

func open(folder int, name string, edit *fileEdit) error {
	return chmodAt(folder, name, edit.From.Perm|ownerAccess)
}

// setPerm leaves it to the verification to name the bits that the disk refuses.
func setPerm(folder int, name string, edit *fileEdit) error {
	if err := chmodAt(folder, name, edit.To.Perm); !isUnsupported(err) {
		return err
	}
	return nil
}

func chmodAt(folder int, name string, perm uint16) error {
	file, err := unix.Openat(folder, name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(file)
	return unix.Fchmod(file, uint32(perm))
}

func (w *writer) remove(folder int, name string, edit *fileEdit) error {
	if isFolder(edit.From) {
		if err := unix.Unlinkat(folder, name, unix.AT_REMOVEDIR); !errors.Is(err, fs.ErrExist) {
			return err
		}
		return errBusy // it has something new in it
	}
	if err := w.expectUntouched(edit); err != nil {
		return err
	}
	return unix.Unlinkat(folder, name, 0)
}

// expectUntouched is the last look before a write: the path is free, or has what was secured.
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

func (w *writer) makeFolder(folder int, name string, edit *fileEdit) error {
	err := unix.Mkdirat(folder, name, uint32(edit.To.Perm|ownerAccess))
	if errors.Is(err, fs.ErrExist) {
		if there, err := os.Lstat(w.absolute(edit.Path)); err == nil && there.IsDir() {
			return nil
		}
		return errBusy
	}
	if err != nil {
		return err
	}
	return inheritOwner(folder, "", w.absolute(edit.Path))
}

func (w *writer) place(folder int, name string, edit *fileEdit) error {
	if !rewrites(edit.Change) {
		return setPerm(folder, name, edit)
	}
	err := w.moveIn(edit.staged, folder, name, edit)
	if !errors.Is(err, unix.EXDEV) {
		return err
	}
	w.crossing.Lock()
	defer w.crossing.Unlock()
	beside := w.absolute(path.Join(path.Dir(edit.Path), crossingName))
	_ = os.Remove(beside) // left by a kill, if it exists
	if err = w.create(beside, edit); err == nil {
		err = w.moveIn(beside, folder, name, edit)
	}
	if err != nil {
		_ = os.Remove(beside)
	}
	return err
}

func (w *writer) moveIn(staged string, folder int, name string, edit *fileEdit) (err error) {
	if err := inheritOwner(folder, name, staged); err != nil {
		return err
	}
	if edit.To.Kind == snapshot.File {
		if err := unix.Chmod(staged, uint32(edit.To.Perm)); err != nil && !isUnsupported(err) {
			return err
		}
	}
	if edit.placed, err = os.Lstat(staged); err != nil {
		return err
	}
	if err := w.expectUntouched(edit); err != nil {
		return err
	}
	return unix.Renameat(unix.AT_FDCWD, staged, folder, name)
}

// writeRenames comes last, since the edits reach their paths under any spelling.
func (w *writer) writeRenames() error {
	disk := liveDisk{w.workspace.Repo.Root}
	for _, rename := range w.plan.Renames {
		isDone := func() bool { return slices.Contains(disk.list(path.Dir(rename.To)), path.Base(rename.To)) }
		if !disk.exists(rename.From) || isDone() {
			continue
		}
		err := w.inFolder(rename.To, func(folder int, name string) error {
			return unix.Renameat(folder, path.Base(rename.From), folder, name)
		})
		if err != nil {
			return atPath(rename.To, err)
		}
		if !isDone() {
			w.notes = append(w.notes, fmt.Sprintf("This disk keeps the spelling %s for %s.", rename.From, rename.To))
		}
	}
	return nil
}

// inheritOwner gives a new file the owner of the one that it replaces, or else
// its folder's, as far as we may. Otherwise a rollback under sudo would take
// the user's files away from them.
func inheritOwner(folder int, replaced, file string) error {
	var model unix.Stat_t
	if unix.Fstatat(folder, replaced, &model, unix.AT_SYMLINK_NOFOLLOW) != nil {
		if err := unix.Fstat(folder, &model); err != nil {
			return err
		}
	}
	if unix.Lchown(file, int(model.Uid), int(model.Gid)) != nil {
		_ = unix.Lchown(file, -1, int(model.Gid)) // allowed for a group that we are in
	}
	return nil
}
