package restore

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"viberevert/git"
	"viberevert/git/disk"
	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
)

// checkObjects makes sure that every object that the delta needs exists.
func checkObjects(objects snapshot.Objects, delta Delta) error {
	for _, edit := range slices.Concat(delta.Files, delta.GitFiles) {
		if !rewrites(edit) {
			continue
		}
		parts, err := objects.Parts(edit.To)
		for _, part := range parts {
			err = cmp.Or(err, objects.BatchFor(edit.To).Require(part))
		}
		if err != nil {
			return atPath(edit.Path, err)
		}
	}
	for _, change := range delta.Index {
		for _, entry := range change.To {
			// A partial clone need not have what lies outside its sparse checkout.
			mayBeAbsent := entry.Mode == git.ModeSubmodule || entry.Flags&(git.IntentToAdd|git.SkipWorktree) != 0
			if mayBeAbsent {
				continue
			}
			if err := objects.Public.Require(entry.ID); err != nil {
				return atPath(entry.Path, err)
			}
		}
	}
	if delta.Refs != nil && !delta.Refs.To.Commit.IsZero() {
		return objects.Public.Require(delta.Refs.To.Commit)
	}
	return nil
}

// unwritableFolders lists the folders that the edits must change but may not.
func (w *writer) unwritableFolders() (unwritable []string) {
	checked := map[string]bool{}
	for _, edit := range w.plan.Files {
		// The edits are sorted, so a folder that the apply makes or opens comes before its content.
		folder := path.Dir(edit.Path)
		changesFolder := edit.From.Kind != edit.To.Kind || rewrites(edit)
		if changesFolder && !checked[folder] {
			checked[folder] = true
			if !disk.CanChange(w.absolute(folder)) {
				unwritable = append(unwritable, folder)
			}
		}
		checked[edit.Path] = true
	}
	return unwritable
}

// secure rereads each file that is about to be overwritten or deleted, and stores it again if its
// object has gone missing. A file that differs from the scan is dropped from the plan if it is busy.
// Otherwise it is returned, to be scanned again.
func (w *writer) secure(isBusy func(name string, now fs.FileInfo) bool) (misread []string, err error) {
	var mutex sync.Mutex
	err = w.eachFile(func(edit *fileEdit) (err error) {
		if !discards(edit.Change) {
			return nil
		}
		var content git.ID
		file := w.absolute(edit.Path)
		if edit.seen, err = os.Lstat(file); err == nil {
			content, err = readInto(w.objects.BatchFor(edit.From), file, edit.From)
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			edit.seen = nil
		case err != nil:
			return err
		case content == edit.From.Content:
		case isBusy(w.spelling(edit.Path), statOr(file, edit.seen)):
			edit.busy = true
		default:
			mutex.Lock()
			defer mutex.Unlock()
			misread = append(misread, w.spelling(edit.Path))
		}
		return nil
	})
	w.amendPlan()
	return misread, err
}

// statOr returns the present stat data of a file, or the earlier if the file is gone.
func statOr(file string, earlier fs.FileInfo) fs.FileInfo {
	if now, err := os.Lstat(file); err == nil {
		return now
	}
	return earlier
}

// readInto adds what is at a path to a batch, in the form that node has, and returns its id.
func readInto(batch *odb.Batch, file string, node snapshot.Node) (git.ID, error) {
	if node.Kind == snapshot.Symlink {
		target, err := os.Readlink(file)
		if err != nil {
			return git.ID{}, err
		}
		return batch.Put(odb.Blob, []byte(target))
	}
	if !node.Chunked {
		data, err := os.ReadFile(file)
		if err != nil {
			return git.ID{}, err
		}
		id := batch.Hash(odb.Blob, data)
		return id, batch.PutFile(id, data, file)
	}
	opened, err := os.Open(file)
	if err != nil {
		return git.ID{}, err
	}
	defer opened.Close()
	return snapshot.PutChunks(batch, opened)
}

// probeIndexLock fails now if another git has locked the index, which would otherwise stop the apply halfway.
func (w *writer) probeIndexLock() error {
	unlock, err := w.workspace.Repo.LockIndex()
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	unlock()
	return nil
}

// prepare writes all new files and the new index into dir. That proves every
// object sound and the disk large enough. It also reads back from the emergency
// checkpoint all that will be discarded.
func (w *writer) prepare(dir string) error {
	w.dir = dir
	for i, edit := range w.edits {
		edit.staged = filepath.Join(dir, strconv.Itoa(i))
	}
	var both errgroup.Group
	both.Go(w.prepareIndex)
	both.Go(func() error { return w.eachFile(w.prepareFile) })
	return both.Wait()
}

func (w *writer) prepareFile(edit *fileEdit) error {
	if discards(edit.Change) {
		if err := w.objects.CopyContent(io.Discard, edit.From); err != nil {
			return fmt.Errorf("the emergency checkpoint does not hold it: %w", err)
		}
	}
	if !rewrites(edit.Change) {
		return nil
	}
	return w.create(edit.staged, edit)
}

// create makes the new file or symlink of an edit. On a disk without symlinks
// it makes a file with the link's text, as git does.
func (w *writer) create(file string, edit *fileEdit) error {
	if edit.To.Kind == snapshot.Symlink {
		target, err := w.objects.ReadContent(edit.To)
		if err != nil {
			return err
		}
		if err := os.Symlink(string(target), file); !disk.IsUnsupported(err) {
			return err
		}
		edit.To.Kind, edit.To.Perm = snapshot.File, 0o644
	}
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(w.objects.CopyContent(out, edit.To), out.Close())
}
