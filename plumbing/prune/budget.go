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
	// thinningShare is the part of the greatest age after which a session's steps are thinned.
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
	holders, err := p.soleHolders(free)
	if err != nil {
		return nil, err
	}
	// Each action of a record includes the one before it. All three lists begin with the oldest.
	var due, thinnings, endings []Action
	for rank, r := range slices.Backward(free) {
		days, maxDays := time.Since(r.Time).Hours()/day.Hours(), float64(budget.MaxAgeDays)
		thinning := Action{Record: r, Reason: overSize, Thinned: p.thinned(r)}
		if days > maxDays/thinningShare {
			thinning.Reason = "older than a quarter of retention.max_age_days"
		}
		ending := Action{Record: r, Reason: overSize, Removes: true}
		if holders[r] {
			ending.Removes, ending.Releases, ending.Thinned = false, p.hasPrivatePart(r), thinning.Thinned
		}
		if days > maxDays {
			ending.Reason = "older than retention.max_age_days"
		} else if rank >= maxRecords {
			ending.Reason = fmt.Sprintf("not among the newest %d", maxRecords)
		}
		if ending.Reason != overSize {
			if due = append(due, ending); holders[r] {
				p.Holders = append(p.Holders, r)
			}
			continue
		}
		if thinning.Reason == overSize {
			thinnings = append(thinnings, thinning)
		} else {
			due = append(due, thinning)
		}
		endings = append(endings, ending)
	}
	further := slices.DeleteFunc(append(thinnings, endings...), Action.isIdle)
	return p, p.fit(slices.DeleteFunc(due, Action.isIdle), further, float64(budget.MaxSizeMB)*(1<<20))
}

// thinned is a session's timeline without the steps that a rollback can do without; nil if there are none.
func (p *Plan) thinned(r *inventory.Record) []session.Mark {
	// A fetched session stays as it is, so that a later fetch can tell that it is the same.
	if r.Session == nil || r.Session.Fetched() || !r.Session.Ended() || len(r.Beside) > 0 {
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

// fit takes the actions that are due, and those of the further ones without which the size would be over the limit.
func (p *Plan) fit(due, further []Action, limit float64) error {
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
	for i := 0; i < len(further) && float64(room.total) > limit; i++ {
		replaced = append(replaced, choose(further[i]))
	}
	// Where what must stay is over the limit by itself, no removal can meet it. The rest then gets a budget of its own.
	if float64(room.total) > limit {
		limit += float64(room.total)
	}
	// Newest first, take back each action that the limit can do without, as on a small record before a large one.
	for i, before := range slices.Backward(replaced) {
		if isLatest := chosen[before.Record].ends() == further[i].ends(); isLatest {
			if choose(before); float64(room.total) > limit {
				choose(further[i])
			}
		}
	}
	for _, r := range p.withSharers(chosen) {
		choose(Action{Record: r, Reason: chosen[r].Reason, Thinned: chosen[r].Thinned})
	}
	for _, r := range slices.Backward(p.records) {
		if !chosen[r].isIdle() {
			p.Actions = append(p.Actions, chosen[r])
		}
	}
	p.After = room.total
	return nil
}

// withSharers lists the records whose private part cannot be released yet,
// since one that keeps its own has the same checkpoint.
func (p *Plan) withSharers(chosen map[*inventory.Record]Action) []*inventory.Record {
	staying := slices.DeleteFunc(slices.Clone(p.records), func(r *inventory.Record) bool { return chosen[r].ends() })
	needed := inventory.Checkpoints(staying)
	return slices.DeleteFunc(slices.Clone(p.records), func(r *inventory.Record) bool {
		return !chosen[r].Releases || !slices.ContainsFunc(r.Checkpoints, func(id git.ID) bool { return needed[id] })
	})
}
