package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"viberevert/plumbing/timeline"
)

const (
	wheelRows = 3
	// farAway is more rows than any pane has.
	farAway = 1 << 30
)

func (m *model) focusOn(p pane) {
	m.focus = p
	switch p {
	case sessionsPane, timelinePane:
		m.subjectPane, m.showsOneFile = p, false
	case filesPane:
		m.showsOneFile = true
	}
}

func (m *model) cycleFocus(direction int) {
	const panes = changesPane + 1
	m.focusOn((m.focus + pane(direction) + panes) % panes)
}

// open goes one level deeper.
func (m *model) open() {
	switch {
	case m.focus == sessionsPane:
		m.focusOn(timelinePane)
	case m.focus == timelinePane && len(m.files.items) > 1:
		m.focusOn(filesPane)
	default:
		m.focusOn(changesPane)
	}
}

// back goes one level up.
func (m *model) back() {
	if m.focus == changesPane && m.showsOneFile {
		m.focusOn(filesPane)
	} else if m.focus >= filesPane {
		m.focusOn(m.subjectPane)
	}
}

// move moves the cursor of a list, or scrolls a text.
func (m *model) move(p pane, rows int) {
	switch p {
	case sessionsPane:
		m.sessions.moveTo(m.sessions.cursor + rows)
		if selected, exists := m.sessions.selected(); exists && selected.id != m.sessionID {
			m.selectRow(selected.id, "")
		}
	case timelinePane:
		m.rows.moveTo(m.rows.cursor + rows)
		isAtEnd := m.rows.cursor == len(m.rows.items)-1 || m.rows.cursor == m.latestTurn()
		m.isFollowing = m.isFollowing && isAtEnd
	case filesPane:
		m.files.moveTo(m.files.cursor + rows)
	case changesPane:
		m.changes.scroll(rows)
	case resultsPane:
		m.search.hits.moveTo(m.search.hits.cursor + rows)
		m.showHit()
	case dialogPane:
		m.dialog.scroll(rows)
	}
}

func (m *model) page(p pane, direction int) { m.move(p, direction*max(m.areas[p].inner().height-1, 1)) }

// textPane is the pane that J and K scroll, whichever list has the focus.
func (m *model) textPane() pane {
	if m.dialog != nil {
		return dialogPane
	}
	return changesPane
}

// jump goes to the next or the previous turn. In a diff, it goes to the next or the previous file.
func (m *model) jump(direction int) {
	switch p := m.activePane(); {
	case p == dialogPane:
		m.dialog.jumpToFile(direction)
	case p >= filesPane && m.showsOneFile:
		m.move(filesPane, direction)
	case p == changesPane:
		m.changes.jumpToFile(direction)
	default:
		m.focusOn(timelinePane)
		for place := m.rows.cursor + direction; place >= 0 && place < len(m.rows.items); place += direction {
			if m.rows.items[place].Kind == timeline.TurnEntry {
				m.move(timelinePane, place-m.rows.cursor)
				return
			}
		}
	}
}

// selectRow goes to a row of a session, or with no key to its latest turn.
func (m *model) selectRow(sessionID, key string) {
	m.isFollowing = false
	if m.isLoaded() && sessionID == m.sessionID {
		m.rows.moveTo(slices.IndexFunc(m.rows.items, func(r row) bool { return r.key == key }))
		return
	}
	m.sessionID, m.wantedRow = sessionID, key
	m.rows, m.failure = list[row]{}, nil
	m.jobs.needsRecording, m.jobs.hasLeft = true, true
	m.pointAtSession()
}

// follow returns to the latest turn, and stays with the newest work.
func (m *model) follow() {
	m.focusOn(timelinePane)
	m.rows.moveTo(m.latestTurn())
	m.isFollowing = true
	m.wantedRow = ""
	m.changes.top = 0
	m.jobs.needsRecording = true
}

func (m *model) paneAt(mouse tea.Mouse) (p pane, exists bool) {
	place := slices.IndexFunc(m.areas[:], func(a area) bool { return a.contains(mouse.X, mouse.Y) })
	return pane(place), place >= 0
}

func (m *model) wheel(mouse tea.Mouse) {
	p, exists := m.paneAt(mouse)
	rows := map[tea.MouseButton]int{tea.MouseWheelUp: -1, tea.MouseWheelDown: 1}[mouse.Button]
	switch {
	case !exists:
	case p == m.textPane():
		m.move(p, rows*wheelRows)
	case p == resultsPane:
		m.move(p, rows)
	default:
		m.focusOn(p)
		m.move(p, rows)
	}
}

func (m *model) click(mouse tea.Mouse) {
	p, exists := m.paneAt(mouse)
	if !exists || mouse.Button != tea.MouseLeft || p == m.textPane() {
		return
	}
	if p != resultsPane {
		m.focusOn(p)
	}
	cursorRows := map[pane]int{
		sessionsPane: m.sessions.cursor - m.sessions.top, timelinePane: m.rows.cursor - m.rows.top,
		filesPane: m.files.cursor - m.files.top, resultsPane: m.search.hits.cursor - m.search.hits.top,
	}
	if inner := m.areas[p].inner(); inner.contains(mouse.X, mouse.Y) {
		m.move(p, mouse.Y-inner.y-cursorRows[p])
	}
}
