package recorder

import (
	"time"

	"viberevert/hooks/notice"
	"viberevert/plumbing/places"
	"viberevert/plumbing/session"
)

// markKinds says which mark each notice makes.
var markKinds = map[notice.Kind]session.MarkKind{
	notice.TurnStart: session.TurnMark, notice.BeforeCall: session.StepMark, notice.Approval: session.ApprovalMark,
	notice.AfterCall: session.AfterMark, notice.Activity: session.ActivityMark, notice.Interrupt: session.InterruptMark,
	notice.SubagentEnd: session.SubagentEndMark, notice.TurnEnd: session.PauseMark, notice.SessionEnd: session.ExitMark,
}

// eventOf turns a notice into an event to record. arrived is when the notice came in.
func eventOf(n notice.Notice, arrived time.Time) places.Event {
	event := session.Event{AgentName: n.Agent, Anonymous: n.AgentSession == "", Placeholders: n.Placeholders}
	event.Mark = session.Mark{
		Kind: markKinds[n.Kind], Agent: notice.SessionKey(n.Agent, n.AgentSession), Subagent: n.Subagent,
		EventID: n.EventID, CallID: n.CallID, Tool: n.Tool, Command: n.Command, Prompt: n.Prompt, Paths: n.Paths,
		CallFacts: session.CallFacts{
			Asked: n.Asked, Background: n.Background, Task: n.Task, Detached: n.Detached, NoReport: n.NoReport,
			Outcome: session.Outcome(n.Outcome), Running: n.RunningCommands, SilentCallsRun: n.SilentCallsRun,
		},
	}
	if n.RanMillis != nil {
		event.RanSince = arrived.Add(-time.Duration(*n.RanMillis) * time.Millisecond)
	}
	return places.Event{Event: event, Dir: n.Dir, NoRepository: n.NoRepository, Trees: n.Trees, Outside: n.Outside}
}
