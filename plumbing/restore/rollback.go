package restore

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
)

// Options adjust a rollback.
type Options struct {
	Apply       bool
	Force       bool // restore the target's exact state, over later work
	KeepCommits bool
	Unsure      Decision
	// Select, if set, limits the rollback to the paths that it accepts. HEAD then stays.
	Select func(path string) bool
	// Pick, if set, takes back only the steps that it accepts, and keeps the later ones. It needs Select.
	Pick func(turn, step int) bool
	// Merge leaves conflict markers in a file that would otherwise be refused.
	Merge bool
	// OnlyHere leaves out what the target did in other places, as a choice among this tree's files does.
	OnlyHere bool
	// Partial replaces the planned content of some files.
	Partial map[string]Partial
	// Review, if set, sees the file edits of a preview.
	Review Review

	// spareNothing also deletes and overwrites ignored files.
	spareNothing bool
	exclude      []string // besides the target's own
}

// Review looks at the edits of a preview, while their objects can be read.
type Review func(objects snapshot.Objects, edits []snapshot.Change) error

// Wanted tells the steps that a rollback to a target takes back.
func (o Options) Wanted(to target.Target) func(turn, step int) bool {
	if o.Pick != nil {
		return o.Pick
	}
	return to.Reaches
}

// Partial is a file with some of its hunks taken back.
type Partial struct {
	Of   git.ID // the content that the hunks were chosen in
	Text []byte
}

// Reset makes a working tree that is no user's own match a checkpoint, ignored
// files included, and lists the paths that it changed. It leaves alone what the globs match.
func Reset(w *workspace.Workspace, to snapshot.Checkpoint, exclude []string) ([]Result, error) {
	receipt, err := Rollback(w, target.Target{Checkpoint: to}, Options{
		Apply: true, Force: true, spareNothing: true, exclude: exclude,
	})
	if err != nil {
		return nil, err
	}
	if len(receipt.Failures) > 0 {
		return nil, fmt.Errorf("%s: %s", receipt.Failures[0].Message, strings.Join(receipt.Failures[0].Paths, ", "))
	}
	return receipt.Results, nil
}

// ErrNothingToUndo reports an undo with no rollback before it.
var ErrNothingToUndo = errors.New("no rollback has been applied in this working tree, so there is nothing to undo")

// Rollback previews or applies the way back to a target. A plan that is refused
// or that fails comes back as a receipt with failures, not as an error.
func Rollback(w *workspace.Workspace, to target.Target, options Options) (*Receipt, error) {
	if options.Apply {
		unlock, err := w.Lock()
		if err != nil {
			return nil, err
		}
		defer unlock()
		// One that cannot be closed must not stand in the way of a rollback.
		_, _ = session.CloseAbandoned(w)
	}
	pending, err := readRecord(w, pendingFile)
	if err != nil {
		return nil, err
	}
	j := &job{workspace: w, target: to, options: options, record: record{Target: to.String()}}
	switch {
	case pending != nil && !pending.IsUndo && pending.Target == to.String():
		err = j.resume(pending)
	case pending != nil && !options.Force:
		err = fmt.Errorf("%w, or give --force to go to %s regardless", pending.unfinished(), to)
	case to.Session == nil:
		j.request = j.checkpointRequest
	default:
		j.request, err = j.sessionRequest, to.Session.Reread()
	}
	if err != nil {
		return nil, err
	}
	return j.run()
}

// Undo takes back the last apply, or what an interrupted one has done so far.
// Work since then is kept where it can be merged. With Force, the emergency
// checkpoint is restored whole.
func Undo(w *workspace.Workspace, options Options) (*Receipt, error) {
	if options.Apply {
		unlock, err := w.Lock()
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	pending, err := readRecord(w, pendingFile)
	last := pending
	if last == nil && err == nil {
		last, err = readRecord(w, lastFile)
	}
	if err != nil || last == nil {
		return nil, cmp.Or(err, ErrNothingToUndo)
	}
	before, err := w.Reader().ReadCheckpoint(last.Before)
	if err != nil {
		return nil, err
	}
	j := &job{workspace: w, target: target.Target{Checkpoint: before}, options: options}
	if pending != nil && pending.IsUndo {
		if err := j.resume(pending); err != nil {
			return nil, err
		}
		return j.run()
	}
	j.record = record{
		Target: last.BeforeID, IsUndo: true, SessionID: last.SessionID, PartsBefore: last.PartsAfter,
		PartsAfter: last.PartsBefore,
	}
	j.supersedes = pending != nil
	j.request = func(now *workspace.Capture) (request, error) {
		if options.Force {
			return j.checkpointRequest(now)
		}
		back := last.Delta.reversed()
		return request{deltas: []Delta{back}, refs: back.Refs, goal: before.State, replay: true}, nil
	}
	return j.run()
}

// resume goes on with an interrupted apply. Its first emergency checkpoint stays the one that undo returns to.
func (j *job) resume(pending *record) error {
	before, err := j.workspace.Reader().ReadCheckpoint(pending.Before)
	j.record, j.supersedes, j.options = *pending, true, Options{
		Apply: j.options.Apply, Force: j.options.Force, KeepCommits: j.options.KeepCommits, Review: j.options.Review,
	}
	j.request = func(*workspace.Capture) (request, error) {
		return request{deltas: []Delta{pending.Delta}, refs: pending.Delta.Refs, goal: before.State, replay: true}, nil
	}
	return err
}

// checkpointRequest restores the target's state whole.
func (j *job) checkpointRequest(now *workspace.Capture) (request, error) {
	goal := j.target.Checkpoint.State
	delta, err := between(now.Objects, now.State, goal)
	if j.workspace.IsOutside() {
		// There a checkpoint lacks all files that had not been named yet.
		delta.Files = slices.DeleteFunc(delta.Files, func(c snapshot.Change) bool { return !c.To.HasContent() })
	}
	return request{deltas: []Delta{delta}, refs: refsStayingAt(goal.Head), goal: goal}, err
}

// refsStayingAt expects HEAD where it is to end up, so that only --force moves it there.
func refsStayingAt(head git.Head) *RefDelta {
	refs := &RefDelta{From: head, To: head}
	if head.Branch != "" {
		refs.Branches = []BranchChange{{Name: head.Branch, From: head.Commit, To: head.Commit}}
	}
	return refs
}

// NoReview is the Review of a preview that only a program looks at, and that is therefore not saved.
func NoReview(snapshot.Objects, []snapshot.Change) error { return nil }
