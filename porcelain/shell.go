package porcelain

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/pflag"

	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/child"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/guard"
	"viberevert/porcelain/shellloop"
	"viberevert/porcelain/shellpty"
	"viberevert/rules/config"
	"viberevert/rules/policy"
)

func shellCommand() cli.Command {
	return cli.Command{
		Name:    "shell",
		Group:   cli.Record,
		Usage:   "[--task TEXT] [--pty]",
		Summary: "Type commands inside a session, with a checkpoint before each",
		Description: `Each line is checked against commands.guard and commands.require_confirm, and one
that may write becomes a step that you can roll back. Leave with exit or Ctrl-D.

The plain prompt runs one program a line: it knows quotes, but no variables, globs,
pipes or cd. With --pty you get your own interactive Bash, where both lists block.`,
		Examples: []string{`git viberevert shell --task "try the migration"`, "git viberevert shell --pty"},
		Bind: func(flags *pflag.FlagSet) cli.Action {
			task := flags.String("task", "", taskUsage)
			pty := flags.Bool("pty", false, "run an interactive Bash, guarded at its prompt")
			return inWorkspace(func(env *cli.Env, w *workspace.Workspace, _ []string) error {
				return runShell(env, w, *task, *pty)
			})
		},
	}
}

func runShell(env *cli.Env, w *workspace.Workspace, task string, pty bool) error {
	interact := shellloop.Run
	if pty {
		bash, err := shellpty.FindBash(env)
		if err != nil {
			return err
		}
		interact = bash.Run
	}
	source, settings, err := config.LoadWithSource(w.Repo.Root)
	if err != nil {
		return err
	}
	s, err := startSession(env, w, session.Options{Kind: session.Shell, Task: task, Config: source})
	if err != nil {
		return err
	}
	signals, stop := child.CatchSignals()
	defer stop()
	if cli.IsTerminal(env.Stdin) {
		fmt.Fprintf(env.Stderr, "Recording session %s. Leave with exit or Ctrl-D.\n", s.ID)
	}
	shell := &guard.Shell{
		Workspace: w, Session: s, Policy: policy.New(settings, w.Repo.Root),
		ShowProgress: func() func() { return showProgress(env, w, "Taking a checkpoint") },
	}
	return leaveShell(env, shell, interact(env, shell, signals))
}

// leaveShell closes the shell's own session, and never another.
func leaveShell(env *cli.Env, shell *guard.Shell, outcome error) error {
	outcome = cmp.Or(outcome, shell.CheckSession())
	if errors.Is(outcome, guard.ErrEnded) {
		fmt.Fprintf(env.Stderr, "viberevert: %v\n", outcome)
		outcome = nil
	}
	if errors.Is(shell.Session.Reload(), fs.ErrNotExist) {
		return outcome
	}
	return cmp.Or(closeSession(env, shell.Workspace, shell.Session), outcome)
}
