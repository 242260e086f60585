package porcelain

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"viberevert/plumbing/restore"
	"viberevert/plumbing/takeback"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render/receiptview"
)

type undoOptions struct {
	restore.Options
	dryRun   bool
	format   receiptFormat
	repeated []string
}

func undoCommand() cli.Command {
	return cli.Command{
		Name:    "undo",
		Group:   cli.Restore,
		Usage:   "[--apply | --dry-run] [--force] [--keep-commits] [--json | --markdown]",
		Summary: "Take back the last rollback, restore or stage",
		Description: `It acts at once, and a second undo takes back the first. If a session has worked
since, it shows what it would do and asks; without a terminal it then needs --apply.

Work that was done since is kept. Where it cannot be merged, the file is named, and
that version is in the new emergency checkpoint.`,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			var options undoOptions
			flags.BoolVar(&options.Apply, "apply", false, "do not ask, even if a session has worked since")
			flags.BoolVarP(&options.dryRun, "dry-run", "n", false, "only show what it would do")
			flags.BoolVar(&options.Force, "force", false,
				"restore the emergency checkpoint whole, over later work and commits")
			flags.BoolVar(&options.KeepCommits, "keep-commits", false,
				"restore files and index, and leave HEAD and the branches")
			options.format.bind(flags)
			return inWorkspaceOrFolder(func(env *cli.Env, w *workspace.Workspace, _ []string) error {
				if options.Apply && options.dryRun {
					return cli.Usagef("give --apply or --dry-run, not both")
				}
				options.repeated = givenFlags(flags, "dry-run")
				return runUndo(env, w, options)
			})
		},
	}
}

func runUndo(env *cli.Env, w *workspace.Workspace, options undoOptions) error {
	if err := options.format.validate(); err != nil {
		return err
	}
	if isMeant := options.Apply || options.Force || options.dryRun; !isMeant {
		if err := confirmStaleUndo(env, w, options); err != nil {
			return err
		}
	}
	options.Apply = !options.dryRun
	stop := showProgress(env, w, "Undoing")
	receipt, err := takeback.Undo(w, options.Options)
	stop()
	if err != nil {
		return err
	}
	return options.format.write(env, w.Repo, receipt, options.applyCommand())
}

func (o undoOptions) applyCommand() string {
	return strings.Join(append(append([]string{cli.Invocation, "undo"}, o.repeated...), "--apply"), " ")
}

// confirmStaleUndo asks before an undo if a session has worked since the rollback. It returns an error if the
// undo must not go ahead.
func confirmStaleUndo(env *cli.Env, w *workspace.Workspace, options undoOptions) error {
	later, err := takeback.WorkedSinceUndoPoint(w)
	if err != nil || later == nil {
		return err
	}
	preview, err := takeback.Undo(w, options.Options)
	if err != nil {
		return err
	}
	doubt := fmt.Sprintf("%s has worked since what undo takes back", target.Short(later.ID))
	if !canAsk(env) {
		if err := options.format.print(env, w.Repo, preview, options.applyCommand()); err != nil {
			return err
		}
		return fmt.Errorf("%s, so nothing was changed. --apply goes ahead; `%s rollback` takes back that work",
			doubt, cli.Invocation)
	}
	colors, _ := options.format.color.resolve(env, w.Repo) // after a bad colour setting, plain text will do
	receiptview.Terminal(env.Stderr, preview, "", colors)
	if !confirm(env, doubt+". Undo all the same?") {
		fmt.Fprintf(env.Stderr, "Nothing was changed. `%s rollback` takes back that work.\n", cli.Invocation)
		return cli.Exit(1)
	}
	return nil
}
