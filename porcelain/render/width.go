package render

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

func cellsOf(r rune) int {
	switch {
	case r < 0x300: // below the first combining mark
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// Width counts the cells that text takes in a terminal.
func Width(text string) (cells int) {
	for _, r := range text {
		cells += cellsOf(r)
	}
	return cells
}

// Pad fills text with blanks, up to a number of cells.
func Pad(text string, cells int) string { return text + strings.Repeat(" ", max(cells-Width(text), 0)) }

// Fit makes one safe line of users' text, cut to at most this many terminal cells.
func Fit(text string, cells int) string {
	if text = oneLine(text); Width(text) <= cells {
		return text
	}
	start, _ := cutAt(text, cells-1)
	return start + "…"
}

// Wrap is Fit for up to a number of lines, which it breaks between words.
func Wrap(text string, cells, maxLines int) (lines []string) {
	for text = oneLine(text); Width(text) > cells && len(lines) < maxLines-1; {
		line, rest := cutAt(text, cells)
		if blank := strings.LastIndexByte(line, ' '); blank > len(line)/2 && rest[0] != ' ' {
			line, rest = text[:blank], text[blank:]
		}
		lines, text = append(lines, line), strings.TrimLeft(rest, " ")
	}
	return append(lines, Fit(text, cells))
}

func oneLine(text string) string { return Line(strings.Join(strings.Fields(text), " ")) }

func cutAt(text string, cells int) (start, rest string) {
	for i, r := range text {
		if cells -= cellsOf(r); cells < 0 {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

// Code is Line for a line of a file, which keeps its tabs.
func Code(line string) string {
	cells := strings.Split(line, "\t")
	for i, cell := range cells {
		cells[i] = Line(cell)
	}
	return strings.Join(cells, "\t")
}

// Colors says whether Paint has an effect.
type Colors bool

// The escape sequences that Paint takes.
const (
	Bold   = "\x1b[1m"
	Faint  = "\x1b[2m"
	Red    = "\x1b[31m"
	Green  = "\x1b[32m"
	Yellow = "\x1b[33m"
	Cyan   = "\x1b[36m"
)

// Paint gives text a colour.
func (c Colors) Paint(color, text string) string {
	if !c || color == "" || text == "" {
		return text
	}
	return color + text + "\x1b[m"
}
