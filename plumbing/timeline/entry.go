package timeline

import (
	"cmp"
	"slices"
	"time"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/rules/secrets"
)

// Kind says what an entry is about.
type Kind string

// The kinds.
const (
	TurnEntry       Kind = "turn"
	StepEntry       Kind = "step" // step 0 has what run or start recorded without hooks
	UserEntry       Kind = "user" // changes that no agent made
	CommitEntry     Kind = "commit"
	HeadEntry       Kind = "head" // any other move of HEAD
	BlockedEntry    Kind = "blocked"
	RollbackEntry   Kind = "rollback"
	UndoEntry       Kind = "undo"
	RestoreEntry    Kind = "restore"
	StageEntry      Kind = "stage"
	CheckpointEntry Kind = "checkpoint"
)

// applyKinds are those of the commands that take an emergency checkpoint.
var applyKinds = []Kind{RollbackEntry, UndoEntry, RestoreEntry, StageEntry}

// IsApply reports whether the entry is of a command that `undo` reverses.
func (k Kind) IsApply() bool { return slices.Contains(applyKinds, k) }

// Entry is one row of a log.
type Entry struct {
	Kind Kind `json:"kind"`
	// At is when it happened. For the user's changes it is when they were first recorded.
	At        time.Time `json:"at"`
	SessionID string    `json:"session_id,omitempty"`
	Agent     string    `json:"agent,omitempty"` // its name, or else what opened the session
	Turn      int       `json:"turn"`
	Step      int       `json:"step"`
	// Target names the step or turn. For other entries it names the state after them, if that is recorded.
	Target string `json:"target,omitempty"`
	// Before names the state before the user's changes, or before a rollback.
	Before   string  `json:"before,omitempty"`
	Worktree *string `json:"worktree,omitempty"` // set for a linked one, or if the session began in another
	Prompt   string  `json:"prompt,omitempty"`   // of the turn, or else the session's task

	Tool    string   `json:"tool,omitempty"`
	Command string   `json:"command,omitempty"`
	Paths   []string `json:"paths,omitempty"` // what an edit tool said it would write, or what a rollback wrote
	Commit  git.ID   `json:"commit,omitzero"`
	Branch  string   `json:"branch,omitempty"`
	Rule    string   `json:"rule,omitempty"`
	BlockID string   `json:"block_id,omitempty"`
	// Text is a commit's subject, a rule's message, a checkpoint's name or a rollback's target.
	Text string `json:"text,omitempty"`
	// Steps are those that a rollback took back whole, or that an undo brought back.
	Steps     []int `json:"steps,omitempty"`
	TakenBack bool  `json:"taken_back"`
	// Thinned says that a checkpoint beside the step is gone, so its changes are mixed with its neighbours'.
	Thinned bool `json:"thinned,omitempty"`
	// Asked says that the gate left the step to the user's consent, so it may never have run.
	Asked bool `json:"asked,omitempty"`
	// Damage says why the entry's changes cannot be read.
	Damage string `json:"damage,omitempty"`
	*Work         // set by Measure

	// Of is the session, if the entry belongs to one.
	Of        *session.Recording `json:"-"`
	shares    []session.Share
	elsewhere []placeChanges // a step's changes outside this working tree
}

// HasChanges reports whether the entry is of a kind that changes files.
func (e *Entry) HasChanges() bool { return e.Kind == StepEntry || len(e.shares) > 0 }

// IsInPlace reports whether the entry changed something that no rollback has removed.
func (e *Entry) IsInPlace() bool { return !e.isEmpty() && !e.TakenBack }

// Sum joins steps of one session, oldest first, into one that can be measured.
func Sum(steps []*Entry) *Entry {
	sum := &Entry{Kind: StepEntry}
	for _, step := range steps {
		sum.Of, sum.Damage = step.Of, cmp.Or(sum.Damage, step.Damage)
		for _, share := range step.shares {
			sum.add(share)
		}
		for _, part := range step.elsewhere {
			sum.addElsewhere(part, step.TakenBack)
		}
	}
	return sum
}

// UnsureChanges lists what may be the step's work, or somebody else's.
func (h *History) UnsureChanges(e *Entry) []snapshot.Change {
	_, unsure := session.SplitUnsure(e.spans())
	return session.NetChanges(h.Objects(), unsure)
}

func (e *Entry) spans() (spans []session.Span) {
	for _, share := range e.shares {
		spans = append(spans, session.Span{Verdict: share.Verdict, Files: share.Files})
	}
	return spans
}

func (e *Entry) add(share session.Share) {
	e.noteTakenBack(share.TakenBack)
	e.shares = append(e.shares, share)
}

func (e *Entry) addElsewhere(part placeChanges, isTakenBack bool) {
	e.noteTakenBack(isTakenBack)
	e.elsewhere = append(e.elsewhere, part)
}

// noteTakenBack is called before changes are added. An entry counts as taken back only if all of them are.
func (e *Entry) noteTakenBack(isTakenBack bool) {
	allWere := e.TakenBack || e.isEmpty()
	e.TakenBack = allWere && isTakenBack
}

func (e *Entry) isEmpty() bool { return len(e.shares)+len(e.elsewhere) == 0 }

// entryAt begins an entry of a session at one of its marks.
func entryAt(kind Kind, r *session.Recording, mark session.Mark) *Entry {
	e := &Entry{
		Kind: kind, At: mark.At.Truncate(time.Second), Of: r, SessionID: r.ID, Turn: mark.Turn,
		Agent: cmp.Or(r.AgentCommand, string(r.Kind)), Worktree: mark.Worktree, Prompt: promptOf(r, mark.Turn),
	}
	if e.Worktree == nil && r.Worktree != "" {
		e.Worktree = &r.Worktree
	}
	return e
}

func promptOf(r *session.Recording, turn int) string {
	place, found := slices.BinarySearchFunc(r.Timeline, turn, func(m session.Mark, turn int) int {
		return cmp.Compare(m.Turn, turn)
	})
	switch {
	case found && r.Timeline[place].Prompt != "":
		return r.Timeline[place].Prompt
	case r.Kind == session.Agent: // its task is the prompt of another turn
		return ""
	}
	return r.Task
}

// stepPlace finds the mark at which a step begins. For changes outside any step it finds the turn's first mark.
func stepPlace(r *session.Recording, turn, step int) (place int, isStep bool) {
	place, _ = slices.BinarySearchFunc(r.Timeline, [2]int{turn, step}, func(m session.Mark, wanted [2]int) int {
		return cmp.Or(cmp.Compare(m.Turn, wanted[0]), cmp.Compare(m.Step, wanted[1]))
	})
	place = min(place, len(r.Timeline)-1)
	return place, r.Timeline[place].Kind == session.StepMark
}

// stepEntry is a step, still without its changes.
func stepEntry(r *session.Recording, turn, step int) *Entry {
	place, isStep := stepPlace(r, turn, step)
	mark := r.Timeline[place]
	e := entryAt(StepEntry, r, mark)
	e.Tool, e.Command, e.Paths = mark.Tool, mark.Command, maskedPaths(mark.Paths)
	if isStep {
		endIsGone := place+1 < len(r.Timeline) && r.Timeline[place+1].Thinned
		e.Step, e.Thinned = mark.Step, mark.Thinned || endIsGone
		e.Asked = mark.Asked
	}
	if r.Kind == session.Watch {
		e.Tool, e.At = string(r.Kind), burstEnd(r, place, isStep).Truncate(time.Second)
	}
	e.Target = target.Target{Session: r.Session, Turn: e.Turn, Step: e.Step}.String()
	return e
}

// burstEnd is when a step of a watch was recorded. Its own mark has the time of the state before it.
func burstEnd(r *session.Recording, place int, isStep bool) time.Time {
	switch {
	case isStep && place+1 < len(r.Timeline):
		return r.Timeline[place+1].At
	case r.Ended():
		return r.EndedAt
	}
	return time.Now().UTC()
}

// EntryOf is the entry for one share of a passage.
func EntryOf(passage *session.Passage, share session.Share) (e *Entry) {
	switch {
	case share.By != nil:
		e = stepEntry(share.By, share.Turn, share.Step)
	case share.Rollback != nil:
		e = rollbackEntry(share.Rollback)
	default:
		e = passageEntry(UserEntry, passage)
	}
	e.add(share)
	return e
}

func passageEntry(kind Kind, passage *session.Passage) *Entry {
	e := &Entry{Kind: kind, At: endOf(passage).Truncate(time.Second), Worktree: linkedTree(passage.Tree)}
	e.Before, e.Target = target.NameOf(passage.From), target.NameOf(passage.To)
	return e
}

func endOf(passage *session.Passage) time.Time {
	if passage.To.IsNow() {
		return time.Now().UTC()
	}
	return passage.To.At
}

func linkedTree(tree string) *string {
	if tree == "" {
		return nil
	}
	return &tree
}

func rollbackEntry(rollback *session.Rollback) *Entry {
	e := &Entry{
		Kind: RollbackEntry, At: rollback.At.Truncate(time.Second), SessionID: rollback.SessionID,
		Text: rollback.Target, Before: rollback.CheckpointID, Steps: rollback.Steps,
		Worktree: linkedTree(rollback.Worktree),
	}
	if rollback.IsUndo {
		e.Kind = UndoEntry
	} else if rollback.Operation != "" {
		e.Kind = Kind(rollback.Operation)
	}
	for path := range rollback.Files {
		e.Paths = append(e.Paths, secrets.Mask(path))
	}
	slices.Sort(e.Paths)
	return e
}

// maskedPaths hides a key that has become part of a file's name.
func maskedPaths(paths []string) (safe []string) {
	for _, path := range paths {
		safe = append(safe, secrets.Mask(path))
	}
	return safe
}
