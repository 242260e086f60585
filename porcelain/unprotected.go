package porcelain

import (
	"fmt"
	"io"
	"slices"

	"viberevert/plumbing/scan"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// writeUnprotected names what a checkpoint does not hold.
func writeUnprotected(out io.Writer, w *workspace.Workspace, skipped []scan.Skipped) {
	if w.IsHome() {
		fmt.Fprintln(out, "Warning: this repository is your whole home folder, "+
			"so checkpoints hold all that git does not ignore there.")
	}
	byReason := map[snapshot.Reason][]string{}
	var reasons []snapshot.Reason
	for _, path := range skipped {
		if byReason[path.Reason] == nil {
			reasons = append(reasons, path.Reason)
		}
		byReason[path.Reason] = append(byReason[path.Reason], path.Path)
	}
	slices.Sort(reasons)
	for _, reason := range reasons {
		// Nobody misses build output by name; anything else may be somebody's work.
		limit := 50
		if reason == snapshot.Rebuildable {
			limit = 5
		}
		fmt.Fprintf(out, "Not protected (%s): %s\n", reason, listSome(byReason[reason], limit))
	}
}
