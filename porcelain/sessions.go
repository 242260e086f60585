package porcelain

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/spf13/pflag"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/target"
	"viberevert/plumbing/timeline"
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
		Description: `Each comes with its last activity, its branch and working tree, its task, and the files
that it changed. The short id is the end of the whole one, which --json has.`,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			var options listOptions
			options.bind(flags)
			return inWorkspaceOrFolder(func(env *cli.Env, w *workspace.Workspace, _ []string) error {
				return runSessions(env, w, options)
			})
		},
	}
}

type sessionRow struct {
	ID           string       `json:"id"`
	ShortID      string       `json:"short_id"`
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
		ID: s.ID, ShortID: target.Short(s.ID), CheckpointID: s.CheckpointID, Status: statusOf(s),
		Task:      nullable(s.Task),
		StartedAt: timestamp(s.StartedAt), Path: w.Relative(s.Path()), Ref: workspace.SessionRefs + s.ID,
		Commit: s.Start,
		Kind:   s.Kind, AgentCommand: s.AgentCommand, Worktree: s.Worktree, Interrupted: s.Interrupted,
	}
	if s.Ended() {
		row.EndedAt = nullable(timestamp(s.EndedAt))
	}
	return row
}

// listedSession is a session with what it holds.
type listedSession struct {
	sessionRow
	LastActivityAt time.Time `json:"last_activity_at"`
	Branch         *string   `json:"branch"`
	Turns          int       `json:"turns"`
	Steps          int       `json:"steps"`
	Files          []string  `json:"files"` // null if they cannot be read
	TakenBack      bool      `json:"taken_back"`
}

func runSessions(env *cli.Env, w *workspace.Workspace, options listOptions) error {
	history, err := timeline.OpenPast(w)
	if err != nil {
		return err
	}
	defer history.Close()
	summaries, damaged := history.Summaries()
	warnOfDamaged(env, damaged)
	rows := []listedSession{}
	for _, s := range summaries {
		rows = append(rows, listedSession{
			sessionRow: newSessionRow(w, s.Session), LastActivityAt: s.Last.At.Truncate(time.Second),
			Branch: nullable(s.Branch),
			Turns:  s.Last.Turn, Steps: s.Last.Step, Files: s.Files, TakenBack: s.TakenBack,
		})
	}
	if options.asJSON {
		return render.JSON(env.Stdout, rows)
	}
	if len(rows) == 0 {
		fmt.Fprintln(env.Stdout, "No sessions yet. Record one with `git viberevert run COMMAND`.")
		return nil
	}
	return options.page(env, w, func(list listing) {
		for _, row := range rows {
			row.write(list)
		}
	})
}

func (s listedSession) write(list listing) {
	status := s.Status
	task, how := "", "changed"
	if s.Interrupted {
		status += " (interrupted)"
	}
	if s.Task != nil {
		task = "> " + *s.Task
	}
	if s.TakenBack {
		how = "changed and taken back"
	}
	work := describeFiles(s.Files, how)
	if s.Files == nil {
		work = "its changes cannot be read"
	}
	if s.Steps > 0 {
		work = render.Count(s.Steps, "step") + ", " + work
	}
	agent := render.Fit(cmp.Or(s.AgentCommand, string(s.Kind)), maxAgentWidth) + describePlace(s.Branch, s.Worktree)
	list.record(s.ID, []string{status, localTime(s.LastActivityAt), agent}, task, work)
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

func writeSessionHeading(out io.Writer, s *session.Session, width int, colors render.Colors) {
	agent := render.Fit(cmp.Or(s.AgentCommand, string(s.Kind)), maxAgentWidth)
	fmt.Fprintf(out, "Session %s (%s), %s, started %s\n",
		colors.Paint(render.Yellow, target.Short(s.ID)), agent, statusOf(s), localTime(s.StartedAt))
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
