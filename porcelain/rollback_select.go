package porcelain

import (
	"bufio"
	"cmp"

	"github.com/spf13/pflag"

	"viberevert/plumbing/changes"
	"viberevert/plumbing/check"
	"viberevert/plumbing/restore"
	"viberevert/plumbing/selection"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/hunkpick"
	"viberevert/porcelain/render/diffview"
	"viberevert/porcelain/render/receiptview"
	"viberevert/rules/pack"
	"viberevert/rules/report"
)

// rollbackSelectors are the flags that limit a rollback.
type rollbackSelectors struct {
	only, except, findings []string
	risk                   string
	step                   int
	patch                  bool
	flags                  *pflag.FlagSet
}

func (s *rollbackSelectors) bind(flags *pflag.FlagSet) {
	s.flags = flags
	flags.StringArrayVar(&s.only, "only", nil, "only files that match `GLOB`")
	flags.StringArrayVar(&s.except, "except", nil, "no files that match `GLOB`")
	flags.StringVar(&s.risk, "risk", "", "only files with a finding of `LEVEL` or higher")
	flags.StringArrayVar(&s.findings, "finding", nil, "only the files of the finding, or the rule, with this `ID`")
	flags.IntVar(&s.step, "step", 0, "only step `N`, keeping the later ones")
	flags.BoolVarP(&s.patch, "patch", "p", false, "choose hunks, as git restore -p does, and apply them")
}

// narrow turns the selectors into options, and returns the target that they apply to.
func (s *rollbackSelectors) narrow(env *cli.Env, w *workspace.Workspace, to target.Target, options *restore.Options) (target.Target, error) {
	selectors, err := s.parse(w)
	if err == nil && selectors.Alone {
		if to.Session == nil || s.step < 0 {
			return to, cli.Usagef("--step takes a session, and the number of one of its steps")
		}
		to, err = to.At(w, s.step, 0)
	}
	options.OnlyHere = s.patch || len(s.only)+len(s.findings) > 0 || selectors.Risk != ""
	if err == nil && selectors.Any() {
		reading := to.Read(w)
		defer reading.Close()
		options.Alone = selectors.Alone
		options.Select, err = selectors.Select(reading, func(set *changes.Set) ([]report.Finding, error) { return findingsIn(w, to, set) })
	}
	if err == nil && s.patch {
		err = chooseHunks(env, w, to, options)
	}
	return to, err
}

func (s *rollbackSelectors) parse(w *workspace.Workspace) (selectors selection.Selectors, err error) {
	selectors = selection.Selectors{Findings: s.findings, Alone: s.flags.Changed("step")}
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

// findingsIn judges changes as `check` does for the target.
func findingsIn(w *workspace.Workspace, of target.Target, set *changes.Set) ([]report.Finding, error) {
	judge, err := check.NewJudge(w, of.Config(w))
	if err != nil {
		return nil, err
	}
	assessment, err := judge.AssessSession(set, of.Session)
	return assessment.Findings(), err
}

// chooseHunks asks about a preview, which holds no lock, and limits the apply to the answers.
func chooseHunks(env *cli.Env, w *workspace.Workspace, to target.Target, options *restore.Options) error {
	palette, err := diffPalette(env, w.Repo, "")
	if err != nil {
		return err
	}
	picker := &hunkpick.Picker{In: bufio.NewReader(env.Stdin), Out: env.Stderr, View: diffview.View{Palette: palette, Escape: true}}
	preview := *options
	preview.Apply, preview.KeepCommits, preview.Review = false, true, picker.Review
	receipt, err := restore.Rollback(w, to, preview)
	if err != nil {
		return err
	}
	receiptview.Failures(env.Stderr, "Not offered: ", receipt)
	options.Apply, options.Partial, options.Select = true, picker.Partial, func(path string) bool { return picker.Chosen[path] }
	return nil
}
