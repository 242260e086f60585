package porcelain

import (
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
)

func endCommand() cli.Command {
	return cli.Command{
		Name:    "end",
		Group:   cli.Record,
		Summary: "Take a last checkpoint and close the session",
		Description: `It closes the session of start, shell or watch, one whose process was killed, or else
the newest one that an agent's hooks opened.`,
		Bind: func(*pflag.FlagSet) cli.Action { return inWorkspaceOrFolder(runEnd) },
	}
}

func runEnd(env *cli.Env, w *workspace.Workspace, _ []string) error {
	stop := showProgress(env, w, "Taking a checkpoint")
	s, err := session.EndCurrent(w)
	stop()
	if err != nil {
		return err
	}
	if s == nil {
		return errors.New("no session is active; open one with `git viberevert start`")
	}
	// The session has ended in any case, and `log` names the losses too.
	if spans, err := s.Spans(session.Query{Objects: w.Reader(), Joined: true}); err == nil {
		losses, _ := session.Losses(w.Reader(), spans)
		writeLosses(env.Stderr, "Lost", losses)
	}
	pruneWhenDue(w)
	updateSafeCopySoon(w)
	fmt.Fprintf(env.Stdout, "Session ended.\nID: %s\nEnded: %s\n", s.ID, timestamp(s.EndedAt))
	if !w.IsOutside() {
		fmt.Fprintf(env.Stdout, "Next: viberevert check --since %s\n", s.ID)
	}
	return nil
}
