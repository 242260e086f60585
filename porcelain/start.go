package porcelain

import (
	"fmt"

	"github.com/spf13/pflag"

	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/rules/config"
)

const taskUsage = "`TEXT` that says what the session is for"

func startCommand() cli.Command {
	return cli.Command{
		Name:        "start",
		Group:       cli.Record,
		Usage:       "[--task TEXT]",
		Summary:     "Take a checkpoint and open a session",
		Description: "For an agent that you do not start from a command line. `end` closes the session.",
		Bind: func(flags *pflag.FlagSet) cli.Action {
			task := flags.String("task", "", taskUsage)
			return inWorkspace(func(env *cli.Env, w *workspace.Workspace, _ []string) error {
				return runStart(env, w, *task)
			})
		},
	}
}

func runStart(env *cli.Env, w *workspace.Workspace, task string) error {
	source, err := config.Read(w.Repo.Root)
	if err != nil {
		return err
	}
	s, err := startSession(env, w, session.Options{Kind: session.Manual, Task: task, Config: source})
	if err != nil {
		return err
	}
	fmt.Fprintf(env.Stdout, "Session started.\nID: %s\n", s.ID)
	if s.Task != "" {
		fmt.Fprintf(env.Stdout, "Task: %s\n", render.Line(s.Task))
	}
	fmt.Fprintf(env.Stdout, "Checkpoint: %s\nStarted: %s\n", s.CheckpointID, timestamp(s.StartedAt))
	return nil
}

// startSession opens a session, and names on stderr what it does not protect.
func startSession(env *cli.Env, w *workspace.Workspace, options session.Options) (*session.Session, error) {
	stop := showProgress(env, w, "Taking a checkpoint")
	s, skipped, err := session.Start(w, options)
	stop()
	if err != nil {
		return nil, err
	}
	writeUnprotected(env.Stderr, w, skipped)
	updateSafeCopySoon(w)
	return s, nil
}
