package restore

import (
	"cmp"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"viberevert/git"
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
	incoming sync.Mutex // only one file at a time can have incomingName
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

// spelling is a path as the disk spells it before the renames. Any spelling would reach the
// file, but a FUSE disk caches each one separately, and would go on showing the old bytes.
func (w *writer) spelling(name string) string { return cmp.Or(w.plan.spelledOnDisk[name], name) }

func (w *writer) absolute(name string) string { return w.workspace.Repo.Root + "/" + w.spelling(name) }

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

// rewrites reports whether an edit brings new content.
func rewrites(edit snapshot.Change) bool {
	isSame := edit.To.Content == edit.From.Content && edit.To.Kind == edit.From.Kind
	return edit.To.HasContent() && !isSame
}

// discards reports whether an edit deletes or overwrites content.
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
