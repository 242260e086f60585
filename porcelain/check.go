package porcelain

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"

	"github.com/spf13/pflag"

	"viberevert/plumbing/check"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/rules/config"
	"viberevert/rules/report"
)

func checkCommand() cli.Command {
	return cli.Command{
		Name:    "check",
		Group:   cli.Check,
		Usage:   "[--since BASE] [--staged] [options]",
		Summary: "Check changes against the risk rules, and save a report",
		Description: `It compares BASE with the working tree, untracked files included, or with the index.
BASE is a session, a checkpoint or a git revision. Without one it is the active
session, else the latest one if HEAD has not moved since it ended, else HEAD. Of a
session that an agent's hooks recorded, your own changes are left out.

The exit status is 2 if a finding reaches risk.block_on, and 1 if the check failed.`,
		Examples: []string{
			"git viberevert check", "git viberevert check --staged", "git viberevert check --since origin/main --sarif",
		},
		Bind: func(flags *pflag.FlagSet) cli.Action {
			var options check.Options
			var format reportFormat
			flags.StringVar(&options.Since, "since", "", "the `BASE` to compare with")
			flags.BoolVar(&options.Staged, "staged", false, "check what is about to be committed")
			flags.StringVar(&options.Task, "task", "",
				"`TEXT` that says what the change is for, to find work beyond it")
			format.bind(flags)
			return inWorkspace(func(env *cli.Env, w *workspace.Workspace, _ []string) error {
				// A script's unset variable must not pass for a clean check of something else.
				if flags.Changed("since") && options.Since == "" {
					return cli.Usagef("--since is empty")
				}
				return runCheck(env, w, options, format)
			})
		},
	}
}

func runCheck(env *cli.Env, w *workspace.Workspace, options check.Options, format reportFormat) error {
	if err := format.validate(); err != nil {
		return err
	}
	// For `commit -a` and `commit PATH`, git uses a temporary index. A relative path to it counts from the
	// top of the working tree.
	options.IndexFile = os.Getenv("GIT_INDEX_FILE")
	if options.IndexFile != "" && !filepath.IsAbs(options.IndexFile) {
		options.IndexFile = filepath.Join(w.Repo.Root, options.IndexFile)
	}
	stop := showProgress(env, w, "Checking")
	result, err := check.Run(w, options)
	stop()
	if err != nil {
		return err
	}
	if options.Since == "" && !options.Staged {
		fmt.Fprintf(env.Stderr, "Checking since %s.\n", chosenBase(result.File))
	}
	if s := result.Settings.FrozenBy; s != nil {
		if present, err := config.Load(w.Repo.Root); err != nil || !reflect.DeepEqual(present, result.Settings.Config) {
			fmt.Fprintf(env.Stderr, "The config has changed. This check uses it as it stood when session %s began.\n",
				s.ID)
		}
	}
	if len(result.NotChecked) > 0 {
		fmt.Fprintf(env.Stderr, "Not the session's work, and so not checked: %s. `--since HEAD` checks all.\n",
			listSome(result.NotChecked, maxSummaryNames))
	}
	// The verdict counts even if the report cannot be saved, as in a read-only checkout.
	if err := check.Save(w, result.File); err != nil {
		fmt.Fprintf(env.Stderr, "warning: %s\n", render.Line(err.Error()))
	}
	if err := format.write(env, result.File, result.Settings.Risk.WarnOn); err != nil || !result.Blocked() {
		return err
	}
	fmt.Fprintf(env.Stderr, "Blocked: a finding reaches risk.block_on (%s). "+
		"For a prompt that asks your agent to fix it: %s prompt-fix %s\n",
		result.Settings.Risk.BlockOn, cli.Invocation, selectorOf(result.File))
	return cli.Exit(check.BlockedStatus)
}

func chosenBase(file report.File) string {
	switch file.SinceKind {
	case report.SinceActiveSession:
		return "the start of the active session, " + file.SinceRef
	case report.SinceSessionID:
		return "the start of the latest session, " + file.SinceRef
	}
	return file.SinceRef
}

// selectorOf is the flag that selects a saved report.
func selectorOf(file report.File) string {
	if file.Kind == report.SessionBound {
		return "--session " + file.ReportID
	}
	return "--report " + file.ReportID
}
