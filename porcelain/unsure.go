package porcelain

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"viberevert/plumbing/places"
	"viberevert/plumbing/restore"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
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

// askAboutUnsure lets the user at a terminal decide, before an apply takes the lock. No answer leaves it undecided.
func askAboutUnsure(env *cli.Env, w *workspace.Workspace, to target.Target, options restore.Options) (restore.Decision, error) {
	needsDecision := options.Apply && !options.Force && options.Unsure == restore.Undecided
	if !needsDecision || to.Session == nil || !canAsk(env) {
		return options.Unsure, nil
	}
	if inDoubt, err := to.Session.MayHaveUnsure(); err != nil || !inDoubt {
		return options.Unsure, nil // the apply reports any damage
	}
	options.Apply, options.Review = false, func(snapshot.Objects, []snapshot.Change) error { return nil }
	preview, err := places.Rollback(w, to, options)
	if err != nil || len(preview.Unsure) == 0 {
		return restore.Undecided, err
	}
	receiptview.Unsure(env.Stderr, preview)
	for {
		switch answer, answered := ask(env, "Take these back too, or keep them? [t/K] "); {
		case !answered:
			return restore.Undecided, nil
		case answer == "t" || answer == "take":
			return restore.TakeUnsure, nil
		case answer == "" || answer == "k" || answer == "keep":
			return restore.KeepUnsure, nil
		}
	}
}

func canAsk(env *cli.Env) bool { return cli.IsTerminal(env.Stdin) && cli.IsTerminal(env.Stderr) }

// ask puts a question on the terminal, and returns the answer in lower case.
func ask(env *cli.Env, question string) (answer string, answered bool) {
	fmt.Fprint(env.Stderr, question)
	line, err := bufio.NewReader(env.Stdin).ReadString('\n') // a terminal gives one line at a time
	if err != nil {
		fmt.Fprintln(env.Stderr)
	}
	return strings.ToLower(strings.TrimSpace(line)), err == nil
}
