package ui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"viberevert/porcelain/render"
)

// pane is a part of the screen. The first four are in the order of the keys 1 to 4.
type pane int

const (
	sessionsPane pane = iota
	timelinePane
	filesPane
	changesPane
	resultsPane
	dialogPane
	paneCount
)

const (
	focusColor = render.Bold + render.Green

	minWidth, minHeight = 20, 5
	// Below this width only one column shows, and below this height only one list.
	twoColumnsWidth  = 70
	threeListsHeight = 16
	// From roomyWidth on, the changes are wide enough to read beside the lists.
	roomyWidth = 130
)

// area is a rectangle of cells. A hidden pane has none.
type area struct{ x, y, width, height int }

func (a area) inner() area { return area{a.x + 1, a.y + 1, max(a.width-2, 0), max(a.height-2, 0)} }

func (a area) contains(x, y int) bool {
	return x >= a.x && x < a.x+a.width && y >= a.y && y < a.y+a.height
}

// layOut shares the screen, but for its last line, among the panes.
func (m *model) layOut() (areas [paneCount]area) {
	whole := area{0, 0, m.width, m.height - 1}
	focus := m.activePane()
	readsChanges := focus == changesPane && m.width < roomyWidth
	if focus == dialogPane || readsChanges {
		areas[focus] = whole
		return areas
	}
	left := whole
	if m.width >= twoColumnsWidth {
		left.width = min(max(m.width*36/100, 34), 72)
		areas[changesPane] = area{left.width, 0, m.width - left.width, whole.height}
	}
	if focus == resultsPane || m.height < threeListsHeight {
		if focus == changesPane {
			focus = m.subjectPane
		}
		areas[focus] = left
		return areas
	}
	sessions := min(max(len(m.sessions.items), 1)+2, max(left.height/5, 5))
	if focus == sessionsPane {
		sessions = max(min(len(m.sessions.items)+2, left.height/2), sessions)
	}
	files := max(left.height/4, 4)
	if focus == filesPane {
		files = max(min(len(m.files.items)+2, left.height-sessions-5), files)
	}
	areas[sessionsPane] = area{0, 0, left.width, sessions}
	areas[timelinePane] = area{0, sessions, left.width, left.height - sessions - files}
	areas[filesPane] = area{0, left.height - files, left.width, files}
	return areas
}

// box is a pane, ready to be drawn.
type box struct {
	title, note, position string
	lines                 []string
}

func (b box) draw(size area, isActive bool) []string {
	color, titleColor := render.Faint, ""
	if isActive {
		color, titleColor = render.Green, focusColor
	}
	inner := size.inner()
	edge := func(corners [2]string, left, right string) string {
		right = ansi.TruncateWc(padded(right), inner.width/2, "")
		left = ansi.TruncateWc(padded(left), inner.width-width(right)-1, "… ")
		rule := strings.Repeat("─", max(inner.width-width(left+right)-1, 0))
		return paint(color, corners[0]) + left + paint(color, rule) + right + paint(color, "─"+corners[1])
	}
	rows := []string{edge([2]string{"╭", "╮"}, paint(titleColor, b.title), b.note)}
	side := paint(color, "│")
	for i := range inner.height {
		text := ""
		if i < len(b.lines) {
			text = b.lines[i]
		}
		rows = append(rows, side+fill(text, inner.width)+side)
	}
	return append(rows, edge([2]string{"╰", "╯"}, "", paint(color, b.position)))
}

func padded(text string) string {
	if text == "" {
		return ""
	}
	return " " + text + " "
}
