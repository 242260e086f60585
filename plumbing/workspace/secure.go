package workspace

import (
	"errors"
	"maps"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
)

// Up to these limits, it is cheaper to copy objects than to ask git whether a ref reaches them already.
const (
	maxBlindCopies    = 16
	maxBlindCopyBytes = 1 << 20
)

// findLost checks the objects that the scan assumed to be stored, and returns those that are missing or damaged.
func (c *Capture) findLost() (map[git.ID]bool, error) {
	lost := map[git.ID]bool{}
	if err := c.secure(lost); err != nil {
		return nil, err
	}
	if c.Last == nil || c.Last.Commit != c.auditState.checkpoint {
		c.auditState.intact = false
	}
	if !c.auditState.intact {
		c.auditState.Restart()
		c.audit(lost)
	}
	return lost, nil
}

// secure copies into the batch each object that the state needs and no ref is known to reach, since git may be
// deleting the store's copy at this moment. It adds those that it cannot read to lost.
func (c *Capture) secure(lost map[git.ID]bool) error {
	var known []snapshot.State
	if c.Last != nil {
		known = append(known, c.Last.State)
	}
	public := c.Objects.Public
	needs := c.Objects.PublicNeeds(c.State, known...)
	reused := c.neededObjects(needs)
	maps.DeleteFunc(reused, func(id git.ID, _ bool) bool { return public.IsNew(id) })
	if isTooMuchToCopy(public.Store(), reused) {
		// As after a folder was moved, or a large file was put back.
		for _, id := range c.reachable(known) {
			if reused[id] && public.IsSound(id) {
				delete(reused, id)
			}
		}
	}
	for id := range reused {
		err := public.Secure(id)
		if errors.Is(err, odb.ErrMissing) || errors.Is(err, odb.ErrDamaged) {
			needs.MarkWithUsers(lost, id)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// neededObjects lists the needed objects, without the blobs of the index that a partial clone has yet to fetch.
func (c *Capture) neededObjects(needs *snapshot.Needs) map[git.ID]bool {
	ids := make(map[git.ID]bool, len(needs.Users))
	for id := range needs.Users {
		ids[id] = true
	}
	if store := c.Objects.Public.Store(); len(needs.FromIndex) > 0 && store.MayBePromised() {
		for _, id := range needs.FromIndex {
			if !store.Has(id) {
				delete(ids, id)
			}
		}
	}
	return ids
}

func isTooMuchToCopy(store *odb.Store, ids map[git.ID]bool) bool {
	if len(ids) > maxBlindCopies {
		return true
	}
	var total int64
	for id := range ids {
		size, _ := store.Size(id)
		total += size
	}
	return total > maxBlindCopyBytes
}

// reachable lists objects that HEAD, our refs or the states reach.
func (c *Capture) reachable(states []snapshot.State) []git.ID {
	tips := []git.ID{c.State.Head.Commit}
	for _, state := range states {
		tips = append(tips, state.Files.Untracked, state.Index.Tree)
	}
	ids, _ := c.workspace.Repo.ObjectsAtTips(RefPrefix, tips) // without the list, they are copied
	return ids
}

// audit adds to lost what the state needs and the stores have lost. The project's own commit is left to `git fsck`.
func (c *Capture) audit(lost map[git.ID]bool) {
	public, private := c.Objects.Public, c.Objects.Private
	needs := c.Objects.PublicNeeds(c.State)
	for id := range c.neededObjects(needs) {
		if !public.IsSound(id) {
			needs.MarkWithUsers(lost, id)
		}
	}
	needs = c.Objects.PrivateNeeds(c.State)
	for id := range needs.Users {
		// A ledger may also name content that is in the public trees.
		if !private.IsSound(id) && !public.IsSound(id) {
			needs.MarkWithUsers(lost, id)
		}
	}
}

// setRefs sets refs to objects that were just committed.
func (c *Capture) setRefs(refs []git.RefUpdate) error {
	w := c.workspace
	// A merge or rebase in progress can have commits that no ref reaches, such as its autostash.
	if len(c.Keep) > 0 && w.Repo.MayBeCleaning() {
		if err := w.Public.KeepUnreached(c.Keep); err != nil {
			return err
		}
	}
	err := w.Repo.SetOwnRefs(refs...)
	wasPrunedMeanwhile := err != nil && w.Public.LostExposed()
	if wasPrunedMeanwhile && w.Public.PackExposed() == nil {
		err = w.Repo.SetOwnRefs(refs...)
	}
	return errors.Join(err, w.Public.AfterRefs())
}

// AdoptRefs sets refs to objects that lie in the repository without one, as after a fetch. The caller holds the lock.
func (w *Workspace) AdoptRefs(reason string, refs ...git.RefUpdate) error {
	var tips []git.ID
	for _, ref := range refs {
		tips = append(tips, ref.To)
	}
	if err := w.Public.KeepUnreached(tips); err != nil {
		return err
	}
	return errors.Join(w.Repo.UpdateRefs(reason, refs...), w.Public.AfterRefs())
}
