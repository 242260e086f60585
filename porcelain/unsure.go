package porcelain

import (
	"github.com/spf13/pflag"

	"viberevert/plumbing/restore"
	"viberevert/plumbing/takeback"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render/receiptview"
)

// unsureFlag is the value of --unsure.
type unsureFlag struct{ decision *restore.Decision }

func (f unsureFlag) String() string { return string(*f.decision) }
func (f unsureFlag) Type() string   { return "take|keep" }

func (f unsureFlag) Set(text string) (err error) {
	*f.decision, err = restore.ParseDecision(text)
	return err
}

func bindUnsure(flags *pflag.FlagSet, decision *restore.Decision, usage string) {
	flags.Var(unsureFlag{decision}, "unsure", usage)
}

// askAboutUnsure lets a user at a terminal decide on the unsure changes, before an apply takes the lock.
// Without an answer they stay undecided.
func askAboutUnsure(env *cli.Env, rollback *takeback.Rollback) error {
	options := &rollback.Options
	s := rollback.Target.Session
	needsDecision := options.Apply && !options.Force && options.Unsure == restore.Undecided
	if !needsDecision || s == nil || !canAsk(env) {
		return nil
	}
	if inDoubt, _ := s.MayHaveUnsure(); !inDoubt {
		return nil // the apply reports any damage
	}
	preview, err := rollback.Preview(nil)
	if err != nil || len(preview.Unsure) == 0 {
		return err
	}
	receiptview.Unsure(env.Stderr, preview)
	for options.Unsure == restore.Undecided {
		switch answer, answered := ask(env, "Take these back too, or keep them? [t/K] "); {
		case !answered:
			return nil
		case answer == "t" || answer == "take":
			options.Unsure = restore.TakeUnsure
		case answer == "" || answer == "k" || answer == "keep":
			options.Unsure = restore.KeepUnsure
		}
	}
	return nil
}
