package porcelain

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/timeline"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/logview"
	"viberevert/rules/secrets"
)

func checkpointsCommand() cli.Command {
	return cli.Command{
		Name:    "checkpoints",
		Group:   cli.Inspect,
		Usage:   "[--json]",
		Summary: "List the standalone checkpoints, newest first",
		Description: `These are the ones that you took, and the emergency checkpoint of each rollback. Each
comes with its branch, its uncommitted files, and the rollback that it preceded.`,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			var options listOptions
			options.bind(flags)
			return inWorkspaceOrFolder(func(env *cli.Env, w *workspace.Workspace, _ []string) error {
				return runCheckpoints(env, w, options)
			})
		},
	}
}

type checkpointRow struct {
	ID        string          `json:"id"`
	Name      *string         `json:"name"`
	CreatedAt string          `json:"created_at"`
	HeadSHA   *git.ID         `json:"head_sha"`
	Path      string          `json:"path"` // the ref; VibeRevert has a folder in this field
	Ref       string          `json:"ref"`
	Commit    git.ID          `json:"commit"`
	Origin    snapshot.Origin `json:"origin"`
	ShortID   string          `json:"short_id"`
	Branch    *string         `json:"branch"`
	Worktree  string          `json:"worktree,omitempty"`
	Files     []string        `json:"files"` // the uncommitted ones; null if they cannot be read
	// Preceded is the rollback or the undo for which this emergency checkpoint was taken.
	Preceded *timeline.Entry `json:"preceded,omitempty"`

	at time.Time
}

func newCheckpointRow(w *workspace.Workspace, c workspace.Listed, rollbacks []*session.Rollback) checkpointRow {
	if snapshot.IsStandIn(w.Public, c.Head) {
		c.Head = git.ID{}
	}
	row := checkpointRow{
		ID: c.ID, ShortID: target.Short(c.ID), Name: nullable(c.Name), CreatedAt: timestamp(c.Time), at: c.Time,
		HeadSHA: nullable(c.Head), Path: c.Ref, Ref: c.Ref, Commit: c.Commit, Origin: c.Origin,
	}
	if i := slices.IndexFunc(rollbacks, func(r *session.Rollback) bool { return r.CheckpointID == c.ID }); i >= 0 {
		row.Preceded, row.Worktree = timeline.RollbackOf(w, rollbacks[i]), rollbacks[i].Worktree
	}
	checkpoint, err := w.Reader().ReadCheckpoint(c.Commit)
	if err != nil {
		return row
	}
	if !w.IsOutside() {
		row.Branch = nullable(timeline.BranchName(checkpoint.Head.Branch))
	}
	if list, err := timeline.Uncommitted(w.Reader(), checkpoint); err == nil {
		row.Files = []string{}
		for _, change := range list {
			row.Files = append(row.Files, secrets.Mask(w.Spell(w, change.Path)))
		}
	}
	return row
}

func (c checkpointRow) write(list listing) {
	var name, preceded, prompt string
	if c.Name != nil {
		name = *c.Name
	}
	if e := c.Preceded; e != nil {
		preceded = fmt.Sprintf("before the %s that %s", e.Kind, logview.RollbackSummary(e, target.Short))
		if e.Prompt != "" {
			prompt = "> " + e.Prompt
		}
	}
	files := describeFiles(c.Files, "uncommitted")
	if c.Files == nil {
		files = "its files cannot be read"
	}
	head := "no commit"
	if c.HeadSHA != nil {
		head = fmt.Sprintf("%.7s", *c.HeadSHA)
	}
	state := head + describePlace(c.Branch, c.Worktree) + ", " + files
	list.record(c.ID, []string{localTime(c.at), name}, preceded, prompt, state)
}

func runCheckpoints(env *cli.Env, w *workspace.Workspace, options listOptions) error {
	checkpoints, err := w.Checkpoints()
	if err != nil {
		return err
	}
	checkpoints = slices.DeleteFunc(checkpoints, func(c workspace.Listed) bool {
		if c.Err != nil {
			fmt.Fprintln(env.Stderr, render.Line(fmt.Sprintf("warning: checkpoint %s is damaged: %v", c.ID, c.Err)))
		}
		return c.Err != nil
	})
	rollbacks := session.ReadRollbacks(w)
	if options.asJSON {
		rows := []checkpointRow{}
		for _, c := range checkpoints {
			rows = append(rows, newCheckpointRow(w, c, rollbacks))
		}
		return render.JSON(env.Stdout, rows)
	}
	if len(checkpoints) == 0 {
		fmt.Fprintln(env.Stdout, "No checkpoints yet. Take one with `git viberevert checkpoint`.")
		return nil
	}
	return options.page(env, w, func(list listing) {
		for i := 0; i < len(checkpoints) && !isClosed(list.out); i++ {
			newCheckpointRow(w, checkpoints[i], rollbacks).write(list)
		}
	})
}
