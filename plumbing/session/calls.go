package session

// call is a step of an agent, with the later marks that bear on it. A mark is nil if none came.
type call struct {
	Mark
	waited bool  // for the user's consent
	after  *Mark // the agent's report of its end
	// cut is the first mark before that report which ends the turn, or the subagent.
	cut *Mark
	// parentStop, for a subagent's call, is the first stop of its parent.
	parentStop *Mark
	// overtaken is the end of a later call of the same sort, while this one was silent.
	overtaken *Mark
	// successor is the start of its agent's next command.
	successor *Mark
	// rolledBack is the first rollback while it was silent.
	rolledBack *Mark
	// nextEvent is what its agent did next, after the report.
	nextEvent *Mark
}

// callsOf gathers the calls of a timeline in one pass. The timeline may lack its beginning.
func callsOf(marks []Mark) []*call {
	var all, silent, justEnded []*call
	var lastAsked *call
	byStep, lastCommand := map[int]*call{}, map[[2]string]*call{}
	for i := range marks {
		mark := &marks[i]
		justEnded = keep(justEnded, func(c *call) bool { return !c.takeNextEvent(mark) })
		silent = keep(silent, func(c *call) bool { return !c.takeImpliedEnd(mark) })
		if lastAsked != nil && lastAsked.isDeclinedBy(mark) {
			lastAsked.after = mark
			silent = keep(silent, func(c *call) bool { return c != lastAsked })
		}
		subject := byStep[mark.Of]
		switch {
		case mark.Kind == StepMark && mark.Agent != "":
			c := &call{Mark: *mark, waited: mark.Asked}
			if actor := [2]string{c.Agent, c.Subagent}; !c.isEdit() {
				if earlier := lastCommand[actor]; earlier != nil {
					earlier.successor = mark
				}
				lastCommand[actor] = c
			}
			all, silent, byStep[mark.Step] = append(all, c), append(silent, c), c
		case mark.Kind == ApprovalMark && subject != nil:
			subject.waited, lastAsked = true, subject
		case mark.Kind == AfterMark && subject != nil:
			subject.after, subject.nextEvent = mark, nil
			justEnded = append(justEnded, subject)
			silent = keep(silent, func(c *call) bool { return !c.takeEndOf(subject) })
		case mark.Kind != ActivityMark && mark.Kind != LookMark:
			silent = keep(silent, func(c *call) bool { return !c.takeCut(mark) })
		}
	}
	return all
}

func keep[T any](items []T, stays func(T) bool) []T {
	kept := items[:0]
	for _, item := range items {
		if stays(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// takeImpliedEnd ends a call that reports no end at its agent's next event, and reports whether the mark is that.
func (c *call) takeImpliedEnd(mark *Mark) bool {
	if c.NoReport && c.sameActor(*mark) && mark.Kind != ApprovalMark {
		c.after = &Mark{Order: mark.Order}
	}
	return c.after != nil
}

func (c *call) isDeclinedBy(mark *Mark) bool {
	saysNo := mark.Kind == InterruptMark && mark.Outcome == NotRun
	return saysNo && mark.Agent == c.Agent && c.isSilent()
}

// takeEndOf notes that a call has ended, and reports whether it is this one.
func (c *call) takeEndOf(ended *call) bool {
	sameSort := c.sameActor(ended.Mark) && c.isEdit() == ended.isEdit()
	if sameSort && ended.Step > c.Step && c.overtaken == nil {
		c.overtaken = ended.after
	}
	return c == ended
}

// takeCut notes a mark that came while the call was silent, and reports whether it ends the call.
func (c *call) takeCut(mark *Mark) bool {
	switch {
	case c.isEndedBy(mark):
		c.cut = mark
	case mark.Kind == PauseMark && mark.Agent == c.Agent && c.parentStop == nil:
		c.parentStop = mark
	case mark.Kind == RollbackMark && c.rolledBack == nil:
		c.rolledBack = mark
	}
	return c.cut != nil
}

func (c *call) isEndedBy(mark *Mark) bool {
	switch mark.Kind {
	case EndMark:
		return true
	case PauseMark:
		// In format 1, a pause without an agent stands for a rollback.
		return mark.Agent == "" || c.sameActor(*mark)
	case InterruptMark, ExitMark:
		return mark.Agent == c.Agent
	case SubagentEndMark, TurnMark:
		return c.sameActor(*mark)
	}
	return false
}

// takeNextEvent notes the first thing that the agent does after the call, and reports whether the mark is that.
func (c *call) takeNextEvent(mark *Mark) bool {
	endsAll := mark.EndsTurn() && mark.Agent == c.Agent
	if c.sameActor(*mark) || endsAll || mark.Kind == EndMark || mark.Kind == RollbackMark {
		c.nextEvent = mark
	}
	return c.nextEvent != nil
}

// isHeard reports whether a mark proves that the agent was at work right up to it.
// A new prompt or the session's end does not: the agent may have been idle for hours.
func isHeard(mark *Mark) bool {
	if mark == nil {
		return false
	}
	switch mark.Kind {
	case TurnMark, ExitMark, EndMark, RollbackMark:
		return false
	}
	return true
}

func orderOf(mark *Mark) int64 {
	if mark == nil {
		return stillOpen
	}
	return mark.Order
}
