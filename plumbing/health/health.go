// Package health finds damage in what is stored, and repairs broken refs.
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
	"viberevert/plumbing/restore"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// Kind names a kind of damage.
type Kind string

// The kinds.
const (
	BrokenRef           Kind = "broken-ref"
	MissingRef          Kind = "missing-ref"
	DamagedCheckpoint   Kind = "damaged-checkpoint"
	UnreadableSession   Kind = "unreadable-session"
	InterruptedRollback Kind = "interrupted-rollback"
)

// Damage is one thing that is wrong, with what to do about it.
type Damage struct {
	Kind             Kind
	Subject          string
	Explanation, Fix string
}

const repairFix = "Run `git viberevert doctor --repair`."

// Check looks at the records of all working trees. It writes only a note of the
// objects that it cannot read, so that the next checkpoint stores them again.
func Check(w *workspace.Workspace) ([]Damage, error) {
	found, err := interruptedRollbacks(w)
	if err != nil {
		return nil, err
	}
	broken, err := brokenRefs(w)
	for _, name := range broken {
		found = append(found, Damage{
			BrokenRef, name, "The ref names no object, which makes git fetch, push and gc fail.", repairFix,
		})
	}
	// Git cannot walk its objects past a broken ref.
	if err != nil || len(broken) > 0 {
		return found, err
	}
	records, err := inventory.List(w)
	if err != nil {
		return nil, err
	}
	found = append(found, failedPrune(w)...)
	objects := newObjectCheck(w, records)
	for _, r := range records {
		if damage, isRewritten := rewriteDamage(w, r); isRewritten {
			found = append(found, damage)
			continue
		}
		drop := fmt.Sprintf("`git viberevert drop %s --apply`", r.ID)
		if r.IsSession() && r.Session == nil {
			found = append(found, Damage{UnreadableSession, r.ID, fmt.Sprintf("The session cannot be read: %v.", r.Err),
				fmt.Sprintf("`git viberevert rollback %s` may still lead to its start. %s removes it.",
					workspace.StartID(r.ID), drop)})
		} else if err := cmp.Or(r.Err, objects.check(r)); err != nil {
			found = append(found,
				Damage{DamagedCheckpoint, r.ID, fmt.Sprintf("The %s cannot be restored whole: %v.", r, err),
					fmt.Sprintf(
						"Take a new checkpoint, which stores the object again if a file still has its content. "+
							"Otherwise remove this one with %s; "+
							"`git viberevert backup fetch` then brings back a copy, if there is one.", drop)})
		} else if len(missingRefs(r)) > 0 {
			found = append(found, Damage{
				MissingRef, r.ID, "No ref holds the session's checkpoints, so git gc will remove them.", repairFix,
			})
		}
	}
	return found, nil
}

func interruptedRollbacks(w *workspace.Workspace) (found []Damage, err error) {
	trees, err := w.Linked()
	for _, tree := range trees {
		subject := "working tree " + cmp.Or(tree.Name(), "main")
		switch target, err := restore.Interrupted(tree); {
		case err != nil:
			found = append(found, Damage{
				InterruptedRollback, subject, "A rollback was interrupted, and its record is damaged.", err.Error(),
			})
		case target == "undo":
			found = append(found, Damage{
				InterruptedRollback, subject, "An undo was interrupted, so the files may be half restored.",
				"Run `git viberevert undo` there to finish it.",
			})
		case target != "":
			found = append(found,
				Damage{InterruptedRollback, subject, "A rollback was interrupted, so the files may be half restored.",
					fmt.Sprintf("Run `git viberevert rollback %s --apply` there to finish it, "+
						"or `git viberevert undo` to take it back.", target)})
		}
	}
	return found, err
}

// objectCheck reads the objects that records need in either store.
type objectCheck struct {
	workspace *workspace.Workspace
	private   *snapshot.PrivateSet
	// publicSound spares each record a walk of its own, where one over them all found nothing missing.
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

// checkPublic leaves what the project's own refs reach to `git fsck`.
func (c *objectCheck) checkPublic(checkpoints []git.ID) error {
	if len(checkpoints) == 0 {
		return nil
	}
	objects, err := c.workspace.Repo.ObjectsOnlyIn(workspace.RefPrefix, checkpoints)
	var first error
	for _, id := range objects {
		if !c.sound[id] {
			damage := c.workspace.Public.Verify(id)
			c.sound[id], first = damage == nil, cmp.Or(first, damage)
		}
	}
	return cmp.Or(first, err)
}
