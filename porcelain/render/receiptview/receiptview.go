// Package receiptview prints the receipt of a rollback, a restore, a stage or an undo.
package receiptview

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"viberevert/plumbing/restore"
	"viberevert/porcelain/render"
)

// These keep minor rows from burying the others. JSON and Markdown list all.
const (
	maxMinorRows = 5
	maxListRows  = 20
)

var actionColors = map[restore.Action]string{
	restore.Delete: render.Red, restore.Fail: render.Red, restore.Mark: render.Red,
	restore.Recreate: render.Green, restore.AddToIndex: render.Green,
	restore.Restore: render.Yellow, restore.Merge: render.Yellow, restore.Chmod: render.Yellow,
	restore.Keep: render.Faint, restore.Restage: render.Faint,
	"move": render.Cyan, "uncommit": render.Red,
}

// Terminal prints a receipt as text. For a preview, apply is the command line that would carry it out.
func Terminal(w io.Writer, r *restore.Receipt, apply string, colors render.Colors) {
	fmt.Fprintf(w, "%s\n\n", colors.Paint(render.Bold, render.Line(title(r))))
	if !r.IsRefused() {
		writeChanges(w, r, colors)
		writeLost(w, r.Results)
	}
	Unsure(w, r)
	for _, line := range slices.Concat([]string{summary(r)}, notes(r)) {
		fmt.Fprintln(w, render.Line(line))
	}
	if r.Mode != restore.DryRun {
		return
	}
	Failures(w, "An apply would be refused: ", r)
	canGoOn := len(r.Failures) == 0 || r.IsOnlyHeldUpByCommits()
	if canGoOn && changedPaths(r)+len(r.Moves) > 0 && apply != "" {
		fmt.Fprintf(w, "Next: %s\n", render.Line(apply))
	}
}

// writeChanges lists the files that change, then HEAD and the branches, and last the minor rows.
func writeChanges(w io.Writer, r *restore.Receipt, colors render.Colors) {
	written := 0
	row := func(action restore.Action, text string) {
		written++
		fmt.Fprintf(w, "  %s%s\n", colors.Paint(actionColors[action], fmt.Sprintf("%-9s", action)), render.Line(text))
	}
	later := map[string]bool{}
	for _, path := range r.ForcedUnrelatedDirtyPaths {
		later[path] = r.Forced
	}
	minor := map[restore.Action][]string{}
	for _, result := range r.Results {
		text := result.Path
		if result.Reason != "" {
			text += "  (" + result.Reason + ")"
		} else if later[result.Path] {
			text += "  (later work)"
		}
		switch {
		case result.Lost:
		case result.Action == restore.Keep || result.Action == restore.Restage:
			minor[result.Action] = append(minor[result.Action], text)
		default:
			row(result.Action, text)
		}
	}
	for _, move := range r.Moves {
		row("move", fmt.Sprintf("%s from %s to %s", move.Ref, move.From, move.To))
	}
	for _, commit := range r.Commits {
		row("uncommit", commit.ID.Short()+" "+commit.Subject)
	}
	for _, action := range []restore.Action{restore.Restage, restore.Keep} {
		for _, text := range shorten(minor[action], minorLimit(r, action)) {
			row(action, text)
		}
	}
	if written > 0 {
		fmt.Fprintln(w)
	}
}

// minorLimit is how many minor rows of an action are shown. It is higher if the user may have expected some
// of those files back.
func minorLimit(r *restore.Receipt, action restore.Action) int {
	isSurprise := func(result restore.Result) bool {
		return result.Action == action && result.Outcome == restore.SkippedExcluded
	}
	if slices.ContainsFunc(r.Results, isSurprise) {
		return maxListRows
	}
	return maxMinorRows
}

// shorten ends a long list with the number of the rest.
func shorten(rows []string, limit int) []string {
	if len(rows) <= limit+1 {
		return rows
	}
	return append(rows[:limit:limit], fmt.Sprintf("%d more, which --json lists", len(rows)-limit))
}

// Failures prints each failure after a prefix, with what is in the way.
func Failures(w io.Writer, prefix string, r *restore.Receipt) {
	for _, failure := range r.Failures {
		fmt.Fprintf(w, "%s%s\n", prefix, render.Line(failure.Message))
		for i, path := range failure.Paths {
			excerpt, hasLines := failure.Excerpts[path]
			if !hasLines || i >= maxMinorRows {
				fmt.Fprintf(w, "  %s\n", render.Line(path))
				continue
			}
			fmt.Fprintf(w, "  %s, at line %d:\n", render.Line(path), excerpt.Line)
			for line := range strings.Lines(excerpt.Text) {
				fmt.Fprintf(w, "    %s\n", render.Fit(render.Code(strings.TrimRight(line, "\r\n")), maxExcerptWidth))
			}
		}
		var commits []string
		for _, commit := range failure.Commits {
			commits = append(commits, commit.ID.Short()+" "+commit.Subject)
		}
		if len(commits) > 0 {
			fmt.Fprintln(w, "--force would drop these commits:")
			writeRows(w, commits)
		}
	}
}

// maxExcerptWidth keeps a minified line from filling the screen.
const maxExcerptWidth = 160
