package receiptview

import (
	"fmt"
	"io"

	"viberevert/plumbing/restore"
	"viberevert/porcelain/render"
)

// Markdown prints a receipt as a document.
func Markdown(w io.Writer, r *restore.Receipt) {
	text := render.Markdown
	fmt.Fprintf(w, "# %s\n\n%s\n\n", text(title(r)), summary(r))
	fmt.Fprintf(w, "- Rollback: `%s`\n- Mode: `%s`\n- Checkpoint: %s\n", r.RollbackID, r.Mode, text(r.CheckpointID))
	if len(r.Results) > 0 {
		fmt.Fprint(w, "\n## Paths\n\n| Path | Action | Outcome | Reason |\n|---|---|---|---|\n")
	}
	for _, result := range r.Results {
		fmt.Fprintf(w, "| %s | %s | `%s` | %s |\n",
			text(result.Path), result.Action, result.Outcome, text(result.Reason))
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
	if changedPaths(r) > 0 && len(r.Failures) == 0 {
		fmt.Fprintf(w, "\n%s\n", r.OutOfScopeNotice)
	}
}
