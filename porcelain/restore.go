package porcelain

import (
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"viberevert/plumbing/restore"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/takeback"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
)

type restoreOptions struct {
	source string
	dryRun bool
	format receiptFormat
}

func restoreCommand() cli.Command {
	return cli.Command{
		Name:    "restore",
		Group:   cli.Restore,
		Usage:   "PATH... [--source TARGET] [--dry-run] [--json | --markdown]",
		Summary: "Bring files back as they were",
		Description: `It acts at once, after an emergency checkpoint to which undo returns. Without --source,
each PATH comes back in its latest recorded version that differs from the present, so a
deleted file needs no search. With --source, @3 is the state after step 3, and @3^ the
state before it.

A folder comes back from one moment, and files added since stay. So do the index and HEAD.

` + targetHelp,
		Examples: []string{
			"git viberevert restore notes.md", "git viberevert restore src --source @t2^",
			"git viberevert restore .env --source '@{yesterday 17:00}'",
		},
		MaxArgs: cli.Unlimited,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			var options restoreOptions
			flags.StringVarP(&options.source, "source", "s", "", "take the files from `TARGET`")
			flags.BoolVarP(&options.dryRun, "dry-run", "n", false, "only show what it would do")
			options.format.bind(flags)
			return inWorkspaceOrFolder(func(env *cli.Env, w *workspace.Workspace, args []string) error {
				if len(args) == 0 {
					return cli.Usagef("name the files to bring back; `%s rollback` takes back a whole session",
						cli.Invocation)
				}
				if flags.Changed("source") && options.source == "" {
					return cli.Usagef("--source is empty")
				}
				return runRestore(env, w, args, options)
			})
		},
	}
}

func runRestore(env *cli.Env, w *workspace.Workspace, given []string, options restoreOptions) error {
	if err := options.format.validate(); err != nil {
		return err
	}
	var source *snapshot.Checkpoint
	if options.source != "" {
		moment, err := target.Moment(w, options.source)
		if err != nil {
			return err
		}
		source = &moment
	}
	var wanted []takeback.Wanted
	for _, text := range given {
		path, err := pathFromTop(w.Repo, text)
		if err != nil {
			return err
		}
		scope, err := pathScope(w.Repo, []string{text})
		if err != nil {
			return err
		}
		wanted = append(wanted, takeback.Wanted{Name: path, Scope: scope})
	}
	stop := showProgress(env, w, "Restoring")
	receipt, err := takeback.Restore(w, wanted, source, restore.Options{Apply: !options.dryRun})
	stop()
	if err != nil {
		return withRestoreHint(w, err, given)
	}
	return options.format.write(env, w.Repo, receipt, "")
}

// withRestoreHint explains a path that is a target, or that was copied from our output into a subfolder.
func withRestoreHint(w *workspace.Workspace, err error, given []string) error {
	if !errors.Is(err, takeback.ErrNoVersion) {
		return err
	}
	if hint := subfolderHint(w.Repo, given); hint != "" {
		return fmt.Errorf("%w.%s", err, hint)
	}
	if _, notTarget := target.Resolve(w, given[0]); notTarget == nil && len(given) > 1 {
		return fmt.Errorf("%w. Did you mean --source %s?", err, render.ShellWord(given[0]))
	}
	return fmt.Errorf("%w; `%s log -- PATH` lists a file's versions", err, cli.Invocation)
}
