package porcelain

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"viberevert/plumbing/places"
	"viberevert/plumbing/restore"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/child"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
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
		Usage:   "[TARGET] [--apply] [options]",
		Summary: "Take back a session, or return to a checkpoint",
		Description: `Without --apply it shows what it would do. An apply first takes an emergency
checkpoint, to which undo returns, and afterwards runs verify.commands.

For a session it takes back the session's own changes and commits, and keeps your
own. For a step or a turn it takes back that one and all after it. A checkpoint is
restored whole.

Changes that may be the agent's or yours are listed apart. --unsure decides; without
it a terminal asks, and otherwise they stay. An apply exits 0 if all that was asked
for is back, 2 if it left undecided changes or damage that no checkpoint can repair,
and 1 if it refused or failed.

The options from --only to --patch select files, and leave HEAD where it is. Repeats
of one add up, different ones must all match, and a rename goes back whole.

` + targetHelp,
		Examples: []string{
			"git viberevert rollback",
			"git viberevert rollback --apply",
			"git viberevert rollback @t3 --apply",
			"git viberevert rollback --risk high --except 'docs/**' --apply",
		},
		Operand: cli.TargetOperand,
		MaxArgs: 1,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			var options rollbackOptions
			flags.BoolVar(&options.Apply, "apply", false, "make the changes")
			flags.BoolVar(&options.Force, "force", false, "with --apply: restore the exact state, over later work and commits")
			flags.BoolVar(&options.KeepCommits, "keep-commits", false, "restore files and index, and leave HEAD and the branches")
			bindUnsure(flags, &options.Unsure, "take or keep the changes that may be the agent's or yours")
			options.selectors.bind(flags)
			flags.BoolVar(&options.skipVerify, "skip-verify", false, "do not run verify.commands")
			options.format.bind(flags)
			return inWorkspaceOrFolder(func(env *cli.Env, w *workspace.Workspace, args []string) error {
				options.repeated = givenFlags(flags)
				return runRollback(env, w, optional(args), options)
			})
		},
	}
}

// givenFlags spells the flags that were given, for a shell.
func givenFlags(flags *pflag.FlagSet) (words []string) {
	flags.Visit(func(flag *pflag.Flag) {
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

func runRollback(env *cli.Env, w *workspace.Workspace, name string, options rollbackOptions) error {
	if err := options.format.validate(); err != nil {
		return err
	}
	if options.Force && !options.Apply && !options.selectors.patch {
		return cli.Usagef("--force needs --apply")
	}
	if name == "" {
		if interrupted, err := restore.Interrupted(w); err == nil && interrupted != "undo" {
			name = interrupted
		}
	}
	named, err := target.Resolve(w, name)
	if err != nil {
		return err
	}
	to, err := options.selectors.narrow(env, w, named, &options.Options)
	if err != nil {
		return err
	}
	if options.Unsure, err = askAboutUnsure(env, w, to, options.Options); err != nil {
		return err
	}
	// A config that comes from another machine with the checkpoint does not get to run commands.
	settings := to.Config(w)
	stop := showProgress(env, w, "Rolling back")
	receipt, err := places.Rollback(w, to, options.Options)
	stop()
	if err == nil && receipt.Applied && receipt.PreRollbackCheckpointID != nil && !options.skipVerify {
		if !to.Checkpoint.Foreign {
			settings = to.Config(w)
		}
		err = verifyRollback(env, w, settings.Verify, receipt)
	}
	if err != nil {
		return err
	}
	apply := append([]string{cli.Invocation, "rollback", render.ShellWord(named.String())}, options.repeated...)
	return options.format.write(env, receipt, strings.Join(append(apply, "--apply"), " "))
}

// verifyRollback runs the commands in order, at the top of the working tree, up to the first that fails.
func verifyRollback(env *cli.Env, w *workspace.Workspace, verify config.Verify, receipt *restore.Receipt) error {
	defer child.OutliveSignals()()
	for _, command := range verify.Commands {
		argv := append([]string{command.Command}, command.Args...)
		shown := strings.Join(secrets.MaskArgs(argv), " ")
		fmt.Fprintf(env.Stderr, "Verifying: %s\n", render.Line(shown))
		switch exit := child.Run(&cli.Env{Dir: w.Repo.Root, Stdin: env.Stdin, Stdout: env.Stderr, Stderr: env.Stderr}, argv); {
		case exit.Err != nil:
			return receipt.FailVerification(w, "verify.commands: "+exit.Err.Error())
		case exit.Status != 0:
			return receipt.FailVerification(w, fmt.Sprintf("verify.commands: `%s` ended with status %d", shown, exit.Status))
		}
	}
	return nil
}
