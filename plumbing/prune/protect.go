package prune

import (
	"errors"
	"slices"
	"time"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/inventory"
	"viberevert/plumbing/restore"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// undoPoints has an entry for each working tree, by its name.
type undoPoints map[string]restore.UndoPoint

// readUndoPoints fails while a rollback is unfinished, since only its record knows all that it needs.
func readUndoPoints(w *workspace.Workspace) (undoPoints, error) {
	trees, err := w.Linked()
	if err != nil {
		return nil, err
	}
	points := undoPoints{}
	for _, tree := range trees {
		interrupted, err := restore.Interrupted(tree)
		if interrupted != "" {
			err = errors.New(
				"a rollback was interrupted, and nothing is removed until it is finished; see `git viberevert doctor`")
		}
		if err == nil {
			points[tree.Name()], err = restore.LastUndoPoint(tree)
		}
		if err != nil {
			return nil, err
		}
	}
	return points, nil
}

// need reports whether the undo of any working tree relies on a record.
func (u undoPoints) need(id string) bool {
	for _, point := range u {
		if point.CheckpointID == id || point.SessionID == id {
			return true
		}
	}
	return false
}

func isOpen(r *inventory.Record) bool { return r.Session != nil && !r.Session.Ended() }

// unprotected lists the records that the budgets may touch, newest first.
func (p *Plan) unprotected(keepSessions int, unattended bool) []*inventory.Record {
	protected := map[*inventory.Record]bool{}
	if unattended {
		keepSessions = max(keepSessions, 1)
	}
	var recorded, fetched int
	for _, r := range p.records {
		// Fetched sessions are counted separately, so that they do not displace this machine's latest.
		count := &recorded
		if r.Session != nil && r.Session.Fetched() {
			count = &fetched
		}
		latest := r.IsSession() && *count < keepSessions
		if latest {
			*count++
		}
		named := r.Label.Name != "" && r.Label.Origin != snapshot.Emergency
		unreadable := r.Err != nil && !errors.Is(r.Err, inventory.ErrNoFolder)
		damaged := unreadable || r.Time.IsZero()
		recent := unattended && time.Since(r.Time) < day
		if latest || recent || named || damaged || isOpen(r) || p.undo.need(r.ID) {
			protected[r] = true
			// A session needs those that worked beside it, to tell its changes from theirs.
			for _, other := range r.Beside {
				protected[other] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(p.records), func(r *inventory.Record) bool { return protected[r] })
}

// keepersOfCommits picks the candidates that must stay because only they keep a commit of the project.
// Where several keep the same commit, it picks the newest.
func (p *Plan) keepersOfCommits(candidates []*inventory.Record) (map[*inventory.Record]bool, error) {
	keepsCommits := map[*inventory.Record]bool{}
	orphans, err := p.orphans(candidates)
	for _, r := range candidates {
		if len(orphans) > 0 && p.removeReached(orphans, r) {
			keepsCommits[r] = true
		}
	}
	return keepsCommits, err
}

// orphans finds the commits of the project that only the given records reach.
func (p *Plan) orphans(records []*inventory.Record) (map[git.ID]bool, error) {
	var tips []git.ID
	among := map[*inventory.Record]bool{}
	for _, r := range records {
		tips, among[r] = append(tips, p.projectCommits(r)...), true
	}
	commits, err := p.workspace.Repo.CommitsOnlyIn(workspace.RefPrefix, tips)
	orphans := map[git.ID]bool{}
	for _, commit := range commits {
		orphans[commit] = true
	}
	for _, r := range p.records {
		if len(orphans) > 0 && !among[r] {
			p.removeReached(orphans, r)
		}
	}
	return orphans, err
}

// removeReached removes the commits that a record reaches from orphans, and reports whether there were any.
func (p *Plan) removeReached(orphans map[git.ID]bool, r *inventory.Record) bool {
	before := len(orphans)
	for next := p.projectCommits(r); len(next) > 0; next = next[1:] {
		if orphans[next[0]] {
			delete(orphans, next[0])
			commit, _ := odb.ReadCommit(p.workspace.Public, next[0]) // git has just read it
			next = append(next, commit.Parents...)
		}
	}
	return len(orphans) < before
}

func (p *Plan) projectCommits(r *inventory.Record) (commits []git.ID) {
	for _, checkpoint := range r.Checkpoints {
		ancestry, _ := snapshot.ReadAncestry(p.workspace.Public, checkpoint) // a damaged one counts as keeping none
		commits = append(commits, ancestry.Commits...)
	}
	return slices.Compact(commits)
}
