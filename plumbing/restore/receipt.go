package restore

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"time"

	"viberevert/git"
	"viberevert/plumbing/workspace"
	"viberevert/rules/secrets"
)

// OutOfScope is the notice on every receipt.
const OutOfScope = "Only files and git state are restored. " +
	"Databases, deployments, published packages, remote branches and other effects outside this repository are not."

const noMatchNote = "No change that is still in place matches the selection; " +
	"`git viberevert diff --name-status` lists the files."

// Operation is the command that a job carries out.
type Operation string

// The operations.
const (
	RollingBack Operation = "rollback"
	Undoing     Operation = "undo"
	Restoring   Operation = "restore"
	Staging     Operation = "stage"
)

// Mode tells a preview from an apply.
type Mode string

// The modes.
const (
	DryRun Mode = "dry_run"
	Apply  Mode = "apply"
)

// Outcome is what happens to a path, in VibeRevert's words.
type Outcome string

// The outcomes.
const (
	TrackedRestored   Outcome = "tracked_restored"
	UntrackedRestored Outcome = "untracked_restored"
	UntrackedDeleted  Outcome = "untracked_deleted"
	SkippedExcluded   Outcome = "skipped_excluded"
	SkippedLaterWork  Outcome = "skipped_unrelated_dirt"
	Failed            Outcome = "failed"
)

// Action is what happens to a path, in more detail.
type Action string

// The actions.
const (
	Restore    Action = "restore"
	Recreate   Action = "recreate"
	Delete     Action = "delete"
	Merge      Action = "merge"
	Chmod      Action = "chmod"
	Restage    Action = "restage"
	AddToIndex Action = "stage"
	Keep       Action = "keep"
	Fail       Action = "fail"
	Mark       Action = "conflict" // left to the user, with conflict markers where it is text
)

// Result is one path of a receipt. A folder's ends in a slash.
type Result struct {
	Path    string  `json:"path"`
	Outcome Outcome `json:"outcome"`
	Action  Action  `json:"action"`
	Reason  string  `json:"reason,omitempty"`
	// Lost marks damage that no checkpoint can repair.
	Lost bool `json:"lost,omitempty"`
}

// HasChanges reports whether any path is written, or any ref is moved.
func (r *Receipt) HasChanges() bool {
	return len(r.Moves) > 0 || slices.ContainsFunc(r.Results, Result.IsChange)
}

// IsChange reports whether the path is written.
func (r Result) IsChange() bool {
	isLeftConflict := r.Action == Mark && r.Outcome == SkippedExcluded
	return r.Action != Keep && r.Action != Fail && !isLeftConflict
}

// Move is a change of HEAD or of a branch.
type Move struct {
	Ref  string `json:"ref"`
	From string `json:"from"`
	To   string `json:"to"`
}

// Receipt says what a rollback did, or would do.
type Receipt struct {
	SchemaVersion string    `json:"schema_version"`
	RollbackID    string    `json:"rollback_id"`
	Operation     Operation `json:"operation"`
	// Selection says in words what was chosen of the target, if not all.
	Selection string `json:"selection,omitempty"`
	// Of, if set, is shown to people in the place of Target.
	Of                        string         `json:"-"`
	Target                    string         `json:"target"`
	SessionID                 *string        `json:"session_id"`
	CheckpointID              string         `json:"checkpoint_id"`
	Mode                      Mode           `json:"mode"`
	Forced                    bool           `json:"forced"`
	Applied                   bool           `json:"applied"` // the plan was written and verified
	WrittenAt                 time.Time      `json:"written_at"`
	PreRollbackCheckpointID   *string        `json:"pre_rollback_checkpoint_id"`
	Results                   []Result       `json:"results"`
	Moves                     []Move         `json:"ref_moves"`
	Commits                   []git.LogEntry `json:"commits_taken_back"`
	Unsure                    []UnsureChange `json:"unsure"` // left in place
	Decision                  Decision       `json:"unsure_decision,omitempty"`
	Failures                  []Refusal      `json:"failures"`
	ForcedUnrelatedDirtyPaths []string       `json:"forced_unrelated_dirty_paths"`
	DirtyTreeCheck            string         `json:"dirty_tree_check"`
	OutOfScopeNotice          string         `json:"out_of_scope_notice"`
	ActiveSessionWarning      bool           `json:"active_session_warning,omitempty"`
	UnEndedSessionWarning     bool           `json:"un_ended_session_warning,omitempty"`
	Notes                     []string       `json:"notes,omitempty"`
}

// IsPartial reports whether an apply leaves unsure changes that nobody has decided, or damage that it cannot repair.
func (r *Receipt) IsPartial() bool {
	undecided := len(r.Unsure) > 0 && r.Decision == Undecided
	return undecided || slices.ContainsFunc(r.Results, func(result Result) bool {
		return result.Lost || result.Action == Mark
	})
}

// IsRefused reports whether an apply was refused before it changed anything.
func (r *Receipt) IsRefused() bool {
	return r.Mode == Apply && !r.Applied && r.PreRollbackCheckpointID == nil
}

// IsOnlyHeldUpByCommits reports whether the plan is refused, and would not be with KeepCommits.
func (r *Receipt) IsOnlyHeldUpByCommits() bool {
	isOther := func(failure Refusal) bool { return failure.Code != HeadMismatch }
	return len(r.Failures) > 0 && !slices.ContainsFunc(r.Failures, isOther)
}

func (j *job) newReceipt(plan *Plan) *Receipt {
	r := &Receipt{
		SchemaVersion: "1.0", RollbackID: cmp.Or(j.record.ID, workspace.NewID(workspace.RollbackPrefix)),
		Target:       j.record.Target,
		CheckpointID: j.target.Checkpoint.ID, Mode: DryRun, Forced: j.options.Force,
		WrittenAt: time.Now().UTC().Truncate(time.Second),
		Results:   results(plan), Moves: moves(plan.Refs), Commits: []git.LogEntry{}, Failures: []Refusal{},
		ForcedUnrelatedDirtyPaths: []string{}, DirtyTreeCheck: "performed", OutOfScopeNotice: OutOfScope,
		Notes: plan.Notes, Operation: j.record.operation(),
		Unsure: append([]UnsureChange{}, j.unsure...), Decision: j.options.Unsure,
	}
	for _, commit := range plan.Commits {
		r.Commits = append(r.Commits, git.LogEntry{ID: commit.ID, Subject: secrets.Mask(commit.Subject)})
	}
	for _, refusal := range plan.Refusals {
		r.addFailure(refusal)
	}
	switch {
	case j.options.Force:
		r.ForcedUnrelatedDirtyPaths = append(r.ForcedUnrelatedDirtyPaths, plan.Later...)
	case !j.options.Apply:
		for _, name := range plan.Later {
			r.Results = append(r.Results, Result{
				Path: name, Outcome: SkippedLaterWork, Action: Keep, Reason: "not the session's work",
			})
		}
	}
	if j.options.Apply {
		r.Mode = Apply
	}
	if s := j.target.Session; s != nil {
		r.SessionID, r.CheckpointID = &s.ID, s.CheckpointID
		r.ActiveSessionWarning, r.UnEndedSessionWarning = !s.Ended(), s.Interrupted
		if s.Interrupted {
			r.DirtyTreeCheck = "skipped_no_after_state"
		}
	}
	isSelection := j.options.Select != nil && r.Operation == RollingBack
	namesNothing := plan.Empty() && len(plan.Refusals)+len(plan.Left)+len(j.unsure) == 0
	if isSelection && namesNothing {
		r.Notes = append(r.Notes, noMatchNote)
	}
	r.Notes = append(r.Notes, reinstallAdvice(plan)...)
	if j.target.Checkpoint.Foreign {
		r.Notes = append(r.Notes,
			"This checkpoint comes from another machine or has lost its private part, "+
				"so it is without ignored files, files over 50 MB and the files of nested repositories.")
	}
	return r
}

func (r *Receipt) addFailure(failure Refusal) {
	failure.Paths = append([]string{}, failure.Paths...)
	for i, commit := range failure.Commits {
		failure.Commits[i].Subject = secrets.Mask(commit.Subject)
	}
	r.Failures = append(r.Failures, failure)
	r.Results = slices.DeleteFunc(r.Results, func(result Result) bool {
		_, failed := slices.BinarySearch(failure.Paths, result.Path)
		return failed
	})
	for _, name := range failure.Paths {
		r.Results = append(r.Results, Result{Path: name, Outcome: Failed, Action: Fail})
	}
}

// fail notes an apply that stopped halfway.
func (r *Receipt) fail(err error) {
	failure := Refusal{
		Code: Internal, Message: err.Error() +
			". The work is half done and nothing is lost: run the same command again to finish it",
	}
	if errors.Is(err, errUnverified) {
		failure.Code = Verification
	}
	if at, ok := errors.AsType[*pathFailure](err); ok {
		failure.Paths = []string{at.path}
	}
	r.Applied = false
	r.addFailure(failure)
}

// FailVerification notes that a command of verify.commands failed after the apply.
func (r *Receipt) FailVerification(w *workspace.Workspace, problem string) error {
	r.addFailure(Refusal{
		Code: Verification, Message: problem + ". The rollback was applied; `git viberevert undo` takes it back",
	})
	return r.save(w)
}

// save keeps the receipt in the folder of its session or checkpoint.
func (r *Receipt) save(w *workspace.Workspace) error {
	if r.Operation == Restoring || r.Operation == Staging {
		return nil // it would replace the receipt of a real rollback
	}
	name := "rollback-receipt.json"
	if r.Mode == DryRun {
		name = "rollback-dry-run-receipt.json"
	}
	if r.SessionID != nil {
		return workspace.WriteJSON(w.SharedPath("sessions", *r.SessionID, name), r)
	}
	return workspace.WriteJSON(w.SharedPath("checkpoints", path.Base(r.CheckpointID), name), r)
}
