package restore

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
)

// Plan is what an apply does, and a preview shows. Its delta starts at the present state.
type Plan struct {
	Delta
	operation Operation
	Commits   []git.LogEntry     // that are taken back
	Merged    map[string]bool    // files that keep later work
	Overruled map[string]bool    // files whose later work an undo replaces
	Marked    map[string]bool    // files that get conflict markers
	Excerpts  map[string]Excerpt // of the conflicts that are refused
	Left      []Left
	// Later are the paths that changed outside the session: kept, or taken back too if forced.
	Later    []string
	Refusals []Refusal
	Notes    []string

	// toStore are paths that the plan would overwrite, and whose content the scan has not stored.
	toStore []string
	// spelledOnDisk maps a path in the plan to its spelling on disk, where the two differ.
	spelledOnDisk map[string]string
	// postponed says that some work is left for a later rollback, so the steps do not count as taken back.
	postponed bool
}

// Left is a path that stays different from the target.
type Left struct {
	Path   string
	Reason string
	// Lost marks damage that no checkpoint can repair. Any other path is left alone on purpose.
	Lost bool
	// Conflicts marks a conflict that is left to the user.
	Conflicts bool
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
	// Excerpts and Commits show a reader what is in the way.
	Excerpts map[string]Excerpt `json:"-"`
	Commits  []git.LogEntry     `json:"-"`
	// partial says that --force may apply the rest of the plan without these paths.
	partial bool
}

// request is what to plan.
type request struct {
	operation Operation
	deltas    []Delta // in the order in which they are merged
	// rewound has the files of the steps that an earlier rollback has taken back.
	rewound []Delta
	refs    *RefDelta
	// goal is the state that the deltas lead to. Its ignore rules decide what is never deleted.
	goal snapshot.State
	// replay is set for an undo and for a resumed apply. Their deltas are edits that were planned
	// before, so they win every conflict, and also delete ignored files.
	replay bool
	// recordedAt is when the goal was recorded, and workedUntil when the session stopped working, where known.
	recordedAt, workedUntil time.Time
	// startedAt is when the command began.
	startedAt time.Time
	Options
}

// planner makes one plan. It reads stored states, and changes nothing.
type planner struct {
	request
	objects  snapshot.Objects
	now      snapshot.State
	settings git.Settings
	repo     gitFacts
	disk     diskFacts

	current *presentView
	wanted  *snapshot.View // of the goal
	// names gives each path the one spelling under which the plan knows it.
	names *speller
	// selected has the paths that Select accepts, and aboveSelected their folders.
	selected, aboveSelected map[string]bool

	// histories has the paths of the working tree that are yet to be decided.
	histories map[string]history
	edits     map[string]*snapshot.Change
	conflicts map[string]bool
	// seenStores has the folders and database files that were decided as stores.
	seenStores map[string]bool
	// blocked has the paths whose place is taken by something that no checkpoint can store.
	blocked []string
	// storeNext has the blocked paths that a second scan may be able to store.
	storeNext map[string]bool
	// lostFiles has the paths that were not stored and are now gone or changed, with what the target knows of them.
	lostFiles tree
	plan      *Plan
}

// present is the state that a plan starts from, with the ways to ask about it.
type present struct {
	objects  snapshot.Objects
	state    snapshot.State
	settings git.Settings
	repo     gitFacts
	disk     diskFacts
}

func makePlan(now present, r request) (*Plan, error) {
	current, wanted := newPresentView(now.disk, now.objects.View(now.state.Files)), now.objects.View(r.goal.Files)
	p := &planner{
		request: r, objects: now.objects, now: now.state, settings: now.settings, repo: now.repo, disk: now.disk,
		current: current, wanted: wanted, names: newSpeller(now.disk, wanted, current),

		selected:      map[string]bool{},
		aboveSelected: map[string]bool{},
		edits:         map[string]*snapshot.Change{},
		conflicts:     map[string]bool{},
		seenStores:    map[string]bool{},
		storeNext:     map[string]bool{},
		lostFiles:     tree{},
		plan: &Plan{
			operation: r.operation,
			Merged:    map[string]bool{}, Overruled: map[string]bool{}, Marked: map[string]bool{},
			Excerpts: map[string]Excerpt{},
		},
	}
	err := inOrder(p.planRefs, p.planFiles, p.keepChosenHunks, p.fitFolders, p.planIndex, p.planGitFiles)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(p.edits)) {
		p.plan.Files = append(p.plan.Files, *p.edits[name])
	}
	p.plan.spelledOnDisk = p.current.respelledPaths()
	for _, name := range p.blocked {
		if p.storeNext[name] {
			p.plan.toStore = append(p.plan.toStore, cmp.Or(p.plan.spelledOnDisk[name], name))
		}
	}
	slices.SortFunc(p.plan.Left, func(a, b Left) int { return strings.Compare(a.Path, b.Path) })
	// A preview skips the filters, which may be slow or use the network.
	if p.goal.Foreign && p.Apply {
		if err := p.smudge(); err != nil {
			return nil, err
		}
	}
	p.refuseConflicts()
	return p.plan, nil
}

func (p *planner) refuseConflicts() {
	if len(p.conflicts) > 0 {
		message := conflictMessage
		if p.operation == Staging {
			message = stageConflictMessage
		}
		paths := slices.Collect(maps.Keys(p.conflicts))
		p.refuse(Refusal{Code: Conflict, Paths: paths, Message: message, Excerpts: p.plan.Excerpts})
	}
	if len(p.blocked) > 0 {
		p.refuse(Refusal{Code: Conflict, Paths: p.blocked, partial: true, Message: blockedMessage})
	}
}

const (
	conflictMessage = "later work conflicts with the rollback in these files. --merge leaves conflict markers, " +
		"--except leaves a file out, and --force restores the exact starting state"
	stageConflictMessage = "the changes of these files build on others that are not staged. " +
		"Stage those first, or give --force to stage each file as it was afterwards"
	blockedMessage = "something that no checkpoint can hold is in the way of these paths; " +
		"make it readable or move it away, and run this again"
)

// inOrder runs steps up to the first that fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// edit plans a change of the working tree, unless it would change nothing.
func (p *planner) edit(name string, from, to snapshot.Node) {
	if !from.SameOnDisk(to) {
		p.edits[name] = &snapshot.Change{Path: name, From: from, To: to}
	}
}

// storeFirst asks for another scan, which is to store a path. If that fails too, the path is blocked.
func (p *planner) storeFirst(name string) {
	p.blocked, p.storeNext[name] = append(p.blocked, name), true
}

func (p *planner) note(format string, args ...any) {
	p.plan.Notes = append(p.plan.Notes, fmt.Sprintf(format, args...))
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
