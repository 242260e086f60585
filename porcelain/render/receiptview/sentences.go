package receiptview

import (
	"cmp"
	"fmt"
	"slices"

	"viberevert/plumbing/restore"
	"viberevert/porcelain/render"
)

// wording names an operation before it is done, and afterwards.
type wording struct{ planned, done, doneInPart string }

func wordingOf(r *restore.Receipt) wording {
	of := cmp.Or(r.Of, r.Target)
	switch {
	case r.Operation == restore.Staging:
		return wording{"staging of " + of, "Staged " + of, "Staged a part of " + of}
	case r.Operation == restore.Restoring:
		return wording{"restore from " + of, "Restored from " + of, "Restored in part from " + of}
	case r.Operation == restore.Undoing:
		return wording{"undo to " + of, "Undone, back to " + of, "Undone in part, back to " + of}
	case r.Selection != "" && r.SessionID == nil:
		what := r.Selection + " to " + of
		return wording{"rollback of " + what, "Rolled back " + what, "Rolled back a part of " + what}
	case r.Selection != "":
		what := r.Selection + " of " + of
		return wording{"rollback of " + what, "Took back " + what, "Took back a part of " + what}
	}
	return wording{"rollback to " + of, "Rolled back to " + of, "Rolled back in part to " + of}
}

func title(r *restore.Receipt) string {
	switch words := wordingOf(r); {
	case r.Mode == restore.DryRun:
		return "Preview of the " + words.planned
	case r.Applied && changesNothing(r):
		return "Nothing changed by the " + words.planned
	case r.Applied && r.IsPartial():
		return words.doneInPart
	case r.Applied:
		return words.done
	case r.IsRefused():
		return "Refused the " + words.planned
	default:
		return "Did not finish the " + words.planned
	}
}

func changedPaths(r *restore.Receipt) (count int) {
	for _, result := range r.Results {
		if result.IsChange() {
			count++
		}
	}
	return count
}

func changesNothing(r *restore.Receipt) bool {
	return !r.HasChanges() && len(r.Failures) == 0
}

// summary says in one sentence where things stand.
func summary(r *restore.Receipt) string {
	paths := render.Count(changedPaths(r), "path")
	switch {
	case changesNothing(r):
		return nothingToDo(r)
	case r.Mode == restore.DryRun:
		return paths + " would change. Nothing has been changed yet."
	case r.Applied && r.Operation == restore.Staging:
		return paths + " staged. `git diff --cached` shows what a commit would hold."
	case r.Applied && hasConflicts(r):
		return paths + " changed. Resolve each conflict by hand."
	case r.Applied:
		return paths + " restored and verified."
	case r.IsRefused():
		return "Nothing was changed."
	}
	return "Some of these changes were made."
}

func nothingToDo(r *restore.Receipt) string {
	switch {
	case r.Operation == restore.Staging:
		return "There is nothing to stage that the index lacks."
	case len(r.Unsure) > 0:
		return "Nothing else is left to take back."
	case r.IsPartial():
		return "There is nothing that can be taken back."
	case r.Operation == restore.Restoring && len(r.Results) == 0:
		return "The files are already as they were then."
	}
	return "There is nothing to take back."
}

func hasConflicts(r *restore.Receipt) bool {
	return slices.ContainsFunc(r.Results, func(result restore.Result) bool { return result.Action == restore.Mark })
}

func notes(r *restore.Receipt) []string {
	lines := slices.Clone(r.Notes)
	if len(r.Unsure) > 0 && r.Decision == restore.Undecided {
		lines = append(lines,
			"The unsure changes are left as they are. `git viberevert diff --unsure take` shows them; "+
				"decide with --unsure take or --unsure keep.")
	}
	if later := len(r.ForcedUnrelatedDirtyPaths); later > 0 && r.Forced {
		verb := "took"
		if r.Mode == restore.DryRun {
			verb = "takes"
		}
		lines = append(lines, fmt.Sprintf("--force also %s back later work in %s.", verb, render.Count(later, "file")))
	}
	if id := r.PreRollbackCheckpointID; id != nil {
		lines = append(lines, "The state before is checkpoint "+*id+"; `git viberevert undo` returns to it.")
	}
	return lines
}
