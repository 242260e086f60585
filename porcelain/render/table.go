package render

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"text/tabwriter"
)

// Table prints rows of users' text in aligned columns.
func Table(w io.Writer, rows [][]string) error {
	buffered := bufio.NewWriter(w)
	aligned := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = Line(cell)
		}
		// Flush reports the failure.
		_, _ = io.WriteString(aligned, strings.TrimRight(strings.Join(row, "\t"), "\t")+"\n")
	}
	return errors.Join(aligned.Flush(), buffered.Flush())
}

// Shorten cuts text to a number of characters, the last of which then says that more follows.
func Shorten(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}
