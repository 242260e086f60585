// Package prune removes checkpoints and sessions: those beyond the budgets of
// age, count and size, and those that the user drops.
package prune

import (
	"fmt"
	"slices"
	"sort"
	"time"

	"viberevert/git"
	"viberevert/plumbing/inventory"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
	"viberevert/rules/config"
)

const (
	// maxRecords bounds the records that nothing protects, and so the refs.
	maxRecords = 1000
	// thinningShare is the part of the greatest age after which a session's steps are thinned.
	thinningShare = 4
	day           = 24 * time.Hour
)

// Action removes a record, or thins a session.
type Action struct {
	*inventory.Record
	Reason string
	// Thinned is the timeline that a thinned session keeps; nil for a removal.
	Thinned []session.Mark
}

// Plan is what an apply does, and a preview shows.
type Plan struct {
	Actions []Action
	// Holders are past the budgets, and stay since nothing else holds some commits of the project.
	Holders []*inventory.Record
	// Before and After are the bytes that only our records keep, in both stores.
	Before, After int64

	workspace *workspace.Workspace
	records   []*inventory.Record
	undo      undoPoints
}

func newPlan(w *workspace.Workspace) (*Plan, error) {
	if err := inventory.RequireSoundRefs(w); err != nil {
		return nil, err
	}
	undo, err := readUndoPoints(w)
	if err != nil {
		return nil, err
	}
	records, err := inventory.List(w)
	return &Plan{workspace: w, records: records, undo: undo}, err
}

// ByBudget plans what the budgets ask for. It needs no lock. A prune that nobody asked for is unattended:
// whatever the config says, which an agent may have changed, it spares the latest session and the last day.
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
	var due, thinnings, removals []Action
	for i, r := range slices.Backward(free) {
		days, limit := time.Since(r.Time).Hours()/day.Hours(), float64(budget.MaxAgeDays)
		removal := Action{Record: r}
		if days > limit {
			removal.Reason = "older than retention.max_age_days"
		} else if i >= maxRecords {
			removal.Reason = fmt.Sprintf("not among the newest %d", maxRecords)
		}
		if removal.Reason != "" && !holders[r] {
			due = append(due, removal)
			continue
		}
		if removal.Reason != "" {
			p.Holders = append(p.Holders, r)
		} else if !holders[r] {
			removals = append(removals, Action{Record: r, Reason: overSize})
		}
		if thinned := p.thinned(r); thinned != nil && days > limit/thinningShare {
			due = append(due, Action{Record: r, Reason: "older than a quarter of retention.max_age_days", Thinned: thinned})
		} else if thinned != nil {
			thinnings = append(thinnings, Action{Record: r, Reason: overSize, Thinned: thinned})
		}
	}
	return p, p.fit(due, slices.Concat(thinnings, removals), float64(budget.MaxSizeMB)*(1<<20))
}

const overSize = "over retention.max_size_mb"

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

// fit takes the actions that are due, and as few of the further ones as bring the size within the limit.
func (p *Plan) fit(due, further []Action, limit float64) error {
	sizes, err := p.workspace.Private.Sizes()
	measured := map[int]int64{}
	sizeWith := func(count int) int64 {
		if _, known := measured[count]; !known && err == nil {
			measured[count], err = p.size(slices.Concat(due, further[:count]), sizes)
		}
		return measured[count]
	}
	count := 0
	if float64(sizeWith(0)) > limit {
		// What cannot be brought within the limit still comes as near as it can, and no action is wasted on that.
		goal := max(limit, float64(sizeWith(len(further))))
		count = sort.Search(len(further), func(count int) bool { return float64(sizeWith(count)) <= goal })
	}
	p.Actions, p.After = slices.Concat(due, further[:count]), sizeWith(count)
	removed := p.removed()
	p.Actions = slices.DeleteFunc(p.Actions, func(a Action) bool { return a.Thinned != nil && removed[a.Record] })
	if p.Before = p.After; err == nil && len(p.Actions) > 0 {
		p.Before, err = p.size(nil, sizes)
	}
	return err
}

// size is the room that the checkpoints take which the actions leave.
func (p *Plan) size(actions []Action, privateSizes map[git.ID]int64) (int64, error) {
	var tips []git.ID
	private := p.workspace.Reader().PrivateSet()
	for commit := range p.remaining(actions) {
		if snapshot.RequireCommits(p.workspace.Public, commit) == nil {
			tips, _ = append(tips, commit), private.Add(commit) // what is missing takes no room
		}
	}
	total, err := p.workspace.Repo.BytesOnlyIn(workspace.RefPrefix, tips)
	for id := range private.Live {
		total += privateSizes[id]
	}
	return total, err
}

// remaining gathers the checkpoints that the actions leave.
func (p *Plan) remaining(actions []Action) map[git.ID]bool {
	left := map[*inventory.Record][]git.ID{}
	for _, action := range actions {
		left[action.Record] = session.Checkpoints(action.Thinned)
	}
	all := map[git.ID]bool{}
	for _, r := range p.records {
		commits, changed := left[r]
		if !changed {
			commits = r.Checkpoints
		}
		for _, commit := range commits {
			all[commit] = true
		}
	}
	return all
}

func (p *Plan) removed() map[*inventory.Record]bool {
	removed := map[*inventory.Record]bool{}
	for _, action := range p.Actions {
		if action.Thinned == nil {
			removed[action.Record] = true
		}
	}
	return removed
}

// LeftPartial lists the sessions that stay, and lose one that worked beside them.
func (p *Plan) LeftPartial() (partial []*inventory.Record) {
	removed := p.removed()
	for _, r := range p.records {
		if !removed[r] && slices.ContainsFunc(r.Beside, func(other *inventory.Record) bool { return removed[other] }) {
			partial = append(partial, r)
		}
	}
	return partial
}
