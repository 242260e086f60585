package porcelain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"viberevert/plumbing/restore"
	"viberevert/plumbing/session"
	"viberevert/plumbing/takeback"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/child"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/receiptview"
	"viberevert/rules/config"
	"viberevert/rules/secrets"
)

type rollbackOptions struct {
	restore.Options
	selectors  rollbackSelectors
	skipVerify bool
	format     receiptFormat
	repeated   []string // the flags that an apply needs in order to match its preview
}

func rollbackCommand() cli.Command {
	return cli.Command{
		Name:    "rollback",
		Group:   cli.Restore,
		Usage:   "[TARGET] [--apply] [options] [-- PATH...]",
		Summary: "Take back a session, or return to a checkpoint",
		Description: `Without --apply it shows what it would do. An apply first takes an emergency
checkpoint, to which undo returns, and afterwards runs verify.commands.

For a session it takes back the session's own changes and commits, and keeps your
own. For a step or a turn it takes back that one and all after it; --step and --turn
keep the later ones. A checkpoint is restored whole.

Changes that may be the agent's or yours are listed apart. --unsure decides; without
it a terminal asks, and otherwise they stay. An apply exits 0 if all that was asked
for is back, 2 if it left conflicts, undecided changes or damage that no checkpoint can
repair, and 1 if it refused or failed.

The options from --only to --patch select files, and leave HEAD where it is. Repeats
of one add up, different ones must all match, and a rename goes back whole.

` + targetHelp,
		Examples: []string{
			"git viberevert rollback",
			"git viberevert rollback --apply",
			"git viberevert rollback @t3 --apply",
			"git viberevert rollback --turn 2 --merge --apply",
			"git viberevert rollback --risk high --except 'docs/**' --apply",
		},
		Operand: cli.TargetOperand,
		MaxArgs: cli.Unlimited,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			var options rollbackOptions
			flags.BoolVar(&options.Apply, "apply", false, "make the changes")
			flags.BoolVar(&options.Force, "force", false, "restore the exact state, over later work and commits")
			flags.BoolVar(&options.Merge, "merge", false, "leave conflict markers instead of refusing")
			flags.BoolVar(&options.KeepCommits, "keep-commits", false,
				"restore files and index, and leave HEAD and the branches")
			bindUnsure(flags, &options.Unsure, "take or keep the changes that may be the agent's or yours")
			options.selectors.bind(flags)
			flags.BoolVar(&options.skipVerify, "skip-verify", false, "do not run verify.commands")
			options.format.bind(flags)
			return inWorkspaceOrFolder(func(env *cli.Env, w *workspace.Workspace, args []string) error {
				args, paths := cutAtDash(flags, args)
				if len(args) > 1 {
					return cli.Usagef("give one target, and put paths after --")
				}
				for _, path := range paths {
					_ = flags.Set("only", path) // it takes any text
				}
				options.repeated = givenFlags(flags)
				return runRollback(env, w, firstOrEmpty(args), options)
			})
		},
	}
}

// givenFlags spells the flags that were given, for a shell.
func givenFlags(flags *pflag.FlagSet, except ...string) (words []string) {
	flags.Visit(func(flag *pflag.Flag) {
		if slices.Contains(except, flag.Name) {
			return
		}
		values := []string{flag.Value.String()}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			values = list.GetSlice()
		}
		for _, value := range values {
			if value == flag.NoOptDefVal {
				words = append(words, "--"+flag.Name)
			} else {
				words = append(words, "--"+flag.Name+"="+render.ShellWord(value))
			}
		}
	})
	return words
}

// interruptedRollback names the target of a rollback that was begun and not finished, or is empty.
func interruptedRollback(w *workspace.Workspace) string {
	name, err := restore.Interrupted(w)
	if err != nil || name == "undo" {
		return ""
	}
	return name
}

func runRollback(env *cli.Env, w *workspace.Workspace, name string, options rollbackOptions) error {
	if err := options.format.validate(); err != nil {
		return err
	}
	if options.Force && options.Merge {
		return cli.Usagef("give --merge to see conflicts or --force to overrule them, not both")
	}
	if name == "" {
		name = interruptedRollback(w)
	}
	named, err := target.Resolve(w, name)
	if err != nil {
		return explainPathAsTarget(env, err, name, "rollback -- ")
	}
	rollback, err := options.selectors.narrow(env, w, named, options.Options)
	if err != nil {
		return err
	}
	takesAllUnnamed := name == "" && options.Apply && !options.selectors.picksSome()
	if takesAllUnnamed {
		if err := confirmWholeWatch(env, named); err != nil {
			return err
		}
	}
	if err := askAboutUnsure(env, rollback); err != nil {
		return err
	}
	// The apply may restore the config, and its verify.commands then apply. But a config that came from
	// another machine must not run commands, so keep the present one for that case.
	settings := rollback.Target.Config(w)
	receipt, err := runOrOfferToKeepCommits(env, w, rollback)
	if err != nil {
		return err
	}
	if wrote := receipt.Applied && receipt.PreRollbackCheckpointID != nil; wrote && !options.skipVerify {
		if !rollback.Target.Checkpoint.Foreign {
			settings = rollback.Target.Config(w)
		}
		if err := verifyRollback(env, w, settings.Verify, receipt); err != nil {
			return err
		}
	}
	noteSubfolderHint(w.Repo, options.selectors.only, receipt)
	if name == "" {
		noteEarlierSessions(w, receipt)
	}
	apply := append([]string{cli.Invocation, "rollback", render.ShellWord(named.String())}, options.repeated...)
	if receipt.IsOnlyHeldUpByCommits() {
		apply = append(apply, "--keep-commits")
	}
	return options.format.write(env, w.Repo, receipt, strings.Join(append(apply, "--apply"), " "))
}

// noteEarlierSessions helps a user whose trouble is not in the latest session.
func noteEarlierSessions(w *workspace.Workspace, receipt *restore.Receipt) {
	if receipt.HasChanges() || len(receipt.Failures) > 0 || receipt.IsPartial() {
		return
	}
	if ids, err := session.IDs(w); err == nil && len(ids) > 1 {
		receipt.Notes = append(receipt.Notes,
			"This is only the latest session. `"+cli.Invocation+" sessions` lists the others.")
	}
}

// runOrOfferToKeepCommits runs the rollback. If only commits stand in its way, it asks a user at a terminal
// whether to leave them, and runs again.
func runOrOfferToKeepCommits(
	env *cli.Env, w *workspace.Workspace, rollback *takeback.Rollback,
) (*restore.Receipt, error) {
	run := func() (*restore.Receipt, error) {
		defer showProgress(env, w, "Rolling back")()
		return rollback.Run()
	}
	receipt, err := run()
	if err != nil {
		return receipt, err
	}
	if mayKeepCommits := receipt.IsRefused() && receipt.IsOnlyHeldUpByCommits(); !mayKeepCommits || !canAsk(env) {
		return receipt, nil
	}
	receiptview.Failures(env.Stderr, "", receipt)
	if !confirm(env, "Take the changes back in the working tree, and leave history alone?") {
		fmt.Fprintln(env.Stderr, "Nothing was changed.")
		return nil, cli.Exit(1)
	}
	rollback.Options.KeepCommits = true
	return run()
}

// verifyRollback runs the commands in order, at the top of the working tree, up to the first that fails.
func verifyRollback(env *cli.Env, w *workspace.Workspace, verify config.Verify, receipt *restore.Receipt) error {
	defer child.OutliveSignals()()
	for _, command := range verify.Commands {
		argv := append([]string{command.Command}, command.Args...)
		shown := strings.Join(secrets.MaskArgs(argv), " ")
		fmt.Fprintf(env.Stderr, "Verifying: %s\n", render.Line(shown))
		atTop := &cli.Env{Dir: w.Repo.Root, Stdin: env.Stdin, Stdout: env.Stderr, Stderr: env.Stderr}
		switch exit := child.Run(atTop, argv); {
		case exit.Err != nil:
			return receipt.FailVerification(w, "verify.commands: "+exit.Err.Error())
		case exit.Status != 0:
			return receipt.FailVerification(w,
				fmt.Sprintf("verify.commands: `%s` ended with status %d", shown, exit.Status))
		}
	}
	return nil
}

// confirmWholeWatch asks before a rollback without a target takes back a whole watch, which may hold hours of
// the user's own work.
func confirmWholeWatch(env *cli.Env, latest target.Target) error {
	s := latest.Session
	if s == nil || s.Kind != session.Watch {
		return nil
	}
	id := target.Short(s.ID)
	risk := fmt.Sprintf("is a watch, so it also holds all that you have typed since %s", localTime(s.StartedAt))
	if !canAsk(env) {
		return fmt.Errorf("the latest session %s; name what goes back: `--step N` for one step, `@N` for one and "+
			"all after it, or `%s` for all of it; `%s sessions` lists the others", risk, id, cli.Invocation)
	}
	fmt.Fprintf(env.Stderr, "Session %s %s.\n`--step N` takes back one step, and `@N` one and all after it.\n",
		id, risk)
	if !confirm(env, "Take back all of it?") {
		fmt.Fprintln(env.Stderr, "Nothing was changed.")
		return cli.Exit(1)
	}
	return nil
}
