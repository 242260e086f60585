package prune

import (
	"os"
	"strings"
	"time"

	"viberevert/plumbing/workspace"
)

// stampFile's modification time is when the last automatic prune began. Its text is that prune's error, if any.
const stampFile = "last-prune"

// ClaimDailyRun reports whether a day has passed since the last automatic prune, and
// if so restarts the clock. On all other calls it costs one stat.
func ClaimDailyRun(w *workspace.Workspace) bool {
	stamp := w.SharedPath(stampFile)
	info, err := os.Stat(stamp)
	if err == nil && time.Since(info.ModTime()).Abs() < day {
		return false
	}
	isFirstCall := err != nil // which only starts the clock
	return workspace.WriteUnsynced(stamp, []byte("\n")) == nil && !isFirstCall
}

// NoteOutcome saves the error of an automatic prune for `doctor`. With nil, it clears an earlier one.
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
