package prune

import (
	"fmt"
	"slices"
	"time"

	"viberevert/git"
	"viberevert/plumbing/inventory"
	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
	"viberevert/rules/config"
)

const (
	// maxRecords bounds the records that nothing protects, and so the refs.
	maxRecords = 1000
	// A session's steps are thinned once it is older than the maximum age divided by thinningShare.
	thinningShare = 4
	day           = 24 * time.Hour

	overSize = "over retention.max_size_mb"
)

// ByBudget plans what the budgets ask for. It needs no lock. A prune that nobody asked for is unattended:
// whatever the config says, it spares the latest session and the last day.
func ByBudget(w *workspace.Workspace, budget config.Retention, unattended bool) (*Plan, error) {
	p, err := newPlan(w)
	if err != nil {
		return nil, err
	}
	free := p.unprotected(budget.KeepSessions, unattended)
	keepsCommits, err := p.keepersOfCommits(free)
	if err != nil {
		return nil, err
	}
	// Age and count make some actions due. The others are taken only for size, all thinnings before any final one.
	// Each list begins with the oldest record.
	var due, thinnings, finals []Action
	maxDays := float64(budget.MaxAgeDays)
	for rank, r := range slices.Backward(free) {
		thinning := Action{Record: r, Reason: overSize, Thinned: p.thinned(r)}
		final := Action{Record: r, Reason: overSize, Removes: true}
		if keepsCommits[r] {
			final.Removes, final.Releases, final.Thinned = false, p.hasPrivatePart(r), thinning.Thinned
		}
		days := time.Since(r.Time).Hours() / day.Hours()
		switch {
		case days > maxDays || rank >= maxRecords:
			final.Reason = "older than retention.max_age_days"
			if days <= maxDays {
				final.Reason = fmt.Sprintf("not among the newest %d", maxRecords)
			}
			due = append(due, final)
			if keepsCommits[r] {
				p.KeptForCommits = append(p.KeptForCommits, r)
			}
		case days > maxDays/thinningShare:
			thinning.Reason = "older than a quarter of retention.max_age_days"
			due, finals = append(due, thinning), append(finals, final)
		default:
			thinnings, finals = append(thinnings, thinning), append(finals, final)
		}
	}
	due = slices.DeleteFunc(due, Action.doesNothing)
	forSize := slices.DeleteFunc(append(thinnings, finals...), Action.doesNothing)
	return p, p.fit(due, forSize, float64(budget.MaxSizeMB)*(1<<20))
}

// thinned is a session's timeline without the steps that a rollback can do without; nil if there are none.
func (p *Plan) thinned(r *inventory.Record) []session.Mark {
	if r.Session == nil || !r.Session.Ended() {
		return nil
	}
	// A later fetch must find a fetched session unchanged. Sessions that worked side by side need each other's steps.
	if r.Session.Fetched() || len(r.Beside) > 0 {
		return nil
	}
	marks := session.Thin(r.Marks, r.Session.Dispensable(r.Marks))
	if len(session.Checkpoints(marks)) == len(r.Checkpoints) {
		return nil
	}
	return marks
}

func (p *Plan) hasPrivatePart(r *inventory.Record) bool {
	checkpoint, err := p.workspace.Reader().ReadCheckpoint(r.Checkpoints[0])
	return err == nil && !checkpoint.Foreign
}

// fit chooses the plan's actions: all that are due, and as few of forSize as meet the limit.
// A later action for a record replaces the earlier one.
func (p *Plan) fit(due, forSize []Action, limit float64) error {
	room, err := measure(p.workspace, p.records)
	if err != nil {
		return err
	}
	p.Before = room.total
	chosen := map[*inventory.Record]Action{}
	for _, r := range p.records {
		chosen[r] = Action{Record: r}
	}
	choose := func(action Action) (before Action) {
		before, chosen[action.Record] = chosen[action.Record], action
		room.assume(action)
		return before
	}
	for _, action := range due {
		choose(action)
	}
	var replaced []Action
	for i := 0; i < len(forSize) && float64(room.total) > limit; i++ {
		replaced = append(replaced, choose(forSize[i]))
	}
	// If the protected records alone are over the limit, removing all others would not meet it.
	// The others then get the whole limit to themselves.
	if float64(room.total) > limit {
		limit += float64(room.total)
	}
	// Cancel each action that turns out not to be needed, newest first. For example, a small record
	// can stay if a large one had to go after it.
	for i, before := range slices.Backward(replaced) {
		if isReplaced := chosen[before.Record].isFinal() != forSize[i].isFinal(); isReplaced {
			continue
		}
		choose(before)
		if float64(room.total) > limit {
			choose(forSize[i])
		}
	}
	for _, r := range p.sharingWithKept(chosen) {
		choose(Action{Record: r, Reason: chosen[r].Reason, Thinned: chosen[r].Thinned})
	}
	for _, r := range slices.Backward(p.records) {
		if !chosen[r].doesNothing() {
			p.Actions = append(p.Actions, chosen[r])
		}
	}
	p.After = room.total
	return nil
}

// sharingWithKept lists the records that cannot be released yet. They share a checkpoint
// with a record that stays whole, and that still needs its private part.
func (p *Plan) sharingWithKept(chosen map[*inventory.Record]Action) []*inventory.Record {
	isFinal := func(r *inventory.Record) bool { return chosen[r].isFinal() }
	needed := inventory.Checkpoints(slices.DeleteFunc(slices.Clone(p.records), isFinal))
	return slices.DeleteFunc(slices.Clone(p.records), func(r *inventory.Record) bool {
		return !chosen[r].Releases || !slices.ContainsFunc(r.Checkpoints, func(id git.ID) bool { return needed[id] })
	})
}
