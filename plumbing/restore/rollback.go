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
	// OnlyHere leaves out what the target did in other working trees and repositories.
	OnlyHere bool
	// Partial replaces the planned content of some files.
	Partial map[string]Partial
	// Review, if set, sees the file edits of a preview.
	Review Review

	// spareNothing also deletes and overwrites ignored files, databases and files in use.
	spareNothing bool
	exclude      []string // besides the target's own
}

// Review looks at the edits of a preview, while their objects can be read.
type Review func(objects snapshot.Objects, edits []snapshot.Change) error

// Wanted returns a filter for the steps that a rollback to a target takes back.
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

// Reset makes a scratch working tree match a checkpoint, ignored files included, and lists the
// paths that it changed. It leaves alone what the globs match. Never use it on a user's own tree.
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
	j, end, err := beginJob(w, options)
	if err != nil {
		return nil, err
	}
	defer end()
	if options.Apply {
		_, _ = session.CloseAbandoned(w) // a session that cannot be closed must not stop a rollback
	}
	j.target, j.record = to, record{Target: to.String()}
	switch {
	case j.interrupted.isRollbackTo(to):
		err = j.resume()
	case j.interrupted != nil && !options.Force:
		err = fmt.Errorf("%w, or give --force to go to %s regardless", j.interrupted.unfinished(), to)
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
	j, end, err := beginJob(w, options)
	if err != nil {
		return nil, err
	}
	defer end()
	last := j.interrupted
	if last == nil {
		if last, err = readRecord(w, lastFile); last == nil {
			return nil, cmp.Or(err, ErrNothingToUndo)
		}
	}
	if j.target.Checkpoint, err = w.Reader().ReadCheckpoint(last.Before); err != nil {
		return nil, err
	}
	if j.interrupted != nil && j.interrupted.IsUndo {
		if err := j.resume(); err != nil {
			return nil, err
		}
		return j.run()
	}
	j.record = record{
		Target: last.BeforeID, IsUndo: true,
		SessionID: last.SessionID, PartsBefore: last.PartsAfter, PartsAfter: last.PartsBefore,
	}
	j.supersedes = j.interrupted != nil
	j.request = replayOf(last.Delta.reversed(), j.target.Checkpoint.State)
	if options.Force {
		j.request = j.checkpointRequest
	}
	return j.run()
}

// resume sets the job up to finish the interrupted apply. An undo will still return to the state before that one.
func (j *job) resume() error {
	before, err := j.workspace.Reader().ReadCheckpoint(j.interrupted.Before)
	j.record, j.supersedes = *j.interrupted, true
	j.request = replayOf(j.interrupted.Delta, before.State)
	// The record has the selection already.
	given := j.options
	j.options = Options{Apply: given.Apply, Force: given.Force, KeepCommits: given.KeepCommits, Review: given.Review}
	return err
}

// replayOf requests exactly the edits of a delta.
func replayOf(delta Delta, goal snapshot.State) func(*workspace.Capture) (request, error) {
	return func(*workspace.Capture) (request, error) {
		return request{deltas: []Delta{delta}, refs: delta.Refs, goal: goal, replay: true}, nil
	}
}

// checkpointRequest restores the target's state whole.
func (j *job) checkpointRequest(now *workspace.Capture) (request, error) {
	goal := j.target.Checkpoint.State
	delta, err := between(now.Objects, now.State, goal)
	if j.workspace.IsOutside() {
		// Its checkpoints have only the files that calls had named by then, so a missing one proves nothing.
		delta.Files = slices.DeleteFunc(delta.Files, func(c snapshot.Change) bool { return !c.To.HasContent() })
	}
	return request{deltas: []Delta{delta}, refs: refsStayingAt(goal.Head), goal: goal}, err
}

// refsStayingAt expects HEAD to be at head already. If it is not, the plan refuses, and --force moves it there.
func refsStayingAt(head git.Head) *RefDelta {
	refs := &RefDelta{From: head, To: head}
	if head.Branch != "" {
		refs.Branches = []BranchChange{{Name: head.Branch, From: head.Commit, To: head.Commit}}
	}
	return refs
}

// NoReview is the Review of a preview that only a program looks at, and that is therefore not saved.
func NoReview(snapshot.Objects, []snapshot.Change) error { return nil }
