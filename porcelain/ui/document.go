package ui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"viberevert/porcelain/render"
)

// line is a line of a document, before it is wrapped. Its text is safe for a terminal.
type line struct {
	gutter string // already coloured; wrapped rows are indented to its width
	text   string
	color  string
	kind   lineKind
}

type lineKind int

const (
	proseLine lineKind = iota // breaks between words
	codeLine                  // breaks anywhere
	fileLine                  // begins a file, and is ruled to the edge
)

// prose turns users' text into lines.
func prose(color, text string) (lines []line) {
	for row := range strings.Lines(text) {
		row = safeLine(strings.TrimRight(row, "\r\n"))
		words := strings.TrimLeft(row, " ")
		lines = append(lines, line{gutter: row[:len(row)-len(words)], text: words, color: color})
	}
	return lines
}

// quoted is prose with a sign before each line, so that users' text cannot pass for ours.
func quoted(sign, color, text string) []line {
	lines := prose(color, strings.TrimSpace(text))
	for i := range lines {
		lines[i].gutter = paint(render.Faint, sign) + lines[i].gutter
	}
	return lines
}

func (l line) wrap(cells int) []string {
	indent := width(l.gutter)
	if indent > cells/2 {
		l.gutter, indent = ansi.TruncateWc(l.gutter, cells/2, ""), cells/2
	}
	room := max(cells-indent, 2)
	if len(l.text) > room {
		if l.kind == proseLine {
			l.text = breakAtBlanks(l.text, room)
		}
		l.text = ansi.HardwrapWc(l.text, room, true)
	}
	rows := strings.Split(l.text, "\n")
	for i, row := range rows {
		rows[i] = l.gutter + l.color + row + ansi.ResetStyle
		if l.kind == fileLine {
			rows[i] += paint(render.Faint, ansi.TruncateWc(" "+strings.Repeat("─", room), room-width(row), ""))
		}
		l.gutter = strings.Repeat(" ", indent)
	}
	return rows
}

// breakAtBlanks leaves flags and paths whole, which ansi.Wrap would break at their hyphens.
func breakAtBlanks(text string, cells int) string {
	words, used := strings.Split(text, " "), 0
	for i, word := range words {
		switch {
		case i == 0:
		case used+1+width(word) > cells:
			words[i], used = "\n"+word, 0
		default:
			words[i], used = " "+word, used+1
		}
		used += width(word)
	}
	return strings.Join(words, "")
}

// document is text that scrolls.
type document struct {
	lines []line
	top   int

	rows       []string // the lines, wrapped
	fileStarts []int
	size       area
}

// show replaces the text, and keeps the place in it.
func (d *document) show(lines []line) { d.lines, d.rows = lines, nil }

func (d *document) layOut(size area) {
	if d.rows == nil || size.width != d.size.width {
		d.rows, d.fileStarts = []string{}, nil
		for _, l := range d.lines {
			if l.kind == fileLine {
				d.fileStarts = append(d.fileStarts, len(d.rows))
			}
			d.rows = append(d.rows, l.wrap(size.width)...)
		}
	}
	d.size = size
	d.scroll(0)
}

func (d *document) scroll(rows int) { d.top = max(min(d.top+rows, len(d.rows)-d.size.height), 0) }

func (d *document) visible() []string {
	return d.rows[min(d.top, len(d.rows)):min(d.top+d.size.height, len(d.rows))]
}

// jumpToFile goes to the next file in a direction, 1 or -1.
func (d *document) jumpToFile(direction int) {
	previous := 0
	for _, start := range d.fileStarts {
		if direction > 0 && start > d.top {
			d.scroll(start - d.top)
			return
		}
		if start < d.top {
			previous = start
		}
	}
	if direction < 0 {
		d.top = previous
	}
}
