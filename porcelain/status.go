package porcelain

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"viberevert/plumbing/restore"
	"viberevert/plumbing/scan"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/timeline"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/reportview"
	"viberevert/rules/config"
	"viberevert/rules/pack"
	"viberevert/rules/report"
)

const maxStatusFiles = 20

func statusCommand() cli.Command {
	return cli.Command{
		Name:    "status",
		Group:   cli.Inspect,
		Usage:   "[--json]",
		Summary: "Show what is being recorded now",
		Description: `It lists the open sessions with what each has changed, and those of other working trees.
It names what checkpoints do not hold, and tells of a rollback that was interrupted.`,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			var options listOptions
			options.bind(flags)
			return inWorkspaceOrFolder(func(env *cli.Env, w *workspace.Workspace, _ []string) error {
				return runStatus(env, w, options)
			})
		},
	}
}

type statusDocument struct {
	Sessions            []openSessionRow `json:"sessions"`
	Elsewhere           []elsewhereRow   `json:"other_worktrees"`
	NotProtected        []notStoredRow   `json:"not_protected"`
	InterruptedRollback *string          `json:"interrupted_rollback"`
	SafeCopy            *safeCopyRow     `json:"safe_copy"`
}

type openSessionRow struct {
	sessionRow
	Turn           int                  `json:"turn"`
	Step           int                  `json:"step"`
	Resting        bool                 `json:"resting"`
	Files          []report.ChangedFile `json:"files"`
	IgnoredFiles   []string             `json:"ignored_files,omitempty"`
	UnsureFiles    []string             `json:"unsure_files,omitempty"`
	FilesElsewhere []string             `json:"files_elsewhere,omitempty"`
	Losses         []snapshot.Loss      `json:"losses,omitempty"`
	Risk           pack.Level           `json:"risk_level"`
}

type elsewhereRow struct {
	sessionRow
	OpenIn  string `json:"open_in"` // empty for the main working tree
	Turn    int    `json:"turn"`
	Step    int    `json:"step"`
	Resting bool   `json:"resting"`
}

type notStoredRow struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

func runStatus(env *cli.Env, w *workspace.Workspace, options listOptions) error {
	if _, err := config.Load(w.Repo.Root); err != nil {
		fmt.Fprintf(env.Stderr, "warning: %s\n", render.Line(err.Error()))
	}
	interrupted, err := restore.Interrupted(w)
	if err != nil {
		return err
	}
	stop := showProgress(env, w, "Comparing")
	open, notStored, err := timeline.Present(w)
	stop()
	if err != nil {
		return err
	}
	elsewhere, err := timeline.OpenElsewhere(w)
	if err != nil {
		return err
	}
	if options.asJSON {
		document := newStatusDocument(w, open, elsewhere, notStored)
		document.InterruptedRollback = nullable(interrupted)
		return render.JSON(env.Stdout, document)
	}
	// Like `git status`, it has no pager. And a bad colour setting must not hide an interrupted rollback.
	colors, _ := options.color.resolve(env, w.Repo)
	if len(open) == 0 {
		writeIdle(env.Stdout, w, len(elsewhere) > 0)
	}
	writeOpenSessions(env.Stdout, open, outputWidth(env), colors)
	writeElsewhere(env.Stdout, elsewhere, outputWidth(env))
	writeUnprotected(env.Stdout, w, notStored)
	writeSafeCopy(env.Stdout, w)
	writeInterrupted(env.Stdout, interrupted)
	return nil
}

func newStatusDocument(
	w *workspace.Workspace, open []timeline.Progress, elsewhere []timeline.Elsewhere, notStored []scan.Skipped,
) statusDocument {
	document := statusDocument{
		Sessions: []openSessionRow{}, Elsewhere: []elsewhereRow{}, NotProtected: []notStoredRow{},
	}
	document.SafeCopy = safeCopyOf(w)
	for _, p := range open {
		document.Sessions = append(document.Sessions, openSessionRow{
			sessionRow: newSessionRow(w, p.Session), Turn: p.Last.Turn, Step: p.Last.Step, Resting: p.Last.IsAtRest(),
			Files: p.Changes.ChangedFiles, IgnoredFiles: p.Ignored, UnsureFiles: p.Unsure, Risk: p.Changes.RiskLevel,
			Losses: p.Losses, FilesElsewhere: p.Elsewhere,
		})
	}
	for _, e := range elsewhere {
		row := elsewhereRow{newSessionRow(w, e.Session), e.Tree, e.Last.Turn, e.Last.Step, e.Last.IsAtRest()}
		document.Elsewhere = append(document.Elsewhere, row)
	}
	for _, skipped := range notStored {
		document.NotProtected = append(document.NotProtected, notStoredRow{
			Path: skipped.Path, Reason: skipped.Reason.Word(),
		})
	}
	return document
}

func writeIdle(out io.Writer, w *workspace.Workspace, isBusyElsewhere bool) {
	if isBusyElsewhere {
		fmt.Fprintln(out, "No session is open in this working tree.")
	} else {
		fmt.Fprintf(out, "Nothing is being recorded. "+
			"A session opens with `%s run COMMAND`, or through an agent's hooks.\n", cli.Invocation)
	}
	if latest, err := session.Latest(w); err == nil && latest.Ended() {
		fmt.Fprintf(out, "Latest session: %s, ended %s\n", target.Short(latest.ID), localTime(latest.EndedAt))
	}
}

func writeElsewhere(out io.Writer, open []timeline.Elsewhere, width int) {
	if len(open) > 0 {
		fmt.Fprintln(out, "\nOpen in other working trees:")
	}
	for _, e := range open {
		state := "at work"
		if e.Last.IsAtRest() {
			state = "resting"
		}
		about := cmp.Or(e.Session.Task, e.Session.AgentCommand, string(e.Session.Kind))
		text := fmt.Sprintf("%s in %s, %s: %s",
			target.Short(e.Session.ID), cmp.Or(e.Tree, "the main tree"), state, about)
		fmt.Fprintln(out, "  "+render.Fit(text, width-2))
	}
}

func writeOpenSessions(out io.Writer, open []timeline.Progress, width int, colors render.Colors) {
	for i, p := range open {
		if i > 0 {
			fmt.Fprintln(out)
		}
		writeSessionHeading(out, p.Session, width, colors)
		switch {
		case p.Last.IsAtRest():
			fmt.Fprintf(out, "Resting after turn %d, step %d: what changes now is yours.\n", p.Last.Turn, p.Last.Step)
		case p.Last.Turn > 0:
			fmt.Fprintf(out, "At turn %d, step %d.\n", p.Last.Turn, p.Last.Step)
		case p.Last.Step > 0:
			fmt.Fprintf(out, "At step %d.\n", p.Last.Step)
		}
		fmt.Fprintln(out, reportview.Headline(p.Changes))
		files := p.Changes.ChangedFiles
		for _, file := range files[:min(len(files), maxStatusFiles)] {
			status := colors.Paint(statusColor(file.Status), fmt.Sprintf("%-9s", file.Status))
			fmt.Fprintf(out, "  %s %s\n", status, render.Line(file.Path))
		}
		if more := len(files) - maxStatusFiles; more > 0 {
			fmt.Fprintf(out, "  and %d more\n", more)
		}
		writeUnchecked(out, p.Ignored)
		writeChangedElsewhere(out, p.Elsewhere)
		writeUnsure(out, p.Unsure)
		writeLosses(out, "Lost", p.Losses)
	}
}

func statusColor(status report.Status) string {
	switch status {
	case report.Added:
		return render.Green
	case report.Deleted:
		return render.Red
	}
	return render.Yellow
}

func writeInterrupted(out io.Writer, name string) {
	switch name {
	case "":
	case "undo":
		fmt.Fprintf(out, "An undo was interrupted. Finish it with `%s undo`.\n", cli.Invocation)
	default:
		fmt.Fprintf(out, "A rollback was interrupted. Finish it with `%s rollback %s --apply`.\n",
			cli.Invocation, render.ShellWord(name))
	}
}
