package places

import (
	"path/filepath"
	"slices"

	"viberevert/plumbing/restore"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
)

// Rollback is restore.Rollback in every place that the target has touched, with one receipt.
// If any of them would refuse, none is changed.
func Rollback(w *workspace.Workspace, to target.Target, options restore.Options) (*restore.Receipt, error) {
	wanted := options.Wanted(to)
	parts, err := PartsOf(w, to, wanted)
	if err != nil {
		return nil, err
	}
	defer parts.Close()
	switch {
	case parts.IsOnlyHere():
		return rollBackHere(w, to, options)
	case options.OnlyHere:
		receipt, err := rollBackHere(w, to, options)
		if err == nil {
			receipt.Notes = append(receipt.Notes,
				"A choice of files applies to this working tree alone. The session has also worked elsewhere.")
		}
		return receipt, err
	}
	job := &rollback{Parts: parts, to: to, wanted: wanted}
	preview := options
	preview.Apply = false
	if options.Apply || options.Review == nil {
		preview.Review = restore.NoReview
	}
	receipt, err := job.run(preview)
	if err != nil || !options.Apply {
		return receipt, err
	}
	if receipt.WouldRefuse(options.Force) {
		receipt.Mode = restore.Apply
		return receipt, nil
	}
	receipt, err = job.run(options)
	if len(job.applied) > 0 {
		if noteErr := noteApplied(w, job.applied); err == nil {
			err = noteErr
		}
	}
	return receipt, err
}

func rollBackHere(w *workspace.Workspace, to target.Target, options restore.Options) (*restore.Receipt, error) {
	receipt, err := restore.Rollback(w, to, options)
	if err == nil {
		receipt.RespellIfOutside(w)
	}
	return receipt, err
}

// rollback is one preview or apply in several places.
type rollback struct {
	*Parts
	to      target.Target
	wanted  func(turn, step int) bool
	applied []*workspace.Workspace
}

func (r *rollback) run(options restore.Options) (*restore.Receipt, error) {
	whole := restore.EmptyReceipt(r.to, options)
	parts := slices.Clone(r.All)
	for _, removed := range r.Removed {
		result := restore.Result{
			Path: r.spellRoot(removed.Root), Outcome: restore.UntrackedRestored, Action: restore.Recreate,
			Reason: "a working tree, with its ignored files",
		}
		whole.Results = append(whole.Results, result)
		if !options.Apply {
			continue
		}
		share, err := r.bringBack(removed)
		if err != nil {
			whole.FailAt(result.Path, err)
			return whole, nil
		}
		parts = append(share, parts...)
	}
	for _, gone := range r.Gone {
		whole.Results = append(whole.Results, restore.Result{
			Path: r.spellRoot(gone.Path), Outcome: restore.SkippedExcluded, Action: restore.Keep,
			Reason: gone.Cause.Error(), Lost: true,
		})
	}
	for _, part := range parts {
		spell := func(path string) string { return r.here.Spell(part.Workspace, path) }
		receipt, err := restore.Rollback(part.Workspace, part.Target, r.optionsIn(part, options))
		if err != nil && len(r.applied) == 0 {
			return nil, err
		} else if err != nil {
			whole.FailAt(spell("./"), err)
			break
		}
		if receipt.PreRollbackCheckpointID != nil {
			r.applied = append(r.applied, part.Workspace)
		}
		if part.Workspace != r.here || r.here.IsOutside() {
			receipt.Respell(spell)
		}
		whole.Absorb(receipt, part.Workspace == r.here)
	}
	return whole, nil
}

// optionsIn adapts the options to one part. A selection knows only the paths of the caller's tree, so in
// another it accepts all.
func (r *rollback) optionsIn(part Part, options restore.Options) restore.Options {
	if options.Select != nil && part.Workspace != r.here {
		options.Select = func(string) bool { return true }
	}
	if review := options.Review; review != nil {
		options.Review = func(objects snapshot.Objects, edits []snapshot.Change) error {
			return review(objects, Respelled(r.here, part.Workspace, edits))
		}
	}
	return options
}

func (r *rollback) spellRoot(root string) string {
	if !filepath.IsAbs(root) {
		return root
	}
	return r.here.SpellAbsolute(root) + "/"
}
