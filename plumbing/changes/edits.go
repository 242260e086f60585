package changes

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// Edit is one run of changed lines: Before[OldStart:OldEnd] became After[NewStart:NewEnd], counted from zero.
type Edit struct {
	OldStart, OldEnd int
	NewStart, NewEnd int
}

func (e Edit) movedDown(lines int) Edit {
	return Edit{e.OldStart + lines, e.OldEnd + lines, e.NewStart + lines, e.NewEnd + lines}
}

// LineDiff is a text change that can be taken back edit by edit.
type LineDiff struct {
	Before, After []string // lines, with their ends
	Edits         []Edit
}

// LineDiff splits a change that is not binary into its edits.
func (t Text) LineDiff() (LineDiff, error) {
	lineDiff := LineDiff{
		Before: slices.Collect(strings.Lines(string(t.Before))), After: slices.Collect(strings.Lines(string(t.After))),
	}
	var err error
	lineDiff.Edits, err = t.Edits()
	return lineDiff, err
}

// Edits lists the runs of changed lines, in order.
func (t Text) Edits() (edits []Edit, err error) {
	part, skipped, _ := t.trimmed()
	hunks, err := part.Hunks(0)
	for line := range strings.Lines(hunks) {
		if strings.HasPrefix(line, "@@ ") {
			edits = append(edits, ParseHunkHeader(line).movedDown(skipped))
		}
	}
	return edits, err
}

// ParseHunkHeader returns the lines that a hunk spans, from its `@@` line.
func ParseHunkHeader(line string) (span Edit) {
	if fields := strings.Fields(line); len(fields) > 2 {
		span.OldStart, span.OldEnd = parseRange(fields[1])
		span.NewStart, span.NewEnd = parseRange(fields[2])
	}
	return span
}

// parseRange reads `-3,2` or `+3`. An empty range names the line before it.
func parseRange(text string) (start, end int) {
	count := 1
	_, _ = fmt.Sscanf(text[1:], "%d,%d", &start, &count) // a count of one is left out
	if count > 0 {
		start--
	}
	return start, start + count
}

// Group joins edits into hunks as git does: two are in one hunk if their context lines would touch.
func (l LineDiff) Group(contextLines int) (hunks [][]Edit) {
	for i, edit := range l.Edits {
		if i > 0 && edit.NewStart-l.Edits[i-1].NewEnd <= 2*contextLines {
			hunks[len(hunks)-1] = append(hunks[len(hunks)-1], edit)
		} else {
			hunks = append(hunks, []Edit{edit})
		}
	}
	return hunks
}

// Hunk prints neighbouring edits as a unified diff. Its context stops at any other edit.
func (l LineDiff) Hunk(edits []Edit, contextLines int) string {
	first, last := edits[0], edits[len(edits)-1]
	floor, ceiling := 0, len(l.After)
	start, _ := slices.BinarySearchFunc(l.Edits, first, func(a, b Edit) int { return a.NewStart - b.NewStart })
	if start > 0 {
		floor = l.Edits[start-1].NewEnd
	}
	if next := start + slices.Index(l.Edits[start:], last) + 1; next < len(l.Edits) {
		ceiling = l.Edits[next].NewStart
	}
	lead, trail := min(contextLines, first.NewStart-floor), min(contextLines, ceiling-last.NewEnd)
	var hunk strings.Builder
	fmt.Fprintf(&hunk, "@@ -%d,%d +%d,%d @@\n", first.OldStart-lead+1, last.OldEnd-first.OldStart+lead+trail,
		first.NewStart-lead+1, last.NewEnd-first.NewStart+lead+trail)
	write := func(sign string, lines []string) {
		for _, line := range lines {
			hunk.WriteString(sign + strings.TrimSuffix(line, "\n") + "\n")
		}
	}
	at := first.NewStart - lead
	for _, edit := range edits {
		write(" ", l.After[at:edit.NewStart])
		write("-", l.Before[edit.OldStart:edit.OldEnd])
		write("+", l.After[edit.NewStart:edit.NewEnd])
		at = edit.NewEnd
	}
	write(" ", l.After[at:at+trail])
	return hunk.String()
}

// Without returns the later text with some of the edits, in order, taken back.
func (l LineDiff) Without(edits []Edit) []byte {
	var text bytes.Buffer
	at := 0
	for _, edit := range edits {
		text.WriteString(strings.Join(l.After[at:edit.NewStart], "") +
			strings.Join(l.Before[edit.OldStart:edit.OldEnd], ""))
		at = edit.NewEnd
	}
	text.WriteString(strings.Join(l.After[at:], ""))
	return text.Bytes()
}
