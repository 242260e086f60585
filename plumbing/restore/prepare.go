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

	"viberevert/git"
	"viberevert/git/disk"
	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// writer carries out a plan. Nothing that the user can see changes before write is called.
// If the disk or another program prevents an edit, the writer amends the plan to match.
type writer struct {
	workspace *workspace.Workspace
	objects   snapshot.Objects
	plan      *Plan
	before    snapshot.Layers // the files as the plan saw them

	edits    []*fileEdit // one for each of plan.Files
	dir      string      // scratch space
	draft    *git.IndexDraft
	notes    []string   // for the receipt
	crossing sync.Mutex // for the one crossingName
}

// fileEdit is a planned change of the working tree on its way.
type fileEdit struct {
	snapshot.Change
	staged string      // the new file, in the scratch space
	seen   fs.FileInfo // the old file, when it was secured
	placed fs.FileInfo // the new file, as we left it
	// busy says that another program wrote the path first, so that the edit is given up.
	busy bool
	// writtenAgain says that another program wrote the path after we did.
	writtenAgain bool
	// permsRefused says that the disk did not take the planned permission bits.
	permsRefused bool
}

func newWriter(w *workspace.Workspace, now *workspace.Capture, plan *Plan) *writer {
	edits := make([]*fileEdit, len(plan.Files))
	for i, change := range plan.Files {
		edits[i] = &fileEdit{Change: change}
	}
	return &writer{workspace: w, objects: now.Objects, plan: plan, before: now.State.Files, edits: edits}
}

// onDisk spells a path as the disk does before the renames. Any spelling would reach the
// file, but a FUSE disk caches each one separately, and would go on showing the old bytes.
func (w *writer) onDisk(name string) string { return cmp.Or(w.plan.spelledOnDisk[name], name) }

func (w *writer) absolute(name string) string { return w.workspace.Repo.Root + "/" + w.onDisk(name) }

// amendPlan updates the plan to match the edits. It drops the edits of busy
// paths, and of anything that was to be created inside them.
func (w *writer) amendPlan() {
	givenUp := map[string]bool{}
	for _, edit := range w.edits {
		givenUp[edit.Path] = edit.busy
		if givenUp[path.Dir(edit.Path)] && edit.From.Kind == snapshot.Absent {
			givenUp[edit.Path] = true
		} else if edit.busy {
			w.plan.Left = append(w.plan.Left, Left{Path: edit.Path, Reason: beingWritten})
			w.plan.postponed = w.plan.postponed || isWorthRetrying(edit.Path, edit.To)
		}
	}
	w.edits = slices.DeleteFunc(w.edits, func(edit *fileEdit) bool { return givenUp[edit.Path] })
	w.plan.Files = make([]snapshot.Change, len(w.edits))
	for i, edit := range w.edits {
		w.plan.Files[i] = edit.Change
	}
}

// rewrites reports whether an edit brings new content, and discards whether it drops some.
func rewrites(edit snapshot.Change) bool {
	isSame := edit.To.Content == edit.From.Content && edit.To.Kind == edit.From.Kind
	return edit.To.HasContent() && !isSame
}

func discards(edit snapshot.Change) bool { return rewrites(edit.Reversed()) }

// eachFile works on all edits in parallel, and names the path in an error.
func (w *writer) eachFile(work func(edit *fileEdit) error) error {
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	for _, edit := range w.edits {
		group.Go(func() error { return atPath(edit.Path, work(edit)) })
	}
	return group.Wait()
}

// checkObjects makes sure that every object that the delta needs exists.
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
	for _, edit := range w.plan.Files {
		// The edits are sorted, so a folder that the apply makes or opens comes before its content.
		folder := path.Dir(edit.Path)
		changesFolder := edit.From.Kind != edit.To.Kind || rewrites(edit)
		if changesFolder && !checked[folder] {
			checked[folder] = true
			if !disk.CanChange(w.absolute(folder)) {
				closed = append(closed, folder)
			}
		}
		checked[edit.Path] = true
	}
	return closed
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
			content, err = readInto(w.objects.Holder(edit.From), file, edit.From)
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			edit.seen = nil
		case err != nil:
			return err
		case content == edit.From.Content:
		case isBusy(w.onDisk(edit.Path), statOr(file, edit.seen)):
			edit.busy = true
		default:
			mutex.Lock()
			defer mutex.Unlock()
			misread = append(misread, w.onDisk(edit.Path))
		}
		return nil
	})
	w.amendPlan()
	return misread, err
}

// statOr returns how a file stands now, or else how it stood.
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
