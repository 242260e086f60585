package porcelain

import (
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"viberevert/git"
	"viberevert/plumbing/prune"
	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
)

func dropCommand() cli.Command {
	return cli.Command{
		Name:    "drop",
		Group:   cli.Store,
		Usage:   "TARGET [--apply]",
		Summary: "Remove one checkpoint, or one whole session",
		Description: `Without --apply it shows what would be lost. It also removes what prune keeps, and
cannot be undone. A copy on a backup remote stays.

What only the private store held is erased at once, and so are its files from outside
any repository. The rest stays until git's own gc; git gc --prune=now does that now.`,
		Examples: []string{"git viberevert drop before-refactor --apply"},
		Operand:  cli.TargetOperand,
		MaxArgs:  1,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			apply := flags.Bool("apply", false, "remove it")
			return inWorkspaceOrFolder(func(env *cli.Env, w *workspace.Workspace, args []string) error {
				return runDrop(env, w, firstOrEmpty(args), *apply)
			})
		},
	}
}

func runDrop(env *cli.Env, w *workspace.Workspace, name string, apply bool) error {
	if name == "" {
		return cli.Usagef("name the checkpoint or the session to drop")
	}
	if apply {
		if err := session.CloseAllAbandoned(w); err != nil {
			return err
		}
	}
	drop, err := prune.ByName(w, name)
	if err != nil {
		return err
	}
	verb := "Would drop"
	next := fmt.Sprintf("To apply: %s drop %s --apply", cli.Invocation, render.ShellWord(drop.Record.ID))
	if apply {
		if err := drop.Apply(); err != nil {
			return err
		}
		verb, next = "Dropped", "If it caught a secret, `git gc --prune=now` erases the bytes that nothing else holds."
		if w.IsOutside() {
			next = "The bytes that no other record holds are erased."
		} else if eraseFromSafeCopy(env, w) {
			next += "\nAfter that, `" + cli.Invocation + " recover --update` takes them out of the safe copy."
		}
	}
	fmt.Fprintf(env.Stdout, "%s %s.\n", verb, render.Line(drop.Record.String()))
	writeDropLosses(env.Stdout, drop)
	fmt.Fprintln(env.Stdout, next)
	return nil
}

func writeLostCommits(out io.Writer, commits []git.LogEntry) {
	if len(commits) > 0 {
		fmt.Fprintf(out, "Nothing else holds %s of the project; `git branch NAME %s` saves the newest:\n",
			render.Count(len(commits), "commit"), commits[0].ID.Short())
	}
	for _, commit := range commits {
		fmt.Fprintf(out, "  %s %s\n", commit.ID.Short(), render.Line(commit.Subject))
	}
}

func writeDropLosses(out io.Writer, drop *prune.Drop) {
	writeLostCommits(out, drop.LostCommits)
	if drop.EndsUndo {
		fmt.Fprintln(out, "Note: without it, the last rollback cannot be undone.")
	}
	for _, sharer := range drop.Sharers {
		fmt.Fprintf(out, "Note: %s holds one of the same states, and stays.\n", render.Line(sharer.String()))
	}
	for _, guest := range drop.Guests {
		if guest.Store == "" {
			fmt.Fprintf(out, "Note: its part in %s stays; drop it there as %s.\n",
				render.Line(guest.Root), render.Line(guest.ID))
		}
	}
	if drop.OutsideStore != "" {
		fmt.Fprintf(out, "Note: other records may hold the same outside files. Deleting %s erases them all.\n",
			render.Line(drop.OutsideStore))
	}
	writeLeftPartial(out, drop.Plan)
}
