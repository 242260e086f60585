package porcelain

import (
	"github.com/spf13/pflag"

	"viberevert/plumbing/restore"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
)

type stageOptions struct {
	restore.Options
	dryRun bool
	format receiptFormat
}

func stageCommand() cli.Command {
	return cli.Command{
		Name:    "stage",
		Group:   cli.Restore,
		Usage:   "[TARGET] [--force] [--dry-run] [--json | --markdown] [-- PATH...]",
		Summary: "Put the changes of a step, a turn or a session into the index",
		Description: `They can then be committed alone. No file is touched, and what you have staged stays.
Your own edits and those of other turns are left out, also within one file. So are
ignored files. Changes that build on others which are not staged are refused.

` + targetHelp,
		Examples: []string{"git viberevert stage @t1 && git commit", "git viberevert stage @4 -- src"},
		Operand:  cli.TargetOperand,
		MaxArgs:  cli.Unlimited,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			var options stageOptions
			flags.BoolVar(&options.Force, "force", false, "stage a conflicting file whole, as it was afterwards")
			flags.BoolVarP(&options.dryRun, "dry-run", "n", false, "only show what it would do")
			bindUnsure(flags, &options.Unsure, "with take, also stage the changes that may be yours")
			options.format.bind(flags)
			return inWorkspace(func(env *cli.Env, w *workspace.Workspace, args []string) error {
				args, paths := cutAtDash(flags, args)
				if len(args) > 1 {
					return cli.Usagef("give one target, and put paths after --")
				}
				return runStage(env, w, firstOrEmpty(args), paths, options)
			})
		},
	}
}

func runStage(env *cli.Env, w *workspace.Workspace, name string, paths []string, options stageOptions) error {
	if err := options.format.validate(); err != nil {
		return err
	}
	of, err := target.Resolve(w, name)
	if err != nil {
		return explainPathAsTarget(env, err, name, "stage -- ")
	}
	if options.Select, err = pathFilter(w.Repo, paths); err != nil {
		return err
	}
	options.Apply = !options.dryRun
	receipt, err := restore.Stage(w, of, options.Options)
	if err != nil {
		return err
	}
	noteSubfolderHint(w.Repo, paths, receipt)
	return options.format.write(env, w.Repo, receipt, "")
}
