// Package health finds damage in what is stored, and repairs broken refs. `doctor` calls Check and Repair.
package health

import (
	"cmp"
	"fmt"

	"viberevert/plumbing/inventory"
	"viberevert/plumbing/restore"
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
		if damage, isDamaged := recordDamage(w, r, objects); isDamaged {
			found = append(found, damage)
		}
	}
	return found, nil
}

// recordDamage returns the first thing that is wrong with a session or a checkpoint.
func recordDamage(w *workspace.Workspace, r *inventory.Record, objects *objectCheck) (_ Damage, found bool) {
	if damage, isRewritten := rewriteDamage(w, r); isRewritten {
		return damage, true
	}
	drop := fmt.Sprintf("`git viberevert drop %s --apply`", r.ID)
	if r.IsSession() && r.Session == nil {
		return Damage{
			Kind: UnreadableSession, Subject: r.ID,
			Explanation: fmt.Sprintf("The session cannot be read: %v.", r.Err),
			Fix: fmt.Sprintf("`git viberevert rollback %s` may still lead to its start. %s removes it.",
				workspace.StartID(r.ID), drop),
		}, true
	}
	if err := cmp.Or(r.Err, objects.check(r)); err != nil {
		return Damage{
			Kind: DamagedCheckpoint, Subject: r.ID,
			Explanation: fmt.Sprintf("The %s cannot be restored whole: %v.", r, err),
			Fix: "Take a new checkpoint, which stores the object again if a file still has its content. " +
				"Otherwise remove this one with " + drop + "; " +
				"`git viberevert backup fetch` then brings back a copy, if there is one.",
		}, true
	}
	if len(missingRefs(r)) > 0 {
		return Damage{
			Kind: MissingRef, Subject: r.ID, Fix: repairFix,
			Explanation: "No ref holds the session's checkpoints, so git gc will remove them.",
		}, true
	}
	return Damage{}, false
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
