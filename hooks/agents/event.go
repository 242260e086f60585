package agents

import "slices"

// Event is one of the gate's events: the argument of a hook's command.
type Event string

// The events.
const (
	PreBash      Event = "pre-bash"
	PreEdit      Event = "pre-edit"
	PreTool      Event = "pre-tool"
	PreRead      Event = "pre-read"
	Approval     Event = "approval"
	PostEdit     Event = "post-edit"
	PostTool     Event = "post-tool"
	ToolFailed   Event = "tool-failed"
	ToolRefused  Event = "tool-refused"
	BatchEnd     Event = "batch-end"
	SessionStart Event = "session-start"
	TurnStart    Event = "turn-start"
	Interrupt    Event = "interrupt"
	SubagentStop Event = "subagent-stop"
	Stop         Event = "stop"
	SessionEnd   Event = "session-end"
)

// Events lists them all.
func Events() []Event {
	return []Event{
		PreBash, PreEdit, PreTool, PreRead, Approval, PostEdit, PostTool, ToolFailed, ToolRefused,
		BatchEnd, SessionStart, TurnStart, Interrupt, SubagentStop, Stop, SessionEnd,
	}
}

// Known reports whether the gate accepts the event.
func (e Event) Known() bool { return slices.Contains(Events(), e) }

// Guards reports whether the event comes before an action, and so can stop it.
func (e Event) Guards() bool { return e == PreBash || e == PreEdit || e == PreTool }

// EndsCall reports whether the event comes after a tool call.
func (e Event) EndsCall() bool {
	return e == PostEdit || e == PostTool || e == ToolFailed || e == ToolRefused
}
