package session

import (
	"cmp"
	"slices"
)

// claimer turns one timeline into claims.
type claimer struct {
	session *Session
	marks   []Mark
	calls   []*call
	// These say that the agent has reported the end of such a call at least once. Only then does a
	// missing report cast doubt, since the hooks of release 1.0.0 reported none.
	reportsCommands, reportsEdits bool
	claims                        []*claim
	// touched has, for each step, the looks at the other working trees that it touches.
	touched map[int][]Mark
}

// claimsOf lists when, and how, a timeline's session may have changed its working trees.
func (s *Session) claimsOf(marks []Mark) []*claim {
	c := &claimer{session: s, marks: marks, calls: callsOf(marks), touched: map[int][]Mark{}}
	for _, mark := range marks {
		if mark.Kind == LookMark && mark.Of > 0 {
			c.touched[mark.Of] = append(c.touched[mark.Of], mark)
		}
	}
	for _, call := range c.calls {
		if call.after != nil && !call.NoReport {
			c.reportsEdits = c.reportsEdits || call.isEdit()
			c.reportsCommands = c.reportsCommands || !call.isEdit()
		}
	}
	for _, call := range c.calls {
		switch {
		case call.after != nil && call.after.Outcome == NotRun:
		case call.isEdit():
			c.claimEdit(call)
		default:
			c.claimCommand(call)
		}
	}
	c.claimUnannouncedBackground()
	c.claimWithoutHooks()
	slices.SortStableFunc(c.claims, func(a, b *claim) int { return cmp.Compare(a.from, b.from) })
	return c.claims
}

// add claims a time for a step, in its own tree and in each other that it touches. An empty time claims nothing.
func (c *claimer) add(kind claimKind, step Mark, from, to int64, doubt Doubt) *claim {
	added := &claim{
		kind: kind, session: c.session.ID, tree: c.session.TreeOf(step), turn: step.Turn, step: step.Step,
		began: step.Order, from: from, to: to, paths: step.Paths, doubt: doubt,
	}
	if from >= to {
		return added
	}
	c.claims = append(c.claims, added)
	for _, look := range c.touched[step.Step] {
		if there := *added; look.Order == step.Order {
			there.tree = c.session.TreeOf(look)
			there.paths = look.Paths
			c.claims = append(c.claims, &there)
		}
	}
	return added
}

// addSilent claims the time of a silent call: one that reported no end.
// From the moment that a later call has overtaken it, the claim is doubtful, since it may never have run.
func (c *claimer) addSilent(kind claimKind, call *call, end int64, doubt Doubt) {
	overtaken := min(orderOf(call.overtaken), end)
	c.add(kind, call.Mark, call.Order, overtaken, doubt)
	c.add(kind, call.Mark, overtaken, end, cmp.Or(doubt, DoubtUnheard))
}

func (c *claimer) claimEdit(call *call) {
	if call.after == nil {
		var doubt Doubt
		if call.waited {
			doubt = DoubtWaiting
		} else if c.reportsEdits && !provesActivity(call.cut) {
			doubt = DoubtUnheard
		}
		c.addSilent(editing, call, min(orderOf(call.cut), orderOf(call.parentStop), orderOf(call.rolledBack)), doubt)
		return
	}
	c.add(editing, call.Mark, call.Order, call.after.Order, "").earlier = call.after.Earlier
	if call.after.Outcome == Failed {
		return
	}
	var doubt Doubt
	if !provesActivity(call.nextEvent) {
		doubt = DoubtUnheard
	}
	c.add(formatting, call.Mark, call.after.Order, orderOf(call.nextEvent), doubt)
}

func (c *claimer) claimCommand(call *call) {
	if call.after == nil {
		c.claimSilentCommand(call)
		return
	}
	end := call.after.Order
	if provesActivity(call.cut) {
		// Its end came after the turn's, so it ran in the background meanwhile.
		end = call.cut.Order
		c.add(background, call.Mark, end, call.after.Order, DoubtBackground)
	}
	c.add(running, call.Mark, call.Order, end, "").earlier = call.after.Earlier
	goesOn := call.Background || call.after.Background
	if goesOn && call.after.Outcome != Failed {
		c.addBackground(call.Mark, call.after.Order)
	}
}

func (c *claimer) claimSilentCommand(call *call) {
	cut := call.cut
	// A subagent's own end may have no hook. Its parent's stop is then the best that is known.
	outlivesParent := call.parentStop != nil && !provesActivity(cut)
	if outlivesParent {
		cut = call.parentStop
	}
	end := orderOf(cut)
	if !c.reportsCommands {
		end = min(end, orderOf(call.successor)) // the next command claims the rest
	}
	c.addSilent(running, call, end, c.doubtOfSilent(call, cut))
	if !provesActivity(cut) {
		return
	}
	if outlivesParent && c.reportsCommands {
		c.add(running, call.Mark, cut.Order, orderOf(call.cut), DoubtUnheard)
	}
	if call.Background || cut.SilentCallsRun {
		c.addBackground(call.Mark, cut.Order)
	}
}

// doubtOfSilent judges a command that reported no end of its own, by the mark that ended it.
func (c *claimer) doubtOfSilent(call *call, cut *Mark) Doubt {
	if provesActivity(cut) {
		mayNotHaveRun := cut.Kind == InterruptMark || c.reportsCommands
		if call.waited && mayNotHaveRun {
			return DoubtWaiting
		}
		return ""
	}
	// Under `run`, or between `start` and `end`, the session's end is as good as a report that these hooks never send.
	isEnd := cut != nil && cut.Kind == EndMark
	isEndedByHand := isEnd && c.session.Kind != Agent && !c.session.Interrupted
	if isEndedByHand && !c.reportsCommands {
		return ""
	}
	return DoubtUnheard
}

// addBackground claims the time from a moment until the step's command is known to be over.
func (c *claimer) addBackground(step Mark, from int64) {
	start, _ := slices.BinarySearchFunc(c.marks, from, func(m Mark, order int64) int {
		return cmp.Compare(m.Order, order)
	})
	to := int64(stillOpen)
	if i := slices.IndexFunc(c.marks[start:], func(m Mark) bool { return endsBackground(m, step) }); i >= 0 {
		to = c.marks[start+i].Order
	}
	c.add(background, step, from, to, DoubtBackground)
}

func endsBackground(mark, step Mark) bool {
	switch {
	case mark.Kind == EndMark:
		return true
	case mark.Agent != step.Agent:
		return false
	case step.Detached:
		return mark.Kind == ExitMark
	case mark.Kind == ActivityMark:
		return mark.Of == step.Step
	case mark.Kind == PauseMark:
		return mark.Running != nil && *mark.Running == 0
	}
	return mark.Kind == ExitMark
}

// claimUnannouncedBackground handles a stop that reports running commands although we know of none.
// The user or a time limit has then moved one to the background. The latest command gets the claim.
func (c *claimer) claimUnannouncedBackground() {
	latest := map[string]Mark{}
	for _, mark := range c.marks {
		if mark.Kind == StepMark && !mark.isEdit() {
			latest[mark.Agent] = mark
		}
		step, hasRunAny := latest[mark.Agent]
		reportsRunning := mark.Kind == PauseMark && mark.Running != nil && *mark.Running > 0
		if !reportsRunning || !hasRunAny {
			continue
		}
		covers := func(known *claim) bool {
			return known.kind == background && known.from <= mark.Order && mark.Order < known.to
		}
		if !slices.ContainsFunc(c.claims, covers) {
			c.addBackground(step, mark.Order)
		}
	}
}

// claimWithoutHooks makes the claims that no call of an agent stands behind. Each lasts until the next mark.
// They are those of run, start, shell and watch, and of our own rollbacks.
func (c *claimer) claimWithoutHooks() {
	for i, mark := range c.marks {
		var next *Mark
		if i+1 < len(c.marks) {
			next = &c.marks[i+1]
		}
		isTypedCommand := mark.Kind == StepMark && mark.Agent == ""
		resumesAfterRollback := mark.Kind == RolledBackMark && c.session.ownsAll()
		var doubt Doubt
		isLast := next == nil || next.Kind == EndMark
		if isLast && c.session.Interrupted {
			doubt = DoubtKilled
		}
		switch {
		case mark.Kind == RollbackMark:
			c.add(restoring, mark, mark.Order, orderOf(next), "")
		case c.session.Kind == Watch && mark.Kind != EndMark:
			if mark.Kind != StepMark {
				mark.Step++ // what changes from here on becomes the next step
			}
			c.add(watching, mark, mark.Order, orderOf(next), doubt)
		case mark.Kind == StartMark || isTypedCommand || resumesAfterRollback:
			c.add(running, mark, mark.Order, orderOf(next), doubt)
		}
	}
}

// EndOf is the Order at which the last of some steps ended, its formatter included. It is zero if there are none.
func (s *Session) EndOf(marks []Mark, wanted func(turn, step int) bool) (order int64) {
	for _, c := range s.claimsOf(marks) {
		isCall := c.kind == editing || c.kind == running
		isFormatter := c.kind == formatting && c.doubt == ""
		isBurst := c.kind == watching && c.to != stillOpen
		counts := isCall || isFormatter || isBurst
		if counts && wanted(c.turn, c.step) {
			order = max(order, c.to)
		}
	}
	return order
}
