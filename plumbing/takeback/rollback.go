// Package takeback turns a request for a rollback, a restore or an undo into the work of package restore.
// The command line and the browser both call it. Start at NewRollback, Restore or Undo.
package takeback

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"viberevert/plumbing/changes"
	"viberevert/plumbing/check"
	"viberevert/plumbing/places"
	"viberevert/plumbing/restore"
	"viberevert/plumbing/selection"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/rules/report"
)

// Rollback is a rollback whose selection has been worked out. It can be run as a preview, and again as an apply.
type Rollback struct {
	Target  target.Target
	Options restore.Options

	workspace *workspace.Workspace
	// These are for the receipt: the target as the user named it, and the selection in words.
	named     target.Target
	selection string
}

// NewRollback narrows a target by the selectors.
func NewRollback(
	w *workspace.Workspace, to target.Target, selectors selection.Selectors, options restore.Options,
) (*Rollback, error) {
	r := &Rollback{Target: to, Options: options, workspace: w, named: to, selection: describe(selectors)}
	if !selectors.Any() {
		return r, nil
	}
	var err error
	r.Options.Pick = selectors.Pick()
	if r.Options.Pick != nil {
		if r.Target, err = firstPicked(w, to, selectors); err != nil {
			return nil, err
		}
		r.named = target.Target{Session: to.Session}
	}
	inspector := r.Target.Inspect(w)
	defer inspector.Close()
	r.Options.OnlyHere = selectors.ChoosesFiles()
	r.Options.Select, err = selectors.Select(inspector, r.findingsIn)
	return r, err
}

// firstPicked is the earliest of the chosen steps and turns, all of which must exist.
func firstPicked(w *workspace.Workspace, of target.Target, selectors selection.Selectors) (target.Target, error) {
	if of.Session == nil {
		return of, errors.New("steps and turns are those of a session, and this is a checkpoint")
	}
	var picked []target.Target
	for _, step := range selectors.Steps {
		part, err := of.At(w, step, 0)
		if err != nil {
			return of, err
		}
		picked = append(picked, part)
	}
	for _, turn := range selectors.Turns {
		part, err := of.At(w, 0, turn)
		if err != nil {
			return of, err
		}
		picked = append(picked, part)
	}
	marks, err := of.Session.Marks()
	for _, mark := range marks {
		i := slices.IndexFunc(picked, func(part target.Target) bool { return part.Contains(mark.Turn, mark.Step) })
		if i >= 0 {
			return picked[i], err
		}
	}
	return picked[0], err
}

// describe says in words what the selectors choose.
func describe(selectors selection.Selectors) string {
	parts := []string{numbered("turn", selectors.Turns), numbered("step", selectors.Steps)}
	steps := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " and ")
	switch choosesFiles := selectors.ChoosesFiles() || selectors.Except != nil; {
	case choosesFiles && steps != "":
		return "the chosen files of " + steps
	case choosesFiles:
		return "the chosen files"
	}
	return steps
}

// numbered writes a list such as "steps 2, 5". It is empty for no numbers.
func numbered(noun string, numbers []int) string {
	var words []string
	for _, number := range slices.Compact(slices.Sorted(slices.Values(numbers))) {
		words = append(words, strconv.Itoa(number))
	}
	switch len(words) {
	case 0:
		return ""
	case 1:
		return noun + " " + words[0]
	}
	return noun + "s " + strings.Join(words, ", ")
}

// findingsIn judges changes as `check` does for the target.
func (r *Rollback) findingsIn(set *changes.Set) ([]report.Finding, error) {
	assessor, err := check.NewAssessor(r.workspace, r.Target.Config(r.workspace))
	if err != nil {
		return nil, err
	}
	assessment, err := assessor.AssessSession(set, r.Target.Session)
	return assessment.Findings(), err
}

// LimitToHunks narrows the rollback to what the user has chosen in a preview.
func (r *Rollback) LimitToHunks(chosen map[string]bool, partial map[string]restore.Partial) {
	r.selection, r.Options.OnlyHere = "the chosen hunks", true
	r.Options.Select, r.Options.Partial = func(path string) bool { return chosen[path] }, partial
}

// Run previews or applies, as the options say.
func (r *Rollback) Run() (*restore.Receipt, error) { return r.runWith(r.Options) }

// Preview changes nothing and saves no receipt. It hands the planned edits to review, which may be nil.
func (r *Rollback) Preview(review restore.Review) (*restore.Receipt, error) {
	options := r.Options
	options.Apply, options.Review = false, review
	if review == nil {
		options.Review = restore.NoReview
	}
	return r.runWith(options)
}

func (r *Rollback) runWith(options restore.Options) (*restore.Receipt, error) {
	receipt, err := places.Rollback(r.workspace, r.Target, options)
	if err == nil {
		receipt.Selection, receipt.Of = r.selection, r.named.String()
	}
	return receipt, err
}
