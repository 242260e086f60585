package restore

import (
	"cmp"
	"slices"

	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
)

// A rollback in several places joins their receipts into one.

// EmptyReceipt is the receipt of a rollback that has nothing to do.
func EmptyReceipt(to target.Target, options Options) *Receipt {
	j := &job{target: to, options: options, record: record{Target: to.String()}}
	j.options.Select = nil // whether a selection matches is for the parts to say
	receipt := j.newReceipt(&Plan{})
	receipt.Applied = options.Apply
	return receipt
}

// Respell rewrites the paths and refs of another place, so that they read rightly from the user's own tree.
func (r *Receipt) Respell(spell func(path string) string) {
	all := func(paths []string) {
		for i := range paths {
			paths[i] = spell(paths[i])
		}
	}
	for i := range r.Results {
		r.Results[i].Path = spell(r.Results[i].Path)
	}
	for i := range r.Unsure {
		r.Unsure[i].Path = spell(r.Unsure[i].Path)
	}
	for i := range r.Moves {
		r.Moves[i].Ref += " of " + spell("./")
	}
	for _, failure := range r.Failures {
		all(failure.Paths)
	}
	all(r.ForcedUnrelatedDirtyPaths)
}

// RespellIfOutside writes the paths of an outside store, which lead from the disk's top, as its user would.
func (r *Receipt) RespellIfOutside(w *workspace.Workspace) {
	if w.IsOutside() {
		r.Respell(func(path string) string { return w.Spell(w, path) })
	}
}

// Absorb adds the receipt of one place. The joined receipt takes its ids from the user's own tree.
func (r *Receipt) Absorb(part *Receipt, isOwn bool) {
	// A nested repository's files are also in the receipt of the tree around it.
	listed := map[string]bool{}
	for _, result := range r.Results {
		listed[result.Path] = true
	}
	for _, result := range part.Results {
		isAnothersWork := !isOwn && result.Outcome == SkippedLaterWork
		if !listed[result.Path] && !isAnothersWork {
			r.Results = append(r.Results, result)
		}
	}
	r.Moves, r.Commits = append(r.Moves, part.Moves...), append(r.Commits, part.Commits...)
	r.Unsure, r.Failures = append(r.Unsure, part.Unsure...), append(r.Failures, part.Failures...)
	r.ForcedUnrelatedDirtyPaths = append(r.ForcedUnrelatedDirtyPaths, part.ForcedUnrelatedDirtyPaths...)
	for _, note := range part.Notes {
		if note != noMatchNote && !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
	r.Applied = r.Applied && part.Applied
	r.PreRollbackCheckpointID = cmp.Or(r.PreRollbackCheckpointID, part.PreRollbackCheckpointID)
	if isOwn {
		r.RollbackID = part.RollbackID
		r.PreRollbackCheckpointID = cmp.Or(part.PreRollbackCheckpointID, r.PreRollbackCheckpointID)
	}
}

// WouldRefuse reports whether an apply of this preview would change nothing because of its failures.
func (r *Receipt) WouldRefuse(force bool) bool { return isRefused(r.Failures, force) }

// isRefused reports whether a plan is given up. With force, a partial refusal only leaves its paths out.
func isRefused(refusals []Refusal, force bool) bool {
	return slices.ContainsFunc(refusals, func(r Refusal) bool { return !r.partial || !force })
}

// FailAt notes that the work stopped at one of several places.
func (r *Receipt) FailAt(place string, err error) { r.fail(atPath(place, err)) }
