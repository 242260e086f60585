package health

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/inventory"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// objectCheck reads the objects that records need in either store.
type objectCheck struct {
	workspace *workspace.Workspace
	private   *snapshot.PrivateSet
	// publicSound says that one walk over all records found nothing missing, so that none needs a walk of its own.
	publicSound bool
	sound       map[git.ID]bool
}

func newObjectCheck(w *workspace.Workspace, records []*inventory.Record) *objectCheck {
	c := &objectCheck{workspace: w, private: w.Reader().PrivateSet(), sound: map[git.ID]bool{}}
	c.private.Verify = true
	c.publicSound = c.checkPublic(slices.Collect(maps.Keys(inventory.Checkpoints(records)))) == nil
	return c
}

func (c *objectCheck) check(r *inventory.Record) error {
	for _, commit := range r.Checkpoints {
		if err := c.checkPrivate(commit); err != nil {
			return err
		}
	}
	if c.publicSound {
		return nil
	}
	return c.checkPublic(r.Checkpoints)
}

func (c *objectCheck) checkPrivate(checkpoint git.ID) error {
	err := c.private.Add(checkpoint)
	if err == nil && c.workspace.Reader().LostPrivatePart(checkpoint) {
		err = fmt.Errorf("its part of the private store, with the ignored files, %w", odb.ErrMissing)
	}
	if errors.Is(err, odb.ErrMissing) && c.workspace.HasOtherUsers() {
		return nil // it may be where only another user can look
	}
	return err
}

// checkPublic verifies the objects that only our refs reach. The rest is for `git fsck`.
func (c *objectCheck) checkPublic(checkpoints []git.ID) error {
	if len(checkpoints) == 0 {
		return nil
	}
	objects, err := c.workspace.Repo.ObjectsOnlyIn(workspace.RefPrefix, checkpoints)
	var first error
	for _, id := range objects {
		if !c.sound[id] {
			damage := c.workspace.Public.Verify(id)
			c.sound[id] = damage == nil
			first = cmp.Or(first, damage)
		}
	}
	return cmp.Or(first, err)
}
