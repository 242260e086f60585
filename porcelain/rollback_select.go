package porcelain

import (
	"bufio"
	"cmp"
	"slices"

	"github.com/spf13/pflag"

	"viberevert/plumbing/restore"
	"viberevert/plumbing/selection"
	"viberevert/plumbing/takeback"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/hunkpick"
	"viberevert/porcelain/render/diffview"
	"viberevert/porcelain/render/receiptview"
	"viberevert/rules/pack"
)

// rollbackSelectors are the flags that limit a rollback.
type rollbackSelectors struct {
	only, except, findings []string
	risk                   string
	steps, turns           []int
	patch                  bool
	flags                  *pflag.FlagSet
}

func (s *rollbackSelectors) bind(flags *pflag.FlagSet) {
	s.flags = flags
	flags.StringArrayVar(&s.only, "only", nil, "only files that match `GLOB`")
	flags.StringArrayVar(&s.except, "except", nil, "no files that match `GLOB`")
	flags.StringVar(&s.risk, "risk", "", "only files with a finding of `LEVEL` or higher")
	flags.StringArrayVar(&s.findings, "finding", nil, "only the files of the finding, or the rule, with this `ID`")
	flags.IntSliceVar(&s.steps, "step", nil, "only step `N`, keeping the later ones")
	flags.IntSliceVar(&s.turns, "turn", nil, "only turn `N`, keeping the later ones")
	flags.BoolVarP(&s.patch, "patch", "p", false, "choose hunks, as git restore -p does, and apply them")
}

// picksSome reports whether the flags name what is to be taken back. --except does not: it names only what stays.
func (s *rollbackSelectors) picksSome() bool {
	return s.patch || s.risk != "" || len(s.only)+len(s.findings)+len(s.steps)+len(s.turns) > 0
}

// narrow works out what the selectors leave of a rollback.
func (s *rollbackSelectors) narrow(
	env *cli.Env, w *workspace.Workspace, to target.Target, options restore.Options,
) (*takeback.Rollback, error) {
	selectors, err := s.parse(w)
	if err != nil {
		return nil, err
	}
	rollback, err := takeback.NewRollback(w, to, selectors, options)
	if err == nil && s.patch {
		err = chooseHunks(env, w, rollback)
	}
	return rollback, err
}

func (s *rollbackSelectors) parse(w *workspace.Workspace) (selectors selection.Selectors, err error) {
	selectors = selection.Selectors{Findings: s.findings, Steps: s.steps, Turns: s.turns}
	// Step 0 is all that `run` or `start` recorded without hooks.
	hasBadStep := slices.ContainsFunc(s.steps, func(step int) bool { return step < 0 })
	if hasBadStep || slices.ContainsFunc(s.turns, func(turn int) bool { return turn < 1 }) {
		return selectors, cli.Usagef("steps and turns count from 1; `%s log` lists them", cli.Invocation)
	}
	var errs [3]error
	if len(s.only) > 0 {
		selectors.Only, errs[0] = pathFilter(w.Repo, s.only)
	}
	if len(s.except) > 0 {
		selectors.Except, errs[1] = pathFilter(w.Repo, s.except)
	}
	if s.flags.Changed("risk") {
		selectors.Risk, errs[2] = pack.ParseLevel(s.risk)
	}
	return selectors, cmp.Or(errs[:]...)
}

// chooseHunks asks the user about each hunk of a preview, and limits the apply to the answers. No lock is
// held while it waits.
func chooseHunks(env *cli.Env, w *workspace.Workspace, rollback *takeback.Rollback) error {
	palette, err := diffPalette(env, w.Repo, "")
	if err != nil {
		return err
	}
	picker := &hunkpick.Picker{
		In: bufio.NewReader(env.Stdin), Out: env.Stderr, View: diffview.View{Palette: palette, Escape: true},
	}
	rollback.Options.KeepCommits, rollback.Options.OnlyHere = true, true
	receipt, err := rollback.Preview(picker.Review)
	if err != nil {
		return err
	}
	receiptview.Failures(env.Stderr, "Not offered: ", receipt)
	rollback.LimitToHunks(picker.Chosen, picker.Partial)
	rollback.Options.Apply = true
	return nil
}
