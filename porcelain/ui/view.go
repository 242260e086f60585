package ui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"viberevert/plumbing/target"
	"viberevert/porcelain/render"
)

// View draws the whole screen.
func (m *model) View() tea.View {
	view := tea.View{AltScreen: true, ReportFocus: true, MouseMode: tea.MouseModeCellMotion}
	if m.width < minWidth || m.height < minHeight {
		view.Content = fill("Too small; q quits", m.width)
		return view
	}
	rows := make([]string, m.height)
	// The panes of the left column come first, so each row is built from left to right.
	for _, p := range []pane{sessionsPane, timelinePane, filesPane, resultsPane, changesPane, dialogPane} {
		if size := m.areas[p]; size.height > 0 {
			for i, row := range m.box(p).draw(size, p == m.activePane()) {
				rows[size.y+i] += row
			}
		}
	}
	rows[m.height-1] = m.footer()
	view.Content = strings.Join(rows, "\n")
	return view
}

func (m *model) box(p pane) box {
	inner := m.areas[p].inner()
	switch p {
	case sessionsPane:
		return listBox("1 Sessions", &m.sessions, inner, m.highlight(p), sessionItem.draw)
	case timelinePane:
		b := listBox("2 Turns and steps", &m.rows, inner, m.highlight(p), row.draw)
		if m.isFollowing && m.isOpen() {
			b.note = paint(render.Green, "● live")
		}
		return b
	case filesPane:
		return listBox("3 Files", &m.files, inner, m.highlight(p), (*file).draw)
	case resultsPane:
		return m.search.box(inner)
	case dialogPane:
		return documentBox(m.dialog.title, &m.dialog.document)
	}
	return documentBox(strings.TrimSpace("4 "+m.changesTitle()), &m.changes)
}

func (m *model) highlight(p pane) highlight {
	switch {
	case p == m.focus:
		return activeCursor
	case p == filesPane && !m.showsOneFile:
		return noCursor
	case p == timelinePane && m.subjectPane == sessionsPane:
		return noCursor
	}
	return quietCursor
}

func (m *model) changesTitle() string {
	if selected, exists := m.subject(); exists {
		return selected.title()
	}
	return target.Short(m.sessionID)
}

func listBox[T any](title string, l *list[T], inner area, how highlight, draw func(T, int) string) box {
	return box{title: title, lines: l.lines(inner, how, draw), position: l.position()}
}

func documentBox(title string, d *document) box {
	b := box{title: title, lines: d.visible()}
	if len(d.rows) > d.size.height {
		b.position = fmt.Sprintf("%d%%", 100*(d.top+d.size.height)/len(d.rows))
	}
	return b
}

// hint is a key with what it does, for the last line.
type hint struct{ key, does string }

func (m *model) footer() string {
	switch {
	case m.message != "":
		return fill(" "+paint(render.Yellow, render.Line(m.message)), m.width)
	case m.dialog != nil:
		return drawHints(m.dialog.hints(), m.width)
	case m.search.isTyping:
		return m.search.footer(m.width)
	}
	hints := []hint{{"x", "take back"}, {"X", "from here on"}, {"s", "stage"}, {"u", "undo"}, {"/", "search"}}
	if m.showsOneFile {
		hints = []hint{{"r", "restore as before"}, {"R", "as after"}, {"x", "take back"}, {"s", "stage"}, {"u", "undo"}}
	}
	if m.focus == changesPane {
		hints = append([]hint{{"esc", "back"}}, hints...)
	}
	if !m.isFollowing {
		hints = append(hints, hint{"f", "follow"})
	}
	always := drawHints([]hint{{"?", "keys"}, {"q", "quit"}}, m.width)
	return spread(drawHints(hints, m.width-width(always)-1), always, m.width)
}

// drawHints leaves out the hints that do not fit.
func drawHints(hints []hint, cells int) (text string) {
	for _, h := range hints {
		next := text + " " + paint(render.Bold+render.Cyan, h.key) + " " + h.does + " "
		if width(next) > cells {
			break
		}
		text = next
	}
	return text
}
