package session

import (
	"cmp"
	"reflect"
	"slices"
)

// isRepeat reports whether an event has been recorded already, as when an agent runs two copies of a hook.
func isRepeat(recent []Mark, mark Mark) bool {
	if mark.Kind == StepMark {
		return slices.ContainsFunc(callsOf(recent), func(c *call) bool {
			sameID := mark.CallID != "" && mark.CallID == c.CallID
			sameEvent := mark.EventID != "" && mark.EventID == c.EventID
			isRepeated := sameID || sameEvent
			isSameCall := c.sameActor(mark) && c.sameInput(mark)
			return isRepeated && c.isSilent() && isSameCall
		})
	}
	if mark.Kind == AfterMark {
		return mark.EventID != "" && slices.ContainsFunc(sinceLastStep(recent), func(earlier Mark) bool {
			return earlier.Kind == AfterMark && earlier.EventID == mark.EventID && earlier.sameActor(mark)
		})
	}
	last := recent[len(recent)-1]
	if last.Kind != mark.Kind || !last.sameActor(mark) {
		return false
	}
	switch mark.Kind {
	case TurnMark:
		return last.Prompt == mark.Prompt && last.EventID == mark.EventID
	case PauseMark, InterruptMark, SubagentEndMark, ExitMark:
		return reflect.DeepEqual(last.CallFacts, mark.CallFacts)
	}
	return false
}

func sinceLastStep(marks []Mark) []Mark {
	for i, mark := range slices.Backward(marks) {
		if mark.Kind == StepMark {
			return marks[i:]
		}
	}
	return marks
}

// isSilent reports whether nothing has ended the call yet.
func (c *call) isSilent() bool { return c.after == nil && c.cut == nil }

func (m Mark) sameInput(other Mark) bool {
	return m.Command == other.Command && slices.Equal(m.Paths, other.Paths)
}

// pairWithStep ties a mark to the step that it reports on. It also returns the marks that it had to read
// for that. A report on an unknown call becomes a plain ActivityMark.
func (s *Session) pairWithStep(recent []Mark, mark Mark) (Mark, []Mark, error) {
	reportsOnCall := mark.Kind == AfterMark || mark.Kind == ApprovalMark
	namesCall := mark.CallID != "" || mark.Of != 0
	endsBackground := mark.Kind == ActivityMark && namesCall
	if !reportsOnCall && !endsBackground {
		return mark, recent, nil
	}
	marks := recent
	found := findCall(callsOf(marks), mark)
	if found == nil && marks[0].Order > s.FirstOrder {
		var err error
		if marks, err = s.Marks(); err != nil {
			return mark, nil, err
		}
		found = findCall(callsOf(marks), mark)
	}
	if found == nil {
		return Mark{
			Kind: ActivityMark, Agent: mark.Agent, Subagent: mark.Subagent, Turn: mark.Turn, Step: mark.Step,
		}, recent, nil
	}
	mark.Of = found.Step
	mark.CallID, mark.Tool, mark.Command, mark.Paths = "", "", "", nil // the step's own mark has these
	if mark.Kind == AfterMark {
		mark.Paths, mark.Asked = found.Paths, found.waited
	}
	return mark, marks, nil
}

// findCall finds the call that a report is about: by the call's id, else by its input, else among the silent calls.
func findCall(calls []*call, report Mark) *call {
	calls = filterInPlace(calls, func(c *call) bool { return c.Agent == report.Agent })
	if report.Of != 0 { // the host has paired it
		calls = filterInPlace(calls, func(c *call) bool { return c.Step == report.Of })
		return cmp.Or(calls...)
	}
	if report.CallID != "" {
		for _, c := range slices.Backward(calls) {
			namesItsTask := c.after != nil && c.after.Task == report.CallID
			if c.CallID == report.CallID || namesItsTask {
				return c
			}
		}
		return nil
	}
	calls = filterInPlace(calls, func(c *call) bool { return c.Subagent == report.Subagent && c.cut == nil })
	alike := filterInPlace(slices.Clone(calls), func(c *call) bool { return c.sameInput(report) })
	// Calls that look alike end in the order in which they began.
	if i := slices.IndexFunc(alike, (*call).isSilent); i >= 0 {
		return alike[i]
	}
	// Two such calls may have been recorded as one, which then lasts until the last report.
	if last := len(alike) - 1; last >= 0 && report.Kind == AfterMark && alike[last].nextEvent == nil {
		return alike[last]
	}
	// An agent may change a call's input after the hook, and may not say what it asks consent for.
	for _, c := range slices.Backward(calls) {
		namesNoTool := report.Kind == ApprovalMark && report.Tool == ""
		fitsTool := namesNoTool || c.Tool == report.Tool
		if c.isSilent() && fitsTool {
			return c
		}
	}
	return nil
}
