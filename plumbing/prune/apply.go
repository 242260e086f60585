package prune

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"viberevert/git"
	"viberevert/plumbing/inventory"
	"viberevert/plumbing/privacy"
	"viberevert/plumbing/restore"
	"viberevert/plumbing/scan"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// The lock is taken for a little work at a time, and left free for long enough that a waiting hook gets it.
const (
	removalsPerLock = 100
	lockRest        = 5 * time.Millisecond
)

var errOutdated = errors.New("another command has changed the records meanwhile; run this again")

// Apply carries out the plan, and then frees what no checkpoint needs in the
// private store. A kill at any point leaves all that stays whole.
func (p *Plan) Apply() error {
	var steps []func() error
	if len(p.Actions) > 0 {
		// Save what the records show about private files, before any of them goes.
		survey, err := privacy.TakeOfFiles(p.workspace, p.records)
		if err != nil {
			return err
		}
		steps = append(steps, survey.Remember)
	}
	var removals []*inventory.Record
	for _, action := range p.Actions {
		if action.Removes {
			removals = append(removals, action.Record)
		}
		if action.Thinned != nil {
			steps = append(steps, func() error { return p.thin(action) })
		}
		if action.Releases {
			steps = append(steps, func() error { return p.release(action.Record) })
		}
	}
	for some := range slices.Chunk(removals, removalsPerLock) {
		steps = append(steps, func() error { return p.remove(some) })
	}
	for _, step := range steps {
		if err := p.locked(step); err != nil {
			return err
		}
	}
	// Most of the marking happens without the lock. Under it, only what is new since is read.
	private := p.workspace.Reader().PrivateSet()
	if _, err := p.mark(private); err != nil {
		return err
	}
	if err := p.locked(func() error { return p.sweep(private) }); err != nil {
		return err
	}
	return p.locked(func() error { return p.workspace.Repo.PackRefs(workspace.RefPrefix) })
}

// locked runs a step under the lock. It fails if a rollback was applied since the plan was made.
func (p *Plan) locked(step func() error) error {
	defer time.Sleep(lockRest)
	unlock, err := p.workspace.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	undo, err := readUndoPoints(p.workspace)
	if err != nil {
		return err
	}
	for tree, point := range undo {
		if point != p.undo[tree] {
			return errOutdated
		}
	}
	return step()
}

// wasResumed reports whether a session was resumed since the plan read it.
func wasResumed(r *inventory.Record) bool {
	if r.Session == nil {
		return false
	}
	last, err := r.Session.LastMark()
	return err == nil && !last.At.Equal(r.Time)
}

// thin writes the timeline before it moves the ref. After a kill between the two, the ref only keeps too much.
func (p *Plan) thin(action Action) error {
	if wasResumed(action.Record) {
		return errOutdated
	}
	batch := p.workspace.Public.NewBatch()
	defer batch.Discard()
	refs, err := action.Session.Relink(p.workspace, batch, action.Thinned)
	if err == nil {
		err = batch.Commit()
	}
	if err == nil {
		err = action.Session.ReplaceMarks(action.Thinned)
	}
	if err != nil {
		return err
	}
	if err := p.workspace.Repo.UpdateRefs("viberevert: prune", refs...); err != nil {
		return err
	}
	return p.workspace.Repo.ClearReflog(workspace.StepRefs + action.ID)
}

// release cuts a record off from the private store, so that the sweep frees its part.
func (p *Plan) release(r *inventory.Record) error {
	if wasResumed(r) {
		return errOutdated
	}
	objects := p.workspace.Writer()
	defer objects.Discard()
	for _, checkpoint := range r.Checkpoints {
		if err := objects.Disown(checkpoint); err != nil {
			return err
		}
	}
	return objects.Commit()
}

// remove deletes folders before refs, so that no listed session is ever without its checkpoints.
func (p *Plan) remove(records []*inventory.Record) error {
	if slices.ContainsFunc(records, wasResumed) {
		return errOutdated
	}
	var refs []git.RefUpdate
	for _, r := range records {
		if err := p.removeFolder(r); err != nil {
			return err
		}
		// Delete the ref of the steps even if it is gone, since its reflog may still be there.
		if steps := workspace.StepRefs + r.ID; r.IsSession() && r.Refs[steps].IsZero() {
			refs = append(refs, git.RefUpdate{Name: steps})
		}
		for name := range r.Refs {
			refs = append(refs, git.RefUpdate{Name: name})
		}
	}
	if err := p.forgetUndo(records); err != nil {
		return err
	}
	return p.workspace.Repo.UpdateRefs("viberevert: prune", refs...)
}

func (p *Plan) removeFolder(r *inventory.Record) error {
	if !r.IsSession() {
		return os.RemoveAll(p.workspace.SharedPath("checkpoints", r.ID))
	}
	// A new session gets its refs a moment before its folder, so the plan may have taken it for a leftover.
	if _, err := session.Load(p.workspace, r.ID); err == nil && errors.Is(r.Err, inventory.ErrNoFolder) {
		return errOutdated
	}
	for _, other := range r.Beside {
		err := other.Session.Update(func(s *session.Session) { s.Partial = true })
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	// A rollback to one of the session's checkpoints has its receipt in a folder of its own.
	errs := []error{session.Remove(p.workspace, r.ID)}
	receipts, _ := os.ReadDir(p.workspace.SharedPath("checkpoints")) // there is none before the first rollback
	for _, folder := range receipts {
		if folder.Name() == workspace.StartID(r.ID) || strings.HasPrefix(folder.Name(), r.ID+"@") {
			errs = append(errs, os.RemoveAll(p.workspace.SharedPath("checkpoints", folder.Name())))
		}
	}
	return errors.Join(errs...)
}

// forgetUndo ends the undo of each working tree whose emergency checkpoint is among the records.
func (p *Plan) forgetUndo(records []*inventory.Record) error {
	trees, err := p.workspace.Linked()
	for _, tree := range trees {
		if err == nil && inventory.Find(records, p.undo[tree.Name()].CheckpointID) != nil {
			p.undo[tree.Name()], err = restore.UndoPoint{}, restore.ForgetUndoPoint(tree)
		}
	}
	return err
}

// mark adds what every checkpoint needs to the set, and returns the checkpoints.
func (p *Plan) mark(private *snapshot.PrivateSet) (map[git.ID]bool, error) {
	records, err := inventory.List(p.workspace)
	checkpoints := inventory.Checkpoints(records)
	for commit := range checkpoints {
		_ = private.Add(commit) // a failure that matters shows in private.Unreadable
	}
	return checkpoints, err
}

// sweep deletes the private objects that no checkpoint needs. The caller holds the lock.
func (p *Plan) sweep(private *snapshot.PrivateSet) error {
	w := p.workspace
	private.Retry()
	checkpoints, err := p.mark(private)
	if err != nil {
		return err
	}
	trees, err := w.Linked()
	if err != nil {
		return err
	}
	// A scan trusts that the objects in its stat cache exist, so a cache goes when its checkpoint does.
	for _, tree := range trees {
		cache := tree.OwnPath(workspace.CacheFile)
		if !checkpoints[scan.CachedCheckpoint(cache, w.Reader())] {
			if err := os.RemoveAll(cache); err != nil {
				return err
			}
		}
	}
	w.Public.NewBatch().Discard() // this also clears what a killed checkpoint had staged
	if private.Unreadable != nil {
		return fmt.Errorf("the private store was not cleaned, since a damaged checkpoint may need any of it; "+
			"`git viberevert doctor` names that one: %w", private.Unreadable)
	}
	return w.Private.Sweep(private.Live)
}
