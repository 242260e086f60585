package session

// call is a step of an agent, with the later marks that bear on it. A mark is nil if
// none came. A call is silent while nothing has ended it.
type call struct {
	Mark
	waited bool  // it waited for the user's consent
	after  *Mark // the agent's report of its end
	// cut is the first mark that ends the turn, or the subagent, before that report.
	cut *Mark
	// parentStop, for a subagent's call, is the first stop of its parent.
	parentStop *Mark
	// overtaken is the end of a later edit (for an edit) or command (for a command), while this call was silent.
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
	byStep := map[int]*call{}
	lastCommand := map[[2]string]*call{} // by agent and subagent
	for i := range marks {
		mark := &marks[i]
		justEnded = filterInPlace(justEnded, func(c *call) bool { return !c.noteNextEvent(mark) })
		silent = filterInPlace(silent, func(c *call) bool { return !c.noteImpliedEnd(mark) })
		if lastAsked != nil && lastAsked.isDeclinedBy(mark) {
			lastAsked.after = mark
			silent = filterInPlace(silent, func(c *call) bool { return c != lastAsked })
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
			all = append(all, c)
			silent = append(silent, c)
			byStep[mark.Step] = c
		case mark.Kind == ApprovalMark && subject != nil:
			subject.waited = true
			lastAsked = subject
		case mark.Kind == AfterMark && subject != nil:
			subject.after, subject.nextEvent = mark, nil
			justEnded = append(justEnded, subject)
			silent = filterInPlace(silent, func(c *call) bool { return !c.noteEndOf(subject) })
		case mark.Kind != ActivityMark && mark.Kind != LookMark:
			silent = filterInPlace(silent, func(c *call) bool { return !c.noteCut(mark) })
		}
	}
	return all
}

// filterInPlace returns the items that stay. It overwrites the slice that it is given.
func filterInPlace[T any](items []T, stays func(T) bool) []T {
	kept := items[:0]
	for _, item := range items {
		if stays(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// noteImpliedEnd ends a call that never reports its end if the mark is its
// agent's next event. It reports whether the call has ended.
func (c *call) noteImpliedEnd(mark *Mark) bool {
	isNextEvent := c.sameActor(*mark) && mark.Kind != ApprovalMark
	if c.NoReport && isNextEvent {
		c.after = &Mark{Order: mark.Order}
	}
	return c.after != nil
}

func (c *call) isDeclinedBy(mark *Mark) bool {
	saysNo := mark.Kind == InterruptMark && mark.Outcome == NotRun
	return saysNo && mark.Agent == c.Agent && c.isSilent()
}

// noteEndOf notes that a call has ended, and reports whether it is this one.
func (c *call) noteEndOf(ended *call) bool {
	sameSort := c.sameActor(ended.Mark) && c.isEdit() == ended.isEdit()
	overtakes := sameSort && ended.Step > c.Step
	if overtakes && c.overtaken == nil {
		c.overtaken = ended.after
	}
	return c == ended
}

// noteCut notes a mark that came while the call was silent, and reports whether it ends the call.
func (c *call) noteCut(mark *Mark) bool {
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

// noteNextEvent notes the first thing that the agent does after the call, and reports whether the mark is that.
func (c *call) noteNextEvent(mark *Mark) bool {
	endsTurn := mark.EndsTurn() && mark.Agent == c.Agent
	endsAll := mark.Kind == EndMark || mark.Kind == RollbackMark
	if c.sameActor(*mark) || endsTurn || endsAll {
		c.nextEvent = mark
	}
	return c.nextEvent != nil
}

// provesActivity reports whether a mark proves that the agent was at work right up to it.
// A new prompt or the session's end does not: the agent may have been idle for hours.
func provesActivity(mark *Mark) bool {
	if mark == nil {
		return false
	}
	switch mark.Kind {
	case TurnMark, ExitMark, EndMark, RollbackMark:
		return false
	}
	return true
}

// orderOf is a mark's Order, or stillOpen for none.
func orderOf(mark *Mark) int64 {
	if mark == nil {
		return stillOpen
	}
	return mark.Order
}
