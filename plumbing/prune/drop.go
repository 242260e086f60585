package prune

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"viberevert/git"
	"viberevert/plumbing/inventory"
	"viberevert/plumbing/session"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
)

// Drop is the plan to remove one record, whatever protects it, with what the user should know first.
type Drop struct {
	*Plan
	Record *inventory.Record
	// LostCommits are those of the project that nothing else reaches.
	LostCommits []git.LogEntry
	// Sharers are the other records that have one of its checkpoints, whose bytes therefore stay.
	Sharers  []*inventory.Record
	EndsUndo bool
	// Guests are the session's parts in other places. Only the one in an outside store goes with it.
	Guests []session.Guest
	// OutsideStore is set by Apply if other records stay in that store, which may have the same files.
	OutsideStore string
}

// Apply removes the record. Its outside files go first, since only the session leads to them.
func (d *Drop) Apply() error {
	for _, guest := range d.Guests {
		if guest.Store == "" {
			continue
		}
		othersStay, err := dropOutsidePart(guest)
		if err != nil {
			return fmt.Errorf("cannot drop its files in %s: %w", guest.Store, err)
		}
		if othersStay {
			d.OutsideStore = guest.Store
		}
	}
	if err := d.Plan.Apply(); err != nil {
		return err
	}
	return eraseIfOutside(d.workspace)
}

// ByName plans to drop a session or a standalone checkpoint. A damaged one is found by its complete id.
func ByName(w *workspace.Workspace, name string) (*Drop, error) {
	p, err := newPlan(w)
	if err != nil {
		return nil, err
	}
	r, err := p.find(name)
	if err != nil {
		return nil, err
	}
	if isOpen(r) {
		return nil, fmt.Errorf("%s is still being recorded; "+
			"close it first with `git viberevert end` in the working tree %q", r, cmp.Or(r.Session.Worktree, "main"))
	}
	p.Actions = []Action{{Record: r, Removes: true}}
	d := &Drop{Plan: p, Record: r, EndsUndo: !r.IsSession() && p.undo.need(r.ID)}
	if r.Session != nil {
		d.Guests = r.Session.Guests
	}
	own := inventory.Checkpoints([]*inventory.Record{r})
	for _, other := range p.records {
		if other != r && slices.ContainsFunc(other.Checkpoints, func(commit git.ID) bool { return own[commit] }) {
			d.Sharers = append(d.Sharers, other)
		}
	}
	d.LostCommits, err = p.lostWith(r)
	return d, err
}

// OnlyInRecords lists the commits of the project that nothing but our records reaches.
func OnlyInRecords(w *workspace.Workspace) ([]git.LogEntry, error) {
	p, err := newPlan(w)
	if err != nil {
		return nil, err
	}
	return p.lostWith(p.records...)
}

func (p *Plan) lostWith(records ...*inventory.Record) ([]git.LogEntry, error) {
	orphans, err := p.orphans(records)
	if err != nil || len(orphans) == 0 {
		return nil, err
	}
	var tips []git.ID
	for _, r := range records {
		tips = append(tips, p.projectCommits(r)...)
	}
	history, err := p.workspace.Repo.Log(tips, nil)
	return slices.DeleteFunc(history, func(entry git.LogEntry) bool { return !orphans[entry.ID] }), err
}

func (p *Plan) find(name string) (*inventory.Record, error) {
	if r := inventory.Find(p.records, name); r != nil {
		return r, nil
	}
	found, err := target.Resolve(p.workspace, name)
	if err != nil {
		return nil, err
	}
	if r := inventory.Find(p.records, found.String()); r != nil {
		return r, nil
	}
	for _, r := range p.records {
		if r.IsSession() && slices.Contains(r.Checkpoints, found.Checkpoint.Commit) {
			return nil, errors.New(name + " is a part of a session, whose rollback needs it; `git viberevert drop " +
				r.ID + "` removes the whole")
		}
	}
	return nil, errOutdated
}
