// Package receiptview prints the receipt of a rollback.
package receiptview

import (
	"fmt"
	"io"
	"slices"

	"viberevert/plumbing/restore"
	"viberevert/porcelain/render"
)

// maxKeptRows keeps untouched paths from burying those that change. JSON and Markdown list all.
const maxKeptRows = 20

func title(r *restore.Receipt) string {
	switch {
	case r.Mode == restore.DryRun:
		return "Preview of the rollback to " + r.Target
	case r.Applied && changesNothing(r):
		return "Nothing changed by the rollback to " + r.Target
	case r.Applied && r.IsPartial():
		return "Rolled back in part to " + r.Target
	case r.Applied:
		return "Rolled back to " + r.Target
	case r.PreRollbackCheckpointID == nil:
		return "Refused the rollback to " + r.Target
	}
	return "Did not finish the rollback to " + r.Target
}

func changedPaths(r *restore.Receipt) (count int) {
	for _, result := range r.Results {
		if result.Action != restore.Keep && result.Action != restore.Fail {
			count++
		}
	}
	return count
}

func changesNothing(r *restore.Receipt) bool {
	return changedPaths(r)+len(r.Moves)+len(r.Failures) == 0
}

// summary says in one sentence where things stand.
func summary(r *restore.Receipt) string {
	paths := render.Count(changedPaths(r), "path")
	switch {
	case changesNothing(r) && len(r.Unsure) > 0:
		return "Nothing else is left to take back."
	case changesNothing(r) && r.IsPartial():
		return "There is nothing that can be taken back."
	case changesNothing(r):
		return "There is nothing to take back."
	case r.Mode == restore.DryRun:
		return paths + " would change. Nothing has been changed yet."
	case r.Applied:
		return paths + " restored and verified."
	case r.PreRollbackCheckpointID == nil:
		return "Nothing was changed."
	}
	return "Some of these changes were made."
}

// Terminal prints a receipt as text. The command in apply carries out a preview.
func Terminal(w io.Writer, r *restore.Receipt, apply string) {
	fmt.Fprintf(w, "%s\n\n", render.Line(title(r)))
	rows := r.Results
	if r.Mode == restore.Apply && !r.Applied && r.PreRollbackCheckpointID == nil {
		rows = nil
	}
	kept := 0
	for _, result := range rows {
		if result.Lost {
			continue
		}
		if result.Action == restore.Keep {
			if kept++; kept > maxKeptRows {
				continue
			}
		}
		line := fmt.Sprintf("  %-9s%s", result.Action, result.Path)
		if result.Reason != "" {
			line += "  (" + result.Reason + ")"
		}
		fmt.Fprintln(w, render.Line(line))
	}
	if kept > maxKeptRows {
		fmt.Fprintf(w, "  %-9s%d more, which --json lists\n", restore.Keep, kept-maxKeptRows)
	}
	for _, move := range r.Moves {
		fmt.Fprintln(w, render.Line(fmt.Sprintf("  %-9s%s from %s to %s", "move", move.Ref, move.From, move.To)))
	}
	for _, commit := range r.Commits {
		fmt.Fprintln(w, render.Line(fmt.Sprintf("  %-9s%s %s", "uncommit", commit.ID.Short(), commit.Subject)))
	}
	if len(rows)+len(r.Moves) > 0 {
		fmt.Fprintln(w)
	}
	writeLost(w, rows)
	Unsure(w, r)
	for _, line := range slices.Concat([]string{summary(r)}, notes(r)) {
		fmt.Fprintln(w, render.Line(line))
	}
	if r.Mode == restore.DryRun {
		Failures(w, "An apply would be refused: ", r)
	}
	if r.Mode == restore.DryRun && len(r.Failures) == 0 && changedPaths(r)+len(r.Moves) > 0 {
		fmt.Fprintf(w, "Next: %s\n", render.Line(apply))
	}
}

func notes(r *restore.Receipt) []string {
	lines := slices.Clone(r.Notes)
	if len(r.Unsure) > 0 && r.Decision == restore.Undecided {
		lines = append(lines, "The unsure changes stay. `git viberevert diff --unsure take` shows them; decide with --unsure take or --unsure keep.")
	}
	if len(r.ForcedUnrelatedDirtyPaths) > 0 {
		lines = append(lines, "--force also took back later work in "+render.Count(len(r.ForcedUnrelatedDirtyPaths), "file")+".")
	}
	if r.PreRollbackCheckpointID != nil {
		lines = append(lines, "The state before is checkpoint "+*r.PreRollbackCheckpointID+"; `git viberevert undo` returns to it.")
	}
	if changedPaths(r) > 0 && len(r.Failures) == 0 {
		lines = append(lines, r.OutOfScopeNotice)
	}
	return lines
}

// Failures prints each failure after a prefix, with its paths.
func Failures(w io.Writer, prefix string, r *restore.Receipt) {
	for _, failure := range r.Failures {
		fmt.Fprintf(w, "%s%s\n", prefix, render.Line(failure.Message))
		for _, path := range failure.Paths {
			fmt.Fprintf(w, "  %s\n", render.Line(path))
		}
	}
}

// Markdown prints a receipt as a document.
func Markdown(w io.Writer, r *restore.Receipt) {
	text := render.Markdown
	fmt.Fprintf(w, "# %s\n\n%s\n\n- Rollback: `%s`\n- Mode: `%s`\n- Checkpoint: %s\n", text(title(r)), summary(r), r.RollbackID, r.Mode, text(r.CheckpointID))
	if len(r.Results) > 0 {
		fmt.Fprint(w, "\n## Paths\n\n| Path | Action | Outcome | Reason |\n|---|---|---|---|\n")
	}
	for _, result := range r.Results {
		fmt.Fprintf(w, "| %s | %s | `%s` | %s |\n", text(result.Path), result.Action, result.Outcome, text(result.Reason))
	}
	if len(r.Unsure) > 0 {
		fmt.Fprint(w, "\n## Unsure, and left in place\n\n")
	}
	for _, change := range r.Unsure {
		fmt.Fprintf(w, "- %s: %s\n", text(change.Path), change.Reason)
	}
	if len(r.Moves) > 0 {
		fmt.Fprint(w, "\n## HEAD and branches\n\n")
	}
	for _, move := range r.Moves {
		fmt.Fprintf(w, "- %s moves from %s to %s\n", text(move.Ref), text(move.From), text(move.To))
	}
	for _, commit := range r.Commits {
		fmt.Fprintf(w, "- Taken back: `%s` %s\n", commit.ID.Short(), text(commit.Subject))
	}
	if len(r.Failures) > 0 {
		fmt.Fprint(w, "\n## Failures\n\n")
	}
	for _, failure := range r.Failures {
		fmt.Fprintf(w, "- `%s`: %s\n", failure.Code, text(failure.Message))
	}
	for _, note := range notes(r) {
		fmt.Fprintf(w, "\n%s\n", text(note))
	}
}
