package prune

import (
	"os"
	"strings"
	"time"

	"viberevert/plumbing/workspace"
)

// stampFile has the time at which an automatic prune was last begun, and as its text why that one failed.
const stampFile = "last-prune"

// ClaimTurn reports whether a day has passed since the last automatic prune, and
// if so lets the next day begin. On all other calls it costs one stat.
func ClaimTurn(w *workspace.Workspace) bool {
	stamp := w.SharedPath(stampFile)
	info, err := os.Stat(stamp)
	if err == nil && time.Since(info.ModTime()).Abs() < day {
		return false
	}
	// The first call only starts the clock.
	return workspace.WriteUnsynced(stamp, []byte("\n")) == nil && err == nil
}

// NoteOutcome keeps the failure of a prune that nobody watched, or with nil forgets an earlier one.
func NoteOutcome(w *workspace.Workspace, failure error) error {
	text := ""
	if failure != nil {
		text = failure.Error()
	}
	if text == LastFailure(w) {
		return nil
	}
	return workspace.WriteFile(w.SharedPath(stampFile), []byte(text+"\n"))
}

// LastFailure tells why the last automatic prune failed; "" if it did not.
func LastFailure(w *workspace.Workspace) string {
	text, _ := os.ReadFile(w.SharedPath(stampFile)) // there is none before the first
	return strings.TrimSpace(string(text))
}
