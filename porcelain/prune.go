package porcelain

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"

	"viberevert/plumbing/prune"
	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/rules/config"
)

func pruneCommand() cli.Command {
	return cli.Command{
		Name:    "prune",
		Group:   cli.Store,
		Usage:   "[--apply] [--auto]",
		Summary: "Thin and remove old sessions and checkpoints",
		Description: `Without --apply it shows what it would do. The budgets are those under retention in
.viberevert.yml. It also runs by itself, in the background, at most once a day.

It keeps named checkpoints, the latest sessions, open ones, and what undo needs. A
record that alone holds commits of the project loses only its ignored and large files.`,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			apply := flags.Bool("apply", false, "make the changes")
			auto := flags.Bool("auto", false,
				"as the daily run: spare the latest session and the last day, whatever the config says")
			return inWorkspaceOrFolder(func(env *cli.Env, w *workspace.Workspace, _ []string) (err error) {
				defer func() { notePrune(w, err, *apply, *auto) }()
				budget, err := pruneBudget(w, *auto)
				if err != nil {
					return err
				}
				return runPrune(env, w, budget, *apply, *auto)
			})
		},
	}
}

// pruneBudget returns the retention in the config. The automatic prune ignores a value that an agent has
// lowered there.
func pruneBudget(w *workspace.Workspace, auto bool) (config.Retention, error) {
	if auto {
		return session.UsersRetention(w)
	}
	settings, err := config.Load(w.Repo.Root)
	if err != nil {
		return config.Retention{}, err
	}
	return settings.Retention, nil
}

func runPrune(env *cli.Env, w *workspace.Workspace, budget config.Retention, apply, auto bool) error {
	if apply {
		if err := session.CloseAllAbandoned(w); err != nil {
			return err
		}
	}
	plan, err := prune.ByBudget(w, budget, auto)
	if err != nil {
		return err
	}
	if apply {
		if err := plan.Apply(); err != nil {
			return err
		}
		if err := prune.TidyOutside(w); err != nil {
			return err
		}
		eraseFromSafeCopy(env, w)
	}
	for _, action := range plan.Actions {
		writePruneAction(env.Stdout, action, apply)
	}
	for _, kept := range plan.KeptForCommits {
		fmt.Fprintf(env.Stdout, "Keeping %s: it alone holds commits of the project, "+
			"which `git viberevert drop %s` lists\n", render.Line(kept.String()), kept.ID)
	}
	writeLeftPartial(env.Stdout, plan)
	writePruneSummary(env.Stdout, plan, budget, apply)
	return nil
}

// notePrune stores the failure of an automatic prune, which nobody sees, for doctor. A prune that succeeds clears it.
func notePrune(w *workspace.Workspace, outcome error, applied, auto bool) {
	isNews := auto || outcome == nil
	if applied && isNews {
		_ = prune.NoteOutcome(w, outcome) // if the disk refuses this, other commands will say so
	}
}

func writePruneAction(out io.Writer, action prune.Action, applied bool) {
	remove, thin, release := "Would remove", "Would thin", "Would release"
	if applied {
		remove, thin, release = "Removed", "Thinned", "Released"
	}
	record := render.Line(action.String())
	if action.Removes {
		fmt.Fprintf(out, "%s %s: %s\n", remove, record, action.Reason)
	}
	if action.Thinned != nil {
		fmt.Fprintf(out, "%s %s from %d checkpoints to %d: %s\n",
			thin, record, len(action.Checkpoints), len(session.Checkpoints(action.Thinned)), action.Reason)
	}
	if action.Releases {
		fmt.Fprintf(out, "%s the ignored and large files of %s: %s\n", release, record, action.Reason)
	}
}

func writePruneSummary(out io.Writer, plan *prune.Plan, budget config.Retention, applied bool) {
	before, after := float64(plan.Before)/(1<<20), float64(plan.After)/(1<<20)
	switch {
	case len(plan.Actions) == 0:
		fmt.Fprintf(out, "Nothing to prune. The records take %.1f MB of %d.\n", after, budget.MaxSizeMB)
	case applied:
		fmt.Fprintf(out, "The records took %.1f MB, and now take %.1f MB of %d. "+
			"Git's own gc frees its share of the room.\n", before, after, budget.MaxSizeMB)
	default:
		fmt.Fprintf(out, "The records take %.1f MB, and would take %.1f MB of %d.\nTo apply: %s prune --apply\n",
			before, after, budget.MaxSizeMB, cli.Invocation)
	}
	if after > float64(budget.MaxSizeMB) {
		fmt.Fprintln(out, "That is over the budget, in records that prune never removes; `git viberevert drop` does.")
	}
}

func writeLeftPartial(out io.Writer, plan *prune.Plan) {
	for _, r := range plan.LeftPartial() {
		fmt.Fprintf(out, "Note: %s worked beside a session that goes, so its rollback then needs --force.\n", r)
	}
}

// pruneWhenDue starts the daily prune as a process of its own, which nobody waits for.
func pruneWhenDue(w *workspace.Workspace) {
	if !prune.ClaimDailyRun(w) {
		return
	}
	background := detached(w.Repo.Root, "prune", "--auto", "--apply")
	background.Env = append(os.Environ(), "GIT_DIR="+w.Repo.GitDir, "GIT_WORK_TREE="+w.Repo.Root)
	_ = background.Start() // if it fails, tomorrow's prune does the work
}
