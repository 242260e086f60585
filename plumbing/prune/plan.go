// Package prune removes checkpoints and sessions: those beyond the budgets of
// age, count and size, and those that the user drops. A record is either of the two.
//
// ByBudget (budget.go) and ByName (drop.go) make a Plan, and change nothing. protect.go says what
// the budgets must spare, and usage.go what each action would free. Plan.Apply (apply.go) does the work.
package prune

import (
	"slices"

	"viberevert/plumbing/inventory"
	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
)

// Action removes a record, or makes it smaller.
type Action struct {
	*inventory.Record
	Reason  string
	Removes bool
	// Releases frees only the private part. The record stays, since nothing else reaches some commits of the project.
	Releases bool
	// Thinned is the timeline that a thinned session keeps.
	Thinned []session.Mark
}

// isFinal reports whether the action frees all of its record that may be freed.
func (a Action) isFinal() bool { return a.Removes || a.Releases }

func (a Action) doesNothing() bool { return !a.isFinal() && a.Thinned == nil }

// Plan is what an apply does, and a preview shows.
type Plan struct {
	Actions []Action
	// KeptForCommits are past the budgets, but stay since nothing else reaches some commits of the project.
	KeptForCommits []*inventory.Record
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

func (p *Plan) removed() map[*inventory.Record]bool {
	removed := map[*inventory.Record]bool{}
	for _, action := range p.Actions {
		if action.Removes {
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
