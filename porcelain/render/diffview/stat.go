package diffview

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"viberevert/plumbing/changes"
	"viberevert/porcelain/render"
)

const (
	maxBarWidth  = 40
	maxNameWidth = 60 // longer names are printed whole, out of line
)

type statRow struct {
	name           string
	added, removed int
	binary         bool
}

// Stat prints each file's count of changed lines, and the totals.
func (v *View) Stat(w io.Writer) error {
	var rows []statRow
	var total statRow
	nameWidth, largest := 0, 0
	for _, file := range v.Set.Files {
		row, err := v.count(file)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
		if row == (statRow{name: row.name}) && onlyLinesDiffer(file) {
			continue // the file differs only in ignored blanks
		}
		rows = append(rows, row)
		total.added += row.added
		total.removed += row.removed
		nameWidth = max(nameWidth, min(utf8.RuneCountInString(row.name), maxNameWidth))
		largest = max(largest, row.added+row.removed)
	}
	bar := func(sign string, lines int) string {
		if largest > maxBarWidth && lines > 0 {
			lines = 1 + lines*(maxBarWidth-1)/largest
		}
		return strings.Repeat(sign, lines)
	}
	for _, row := range rows {
		size := fmt.Sprintf("%*d %s%s", len(strconv.Itoa(largest)), row.added+row.removed,
			colored(v.Palette.New, bar("+", row.added)), colored(v.Palette.Old, bar("-", row.removed)))
		if row.binary {
			size = "Bin"
		}
		fmt.Fprintf(w, " %-*s | %s\n", nameWidth, row.name, strings.TrimRight(size, " "))
	}
	if len(rows) > 0 {
		fmt.Fprintln(w, totals(len(rows), total))
	}
	return nil
}

func (v *View) count(file changes.File) (statRow, error) {
	row := statRow{name: quote(file.Path), binary: file.Withheld != ""}
	if file.Status == changes.Renamed {
		row.name = quote(file.PreviousPath) + " => " + row.name
	}
	var err error
	if !row.binary {
		row.added, row.removed, row.binary, err = v.Set.CountLines(file)
	}
	return row, err
}

func totals(files int, total statRow) string {
	line := " " + render.Count(files, "file") + " changed"
	if total.added > 0 || total.removed == 0 {
		line += ", " + render.Count(total.added, "insertion") + "(+)"
	}
	if total.removed > 0 || total.added == 0 {
		line += ", " + render.Count(total.removed, "deletion") + "(-)"
	}
	return line
}
