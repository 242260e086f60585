package ui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"viberevert/porcelain/render"
)

const (
	reverse = "\x1b[7m"
	// maxLineBytes keeps a minified file or a pasted blob from filling many screens with one line.
	maxLineBytes = 4000
	tabWidth     = 4
)

// paint always colours. Where colour is off, the renderer drops it and keeps bold and reverse.
func paint(color, text string) string { return render.Colors(true).Paint(color, text) }

// fill cuts or pads painted text to a number of cells.
func fill(text string, cells int) string {
	text = ansi.TruncateWc(text, max(cells, 0), "…")
	return text + strings.Repeat(" ", max(cells-width(text), 0))
}

// spread puts coloured texts at the two ends of a line. The left one is cut if they do not fit.
func spread(left, right string, cells int) string {
	if right == "" {
		return fill(left, cells)
	}
	return fill(fill(left, cells-width(right)-1)+" "+right, cells)
}

// brief makes one safe line of users' text, for a list.
func brief(text string) string {
	const widest = 200
	return render.Fit(text, widest)
}

// safeLine makes a line of users' text safe, with blanks for its tabs.
func safeLine(text string) string {
	if len(text) > maxLineBytes {
		text = strings.ToValidUTF8(text[:maxLineBytes], "") + "… (cut here)"
	}
	var safe strings.Builder
	for {
		cell, rest, hasTab := strings.Cut(text, "\t")
		cell = render.Line(cell)
		safe.WriteString(cell)
		if !hasTab {
			return safe.String()
		}
		safe.WriteString(strings.Repeat(" ", tabWidth-render.Width(cell)%tabWidth))
		text = rest
	}
}

// keepEnd shortens a path from the left, since its end says most.
func keepEnd(path string, cells int) string {
	if excess := width(path) - cells; excess > 0 {
		return ansi.TruncateLeftWc(path, excess+1, "…")
	}
	return path
}

// width counts the cells of painted text, as the renderer does.
func width(text string) int { return ansi.StringWidthWc(text) }
