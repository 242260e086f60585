package ui

import (
	"slices"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"viberevert/plumbing/target"
	"viberevert/plumbing/timeline"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/logview"
)

const maxQueryBytes = 200

// search finds turns by their prompts, and steps by their commands and paths, in all sessions.
type search struct {
	isTyping bool
	query    string
	words    []string // in lower case
	hits     list[hit]

	index              []hit
	isReading, isStale bool
	// goesToFirst says that the user pressed enter before the index was read.
	goesToFirst bool
	// leave returns to where the search began.
	leave func()
}

// hit is a row that can be found.
type hit struct {
	sessionID, key, label string
	texts                 []string // a prompt, or a call and its paths
	folded                string   // all of them, in lower case
}

// readIndex lists all that can be found, newest first.
func readIndex(dir string) (index []hit, err error) {
	w, err := workspace.OpenHereOrOutside(dir)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	history, err := timeline.OpenPast(w)
	if err != nil {
		return nil, err
	}
	defer history.Close()
	for e := range history.Entries(timeline.Selection{NewestFirst: true}) {
		var texts []string
		switch e.Kind {
		case timeline.TurnEntry:
			texts = []string{e.Prompt}
		case timeline.StepEntry:
			if texts = []string{logview.Call(e)}; e.Turn == 0 {
				texts = append(texts, e.Prompt) // the session's task, which no turn has
			}
			changed := history.UnsureChanges(e)
			for _, piece := range history.Pieces(e) {
				changed = append(changed, piece.Changes...)
			}
			for _, change := range changed {
				texts = append(texts, change.Path)
			}
		default:
			continue
		}
		folded := strings.ToLower(strings.Join(texts, "\n"))
		index = append(index, hit{e.SessionID, keyOf(e), target.Short(e.Target), texts, folded})
	}
	return index, nil
}

func (m *model) startSearch() tea.Cmd {
	sessionID, wasFollowing := m.sessionID, m.isFollowing
	focus, subjectPane := m.focus, m.subjectPane
	selected, _ := m.rows.selected()
	m.search.leave = func() {
		if sessionID != "" {
			m.selectRow(sessionID, selected.key)
		}
		m.isFollowing = wasFollowing
		m.focusOn(subjectPane)
		m.focusOn(focus)
	}
	m.search.isTyping = true
	m.focusOn(timelinePane)
	m.setQuery("")
	if !m.search.isStale || m.search.isReading {
		return nil
	}
	m.search.isReading, m.search.isStale = true, false
	return inBackground(func() func() {
		index, err := readIndex(m.dir)
		return func() {
			m.search.index = index
			m.search.isReading = false
			if err != nil {
				m.message = err.Error()
				m.search.isStale = true
			}
			m.search.filter()
			if m.search.isTyping || m.search.goesToFirst {
				m.showHit()
			}
			m.search.goesToFirst = false
		}
	})
}

func (m *model) typeInSearch(key tea.KeyPressMsg) {
	query := m.search.query
	switch key.String() {
	case "esc":
		m.search.isTyping = false
		m.setQuery("")
		m.search.leave()
	case "enter":
		m.search.isTyping, m.search.goesToFirst = false, m.search.isReading
		if len(m.search.hits.items) == 0 && !m.search.isReading {
			m.search.leave()
			m.message = "No match."
		}
	case "down", "ctrl+n", "tab":
		m.move(resultsPane, 1)
	case "up", "ctrl+p", "shift+tab":
		m.move(resultsPane, -1)
	case "pgdown":
		m.page(resultsPane, 1)
	case "pgup":
		m.page(resultsPane, -1)
	case "backspace", "ctrl+h":
		_, size := utf8.DecodeLastRuneInString(query)
		m.setQuery(query[:len(query)-size])
	case "ctrl+w":
		m.setQuery(query[:strings.LastIndex(strings.TrimRight(query, " "), " ")+1])
	case "ctrl+u":
		m.setQuery("")
	default:
		if key.Text != "" {
			m.setQuery(query + key.Text)
		}
	}
}

func (m *model) setQuery(query string) {
	m.search.query = strings.ToValidUTF8(query[:min(len(query), maxQueryBytes)], "")
	m.search.words = strings.Fields(strings.ToLower(m.search.query))
	m.search.filter()
	m.showHit()
}

func (s *search) filter() {
	s.hits = list[hit]{}
	for _, candidate := range s.index {
		if s.matches(candidate.folded) {
			s.hits.items = append(s.hits.items, candidate)
		}
	}
}

// matches reports whether text in lower case has all words of the query.
func (s *search) matches(folded string) bool {
	isMissing := func(word string) bool { return !strings.Contains(folded, word) }
	return len(s.words) > 0 && !slices.ContainsFunc(s.words, isMissing)
}

func (m *model) pointAtFoundFile() {
	isFound := func(f *file) bool { return m.search.matches(strings.ToLower(f.Path)) }
	m.files.moveTo(slices.IndexFunc(m.files.items, isFound))
}

func (m *model) showHit() {
	if selected, exists := m.search.hits.selected(); exists {
		m.focusOn(timelinePane)
		m.selectRow(selected.sessionID, selected.key)
		m.pointAtFoundFile()
	}
}

func (m *model) nextHit(direction int) {
	hits := &m.search.hits
	if len(hits.items) == 0 {
		m.message = "There is no match to go to. Search with /."
		return
	}
	hits.moveTo((hits.cursor + direction + len(hits.items)) % len(hits.items))
	m.showHit()
	m.message = "Match " + hits.position() + " for " + m.search.query
}

func (s *search) box(inner area) box {
	b := listBox("Search", &s.hits, inner, activeCursor, s.draw)
	switch {
	case len(b.lines) > 0:
	case len(s.words) == 0:
		b.lines = []string{paint(render.Faint, " Type a prompt, command or path.")}
	case s.isReading:
		b.lines = []string{paint(render.Faint, " Reading all sessions…")}
	default:
		b.lines = []string{" No match."}
	}
	return b
}

// draw shows the part of a hit that has the first word.
func (s *search) draw(found hit, cells int) string {
	word := s.words[0]
	hasWord := func(text string) bool { return strings.Contains(strings.ToLower(text), word) }
	place := slices.IndexFunc(found.texts, hasWord)
	text := shownPath(strings.Join(strings.Fields(found.texts[max(place, 0)]), " "))
	room := cells - len(found.label) - 1
	// Lower-casing may change a text's length, and then the offset of the match is of no use.
	if at := strings.Index(strings.ToLower(text), word); at >= 0 && len(strings.ToLower(text)) == len(text) {
		before, match, after := text[:at], text[at:at+len(word)], text[at+len(word):]
		text = keepEnd(before, max(room-width(match+after), room/3)) + paint(render.Bold+render.Cyan, match) + after
	}
	return paint(render.Yellow, found.label) + " " + text
}

func (s *search) footer(cells int) string {
	typed := " /" + keepEnd(render.Line(s.query), cells-4) + paint(reverse, " ")
	hints := drawHints([]hint{{"↑↓", "choose"}, {"enter", "go"}, {"esc", "cancel"}}, cells-width(typed)-1)
	return spread(typed, hints, cells)
}
