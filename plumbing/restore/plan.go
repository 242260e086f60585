package restore

import (
	"slices"
	"strings"
	"time"

	"viberevert/git"
	"viberevert/plumbing/scan"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// Plan is what an apply does, and a preview shows. Its delta starts at the present state.
type Plan struct {
	Delta
	Commits []git.LogEntry // that are taken back
	// Merged are the files that keep later work. Overruled are those in which an undo replaces it.
	Merged, Overruled map[string]bool
	Left              []Left
	// Later are the paths that changed outside the session: kept, or taken back too if forced.
	Later    []string
	Refusals []Refusal
	Notes    []string

	// toHold are paths that the plan needs to write, but that the present state does not hold.
	toHold []string
	// postponed says that a later rollback of the same steps may have more to do.
	postponed bool
}

// Left is a path that stays different from the target.
type Left struct {
	Path   string
	Reason string
	// Lost marks damage that no checkpoint can repair. Any other path is left alone on purpose.
	Lost bool
}

// ErrorCode classifies a refusal or failure for programs.
type ErrorCode string

// The codes.
const (
	HeadMismatch  ErrorCode = "head_mismatch"
	Conflict      ErrorCode = "extraction_conflict"
	Verification  ErrorCode = "verification"
	SessionActive ErrorCode = "session_active"
	Internal      ErrorCode = "internal"
)

// Refusal is why a plan cannot be applied, or was not applied whole.
type Refusal struct {
	Code    ErrorCode `json:"error_code"`
	Message string    `json:"message"`
	Paths   []string  `json:"affected_paths"`
	// partial says that --force may apply the rest of the plan without these paths.
	partial bool
}

// request is what to plan.
type request struct {
	deltas []Delta // in the order in which they are laid on
	refs   *RefDelta
	// goal is the state that the deltas lead to. Its ignore rules decide what is never deleted.
	goal snapshot.State
	// replay is set for an undo and for a resumed apply: the deltas are exact
	// edits, so nothing is spared and they win every conflict.
	replay bool
	// recordedAt is when the goal was recorded, and workedUntil when the session stopped working, where known.
	recordedAt, workedUntil time.Time
	Options
}

type planner struct {
	request
	workspace *workspace.Workspace
	objects   snapshot.Objects
	now       snapshot.State
	settings  git.Settings
	unheld    []scan.Skipped
	current   *snapshot.View
	wanted    *snapshot.View
	edits     map[string]*snapshot.Change
	conflicts []string
	blocked   []string
	plan      *Plan
}

func makePlan(w *workspace.Workspace, capture *workspace.Capture, r request) (*Plan, error) {
	p := &planner{
		request: r, workspace: w, objects: capture.Objects, now: capture.State, settings: capture.Settings, unheld: capture.Skipped,
		current: capture.Objects.View(capture.State.Files), wanted: capture.Objects.View(r.goal.Files),
		edits: map[string]*snapshot.Change{}, plan: &Plan{Merged: map[string]bool{}, Overruled: map[string]bool{}},
	}
	for _, step := range []func() error{p.planRefs, p.planFiles, p.keepChosenHunks, p.fitFolders, p.planIndex, p.planGitFiles} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	for _, edit := range p.edits {
		p.plan.Files = append(p.plan.Files, *edit)
	}
	slices.SortFunc(p.plan.Files, func(a, b snapshot.Change) int { return strings.Compare(a.Path, b.Path) })
	slices.SortFunc(p.plan.Left, func(a, b Left) int { return strings.Compare(a.Path, b.Path) })
	// Not for a preview: a filter may be slow, or fetch.
	if p.goal.Foreign && p.Apply {
		if err := p.smudge(); err != nil {
			return nil, err
		}
	}
	if len(p.conflicts) > 0 {
		p.refuse(Refusal{Code: Conflict, Paths: p.conflicts, Message: "later work conflicts with the rollback in these files; " +
			"--force restores the exact starting state, and `git viberevert undo` brings the later work back"})
	}
	if len(p.blocked) > 0 {
		p.refuse(Refusal{Code: Conflict, Paths: p.blocked, partial: true, Message: "something that no checkpoint can hold is in the way of these paths; " +
			"make it readable or move it away, and run this again"})
	}
	return p.plan, nil
}

func (p *planner) refuse(refusal Refusal) {
	slices.Sort(refusal.Paths)
	refusal.Paths = slices.Compact(refusal.Paths)
	p.plan.Refusals = append(p.plan.Refusals, refusal)
}

// lose names damage that no checkpoint can repair.
func (p *planner) lose(path, reason string) {
	p.plan.Left = append(p.plan.Left, Left{Path: path, Reason: reason, Lost: true})
}

// leave names a path that is left alone on purpose.
func (p *planner) leave(path, reason string) {
	p.plan.Left = append(p.plan.Left, Left{Path: path, Reason: reason})
}
