package receiptview

import (
	"fmt"
	"io"
	"slices"

	"viberevert/plumbing/restore"
	"viberevert/porcelain/render"
)

// Unsure lists the changes that may be the agent's or the user's, under the reason for the doubt.
func Unsure(w io.Writer, r *restore.Receipt) {
	for rest := slices.Clone(r.Unsure); len(rest) > 0; {
		reason := rest[0].Reason
		fmt.Fprintf(w, "Unsure whose these are, since %s:\n", reason)
		var rows []string
		rest = slices.DeleteFunc(rest, func(change restore.UnsureChange) bool {
			if change.Reason == reason {
				rows = append(rows, fmt.Sprintf("%s  (take would %s it)", change.Path, change.Action))
			}
			return change.Reason == reason
		})
		writeRows(w, rows)
	}
}

// writeLost lists the damage that no checkpoint can repair.
func writeLost(w io.Writer, results []restore.Result) {
	var rows []string
	for _, result := range results {
		if result.Lost {
			rows = append(rows, result.Path+"  ("+result.Reason+")")
		}
	}
	if len(rows) > 0 {
		fmt.Fprintln(w, "No checkpoint can bring these back:")
		writeRows(w, rows)
	}
}

func writeRows(w io.Writer, rows []string) {
	for _, row := range shorten(rows, maxListRows) {
		fmt.Fprintf(w, "  %s\n", render.Line(row))
	}
	fmt.Fprintln(w)
}
