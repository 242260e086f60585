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
	"runtime"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// writer carries out a plan. Nothing that the user can see changes before write.
type writer struct {
	workspace *workspace.Workspace
	objects   snapshot.Objects
	delta     Delta
	before    snapshot.Layers // the files as the plan saw them

	dir      string        // scratch space
	seen     []fs.FileInfo // for each of delta.Files, the file when it was secured
	draft    *git.IndexDraft
	crossing sync.Mutex // for the one crossingName
}

func (w *writer) absolute(name string) string { return w.workspace.Repo.Root + "/" + name }

func (w *writer) staged(i int) string { return filepath.Join(w.dir, strconv.Itoa(i)) }

// rewrites reports whether an edit brings new content, and discards whether it drops some.
func rewrites(edit snapshot.Change) bool {
	return edit.To.HasContent() && (edit.To.Content != edit.From.Content || edit.To.Kind != edit.From.Kind)
}

func discards(edit snapshot.Change) bool { return rewrites(edit.Reversed()) }

// eachFile works on all edits in parallel, and names the path in an error.
func (w *writer) eachFile(work func(i int, edit snapshot.Change) error) error {
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	for i, edit := range w.delta.Files {
		group.Go(func() error { return atPath(edit.Path, work(i, edit)) })
	}
	return group.Wait()
}

// checkObjects makes sure that all which the delta brings back exists.
func checkObjects(objects snapshot.Objects, delta Delta) error {
	for _, edit := range slices.Concat(delta.Files, delta.GitFiles) {
		if !rewrites(edit) {
			continue
		}
		parts, err := objects.Parts(edit.To)
		for _, part := range parts {
			err = cmp.Or(err, objects.Holder(edit.To).Require(part))
		}
		if err != nil {
			return atPath(edit.Path, err)
		}
	}
	for _, change := range delta.Index {
		for _, entry := range change.To {
			// A partial clone need not have what lies outside its sparse checkout.
			if entry.Mode != git.ModeSubmodule && entry.Flags&(git.IntentToAdd|git.SkipWorktree) == 0 {
				if err := objects.Public.Require(entry.ID); err != nil {
					return atPath(entry.Path, err)
				}
			}
		}
	}
	if delta.Refs != nil && !delta.Refs.To.Commit.IsZero() {
		return objects.Public.Require(delta.Refs.To.Commit)
	}
	return nil
}

// closedFolders lists the folders that the edits must change but may not.
func (w *writer) closedFolders() (closed []string) {
	checked := map[string]bool{}
	for _, edit := range w.delta.Files {
		// Sorted, so a folder that we make or open ourselves is met before its content.
		folder := path.Dir(edit.Path)
		if !checked[folder] && (edit.From.Kind != edit.To.Kind || rewrites(edit)) {
			checked[folder] = true
			if unix.Access(w.absolute(folder), unix.W_OK|unix.X_OK) != nil {
				closed = append(closed, folder)
			}
		}
		checked[edit.Path] = true
	}
	return closed
}

// secure rereads all that is about to be overwritten or deleted, and stores it
// again if it has gone missing. It lists the files that are not as scanned.
func (w *writer) secure() (changed []string, err error) {
	w.seen = make([]fs.FileInfo, len(w.delta.Files))
	differs := make([]bool, len(w.delta.Files))
	err = w.eachFile(func(i int, edit snapshot.Change) error {
		if !discards(edit) {
			return nil
		}
		var content git.ID
		var err error
		if w.seen[i], err = os.Lstat(w.absolute(edit.Path)); err == nil {
			content, err = readInto(w.objects.Holder(edit.From), w.absolute(edit.Path), edit.From)
		}
		if differs[i] = content != edit.From.Content; errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	for i, edit := range w.delta.Files {
		if differs[i] {
			changed = append(changed, edit.Path)
		}
	}
	return changed, err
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

// probeIndexLock fails early where a held lock would fail the apply halfway.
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
	var both errgroup.Group
	both.Go(w.prepareIndex)
	both.Go(func() error {
		return w.eachFile(func(i int, edit snapshot.Change) error {
			if discards(edit) {
				if err := w.objects.CopyContent(io.Discard, edit.From); err != nil {
					return fmt.Errorf("the emergency checkpoint does not hold it: %w", err)
				}
			}
			if !rewrites(edit) {
				return nil
			}
			return w.create(w.staged(i), edit.To)
		})
	})
	return both.Wait()
}

// create makes a new file or symlink from a node.
func (w *writer) create(file string, node snapshot.Node) error {
	if node.Kind == snapshot.Symlink {
		target, err := w.objects.ReadContent(node)
		if err != nil {
			return err
		}
		return os.Symlink(string(target), file)
	}
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(w.objects.CopyContent(out, node), out.Close())
}
