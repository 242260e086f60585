package porcelain

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/spf13/pflag"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
)

func sessionsCommand() cli.Command {
	return cli.Command{
		Name:    "sessions",
		Group:   cli.Inspect,
		Usage:   "[--json]",
		Summary: "List the sessions, newest first",
		Bind: func(flags *pflag.FlagSet) cli.Action {
			asJSON := flags.Bool("json", false, "print JSON")
			return inWorkspaceOrFolder(func(env *cli.Env, w *workspace.Workspace, _ []string) error { return runSessions(env, w, *asJSON) })
		},
	}
}

type sessionRow struct {
	ID           string       `json:"id"`
	CheckpointID string       `json:"checkpoint_id"`
	Status       string       `json:"status"`
	StartedAt    string       `json:"started_at"`
	EndedAt      *string      `json:"ended_at"`
	Task         *string      `json:"task"`
	Path         string       `json:"path"`
	Ref          string       `json:"ref"`
	Commit       git.ID       `json:"commit"`
	Kind         session.Kind `json:"kind"`
	AgentCommand string       `json:"agent_command,omitempty"`
	Worktree     string       `json:"worktree,omitempty"`
	Interrupted  bool         `json:"interrupted,omitempty"`
}

func newSessionRow(w *workspace.Workspace, s *session.Session) sessionRow {
	row := sessionRow{
		ID: s.ID, CheckpointID: s.CheckpointID, Status: "active", StartedAt: timestamp(s.StartedAt), Task: nullable(s.Task),
		Path: w.Relative(s.Path()), Ref: workspace.SessionRefs + s.ID, Commit: s.Start,
		Kind: s.Kind, AgentCommand: s.AgentCommand, Worktree: s.Worktree, Interrupted: s.Interrupted,
	}
	if s.Ended() {
		row.Status, row.EndedAt = "ended", nullable(timestamp(s.EndedAt))
	}
	return row
}

func runSessions(env *cli.Env, w *workspace.Workspace, asJSON bool) error {
	sessions, damaged, err := session.List(w)
	if err != nil {
		return err
	}
	warnOfDamaged(env, damaged)
	rows := []sessionRow{}
	table := [][]string{{"ID", "STATUS", "STARTED", "TASK"}}
	for _, s := range sessions {
		row := newSessionRow(w, s)
		if rows = append(rows, row); s.Interrupted {
			row.Status += " (interrupted)"
		}
		table = append(table, []string{s.ID, row.Status, row.StartedAt, render.Shorten(cmp.Or(s.Task, s.AgentCommand, "-"), 60)})
	}
	if asJSON {
		return render.JSON(env.Stdout, rows)
	}
	if len(rows) == 0 {
		fmt.Fprintln(env.Stdout, "No sessions yet. Record one with `git viberevert run COMMAND`.")
		return nil
	}
	return render.Table(env.Stdout, table)
}

func warnOfDamaged(env *cli.Env, damaged []session.Damage) {
	for _, damage := range damaged {
		kind := "schema_invalid"
		if errors.Is(damage.Err, fs.ErrNotExist) {
			kind = "crash_interrupted"
		}
		fmt.Fprintf(env.Stderr, "warning: %s: %s: %s\n", kind, damage.ID, render.Line(damage.Err.Error()))
	}
}

func writeSessionHeading(out io.Writer, s *session.Session, width int) {
	agent := render.Fit(cmp.Or(s.AgentCommand, string(s.Kind)), maxAgentWidth)
	fmt.Fprintf(out, "Session %s (%s), %s, started %s\n", target.Short(s.ID), agent, statusOf(s), localTime(s.StartedAt))
	if s.Task != "" {
		fmt.Fprintln(out, render.Fit("Task: "+s.Task, width))
	}
}

const maxAgentWidth = 24

func statusOf(s *session.Session) string {
	if s.Ended() {
		return "ended"
	}
	return "active"
}
