package session

import (
	"time"

	"viberevert/git"
)

// MarkKind says what happened at a mark.
type MarkKind string

// The kinds of mark.
const (
	StartMark       MarkKind = "start"        // of run, start, shell or watch
	TurnMark        MarkKind = "turn"         // the user has sent a prompt
	StepMark        MarkKind = "step"         // a call that may write is about to run
	ApprovalMark    MarkKind = "approval"     // a call waits for the user's consent
	AfterMark       MarkKind = "after"        // a call is over
	ActivityMark    MarkKind = "activity"     // an event of the agent that writes nothing
	InterruptMark   MarkKind = "interrupt"    // the user, or an error, has cut the turn short
	SubagentEndMark MarkKind = "subagent-end" // a subagent has stopped
	PauseMark       MarkKind = "pause"        // the agent has stopped, and waits for a prompt
	ExitMark        MarkKind = "exit"         // an agent has left a session that goes on
	LookMark        MarkKind = "look"         // a checkpoint of another working tree, taken with a mark
	RollbackMark    MarkKind = "rollback"     // a rollback is about to change the tree
	RolledBackMark  MarkKind = "rolled-back"  // it is done, and the agent's commands may still run
	EndMark         MarkKind = "end"          // a resumed conversation has marks after it
)

// MarkKinds lists them all.
func MarkKinds() []MarkKind {
	return []MarkKind{
		StartMark, TurnMark, StepMark, ApprovalMark, AfterMark, ActivityMark, InterruptMark,
		SubagentEndMark, PauseMark, ExitMark, LookMark, RollbackMark, RolledBackMark, EndMark,
	}
}

// Outcome says how a call ended. One that went well has none.
type Outcome string

// The outcomes.
const (
	Failed Outcome = "failed"
	NotRun Outcome = "not-run"
)

// Mark is a moment in a session, with the checkpoint taken at it.
type Mark struct {
	Kind MarkKind  `json:"kind"`
	At   time.Time `json:"at"`
	// Scanned is the disk's clock, in nanoseconds, just before the tree was read. That clock lags behind At's.
	Scanned int64 `json:"scanned,omitempty"`
	// Order grows with each mark of any session in the repository, whatever the clock does.
	Order  int64  `json:"order,omitempty"`
	Commit git.ID `json:"commit"`
	// Link is the commit that keeps the checkpoints up to here reachable.
	Link git.ID `json:"link,omitzero"`
	// Thinned says that the mark's own checkpoint is gone, and Commit is that of the mark before.
	Thinned bool `json:"thinned,omitempty"`
	// LargeBytes counts what the steps so far have read of files over 50 MB.
	LargeBytes int64 `json:"large_bytes,omitempty"`
	// Turn and Step count those begun so far.
	Turn int `json:"turn,omitempty"`
	Step int `json:"step,omitempty"`
	// Worktree is set where the checkpoint is not of the tree in which the session began.
	Worktree *string `json:"worktree,omitempty"`

	Agent    string `json:"agent,omitempty"` // the key of the conversation
	Subagent string `json:"subagent,omitempty"`
	EventID  string `json:"event_id,omitempty"`
	CallID   string `json:"call_id,omitempty"`
	Tool     string `json:"tool,omitempty"`
	Command  string `json:"command,omitempty"`
	Prompt   string `json:"prompt,omitempty"`
	// Paths are the files that an edit writes. A step without any may write anything.
	Paths []string `json:"paths,omitempty"`
	CallFacts

	// Config is a digest of the config files, at the marks from which the agent rests.
	Config string `json:"config,omitempty"`
	// Beside, on the first mark of a session from a backup, lists the sessions that worked beside it.
	Beside []string `json:"beside,omitempty"`
	// Elsewhere lists the branches that other working trees had checked out.
	Elsewhere []string `json:"elsewhere,omitempty"`
	// FirstSeen, in an outside store, lists the files that no checkpoint before this one looked at.
	FirstSeen []string `json:"first_seen,omitempty"`
	// RemovedBy, on a look at a working tree that is gone, is the step that removed it.
	RemovedBy int `json:"removed_by,omitempty"`
	// Removed describes that tree. A later one may take its name.
	Removed TreeFacts `json:"removed,omitzero"`
	// Earlier, after a call that waited for consent, lists what was last changed before the tool ran.
	Earlier []string `json:"earlier,omitempty"`
}

// CallFacts is what a mark knows about calls. It has no text of the user's, so a backup may carry it.
type CallFacts struct {
	// Of is the step that the mark is about: the one that waits for consent, is over, or touches the tree
	// of a LookMark. For an ActivityMark, it is the step whose background command has ended.
	Of         int     `json:"of,omitempty"`
	Asked      bool    `json:"asked,omitempty"`      // the gate has left the call to the user's consent
	Background bool    `json:"background,omitempty"` // the command goes on after its call
	Outcome    Outcome `json:"outcome,omitempty"`
	// Task is the agent's name for a background command, if it reports the end by that and not by the call's id.
	Task string `json:"task,omitempty"`
	// Detached says that a background command is no task of the agent's, so that nobody reports its end.
	Detached bool `json:"detached,omitempty"`
	// NoReport says that the call reports no end, and is over at its agent's next event.
	NoReport bool `json:"no_report,omitempty"`
	// OnlyNamed, after an edit, says that nothing but its files has changed since the mark before.
	OnlyNamed bool `json:"only_named,omitempty"`
	// Running counts the background commands at a stop, if the agent tells.
	Running *int `json:"running,omitempty"`
	// SilentCallsRun says that a shell call which has reported no end by this stop is still running.
	SilentCallsRun bool `json:"silent_calls_run,omitempty"`
}

// AsEnd is the mark that ends a timeline at this one, where no further checkpoint can be taken.
func (m Mark) AsEnd() Mark {
	return Mark{
		Kind: EndMark, At: m.At, Scanned: m.Scanned, Order: m.Order, Commit: m.Commit, Link: m.Link,
		Turn: m.Turn, Step: m.Step, Worktree: m.Worktree,
	}
}

// diskTime is the mark's time by the disk's clock, where that is known. It compares with the times of files.
func (m Mark) diskTime() time.Time {
	if m.Scanned == 0 {
		return m.At
	}
	return time.Unix(0, m.Scanned)
}

// isEdit tells a call that names its files from one that may write anything.
func (m Mark) isEdit() bool { return len(m.Paths) > 0 }

// sameActor reports whether two marks come from the same agent, or the same subagent of it.
func (m Mark) sameActor(other Mark) bool {
	return m.Agent == other.Agent && m.Subagent == other.Subagent
}

// EndsTurn reports whether the agent waits for the user from this mark on.
func (m Mark) EndsTurn() bool {
	switch m.Kind {
	case PauseMark, InterruptMark, ExitMark, EndMark:
		return true
	}
	return false
}

// IsAtRest reports whether the agent waits for the user, with nothing of its own running.
func (m Mark) IsAtRest() bool { return m.Config != "" }
