// Package ui is the terminal browser: sessions, turns and steps beside the selected one's files, findings and
// diff. It reads in the background, and changes things only by running the commands.
//
// It is a Bubble Tea program. Start at model, its Update and its View. jobs.go does the reading, and
// actions.go turns keys into previews.
package ui

import (
	"errors"
	"os"
	"slices"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"viberevert/plumbing/session"
	"viberevert/plumbing/timeline"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/diffview"
)

// Run shows the browser for the repository around dir, until the user quits. It applies changes by running program.
func Run(dir, program string) error {
	w, err := workspace.OpenHereOrOutside(dir)
	if err != nil {
		return err
	}
	// The workspace is never closed: a background job may still read it as the process ends.
	isColored, err := w.Repo.ColorsDiff(true)
	if err != nil {
		return err
	}
	profile := colorprofile.TrueColor // git's colours pass as they are
	if !isColored || os.Getenv("NO_COLOR") != "" {
		profile = colorprofile.ASCII
	}
	m := newModel(w, dir, program)
	go m.palette() // git is asked while the first session is read
	_, err = tea.NewProgram(m, tea.WithColorProfile(profile), tea.WithFPS(120)).Run()
	if errors.Is(err, tea.ErrInterrupted) {
		return nil
	}
	return err
}

// model is all that the screen shows.
type model struct {
	workspace    *workspace.Workspace
	dir, program string
	palette      func() diffview.Palette

	width, height int
	areas         [paneCount]area
	focus         pane
	// subjectPane is the list whose selected item the files and changes panes show.
	subjectPane  pane
	showsOneFile bool
	// isFollowing keeps the newest work selected as it comes.
	isFollowing bool
	message     string

	sessions list[sessionItem]
	rows     list[row]
	files    list[*file]
	changes  document
	search   search
	dialog   *dialog

	// sessionID and wantedRow are the selection, which the recording may not have caught up with.
	sessionID, wantedRow string
	recording            *recording
	failure              error // why there is no recording
	detail               *detail
	shown                shown
	jobs                 jobs
}

// shown is what the changes pane was last made from. The pane is made anew when this changes.
type shown struct {
	key, path string
	detail    *detail
	patch     *patch
	failure   string
}

func newModel(w *workspace.Workspace, dir, program string) *model {
	return &model{
		workspace: w, dir: dir, program: program, palette: paletteOf(w),
		focus: timelinePane, subjectPane: timelinePane, isFollowing: true,
		jobs: jobs{needsRecording: true, needsSessions: true, stamp: session.Stamp(w)}, search: search{isStale: true},
	}
}

// Init starts to read, and to watch for new steps.
func (m *model) Init() tea.Cmd { return tea.Batch(m.nextJob(), m.watch()) }

// result is what a background job hands back. It runs where the model may be changed.
type result func() tea.Cmd

// Update takes one event, and then starts whatever reading the new state needs.
func (m *model) Update(event tea.Msg) (tea.Model, tea.Cmd) {
	var command tea.Cmd
	switch event := event.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = event.Width, event.Height
	case tea.KeyPressMsg:
		m.message = ""
		command = m.press(event)
	case tea.PasteMsg:
		if m.search.isTyping {
			m.setQuery(m.search.query + event.Content)
		}
	case tea.MouseClickMsg:
		m.click(event.Mouse())
	case tea.MouseWheelMsg:
		m.wheel(event.Mouse())
	case tea.FocusMsg, tea.ResumeMsg: // the user may have edited files meanwhile
		m.refresh()
	case result:
		command = event()
	}
	m.arrange()
	return m, tea.Batch(command, m.nextJob())
}

func (m *model) activePane() pane {
	switch {
	case m.dialog != nil:
		return dialogPane
	case m.search.isTyping:
		return resultsPane
	}
	return m.focus
}

// isLoaded reports whether the rows are those of the selected session.
func (m *model) isLoaded() bool { return m.recording != nil && !m.jobs.hasLeft }

func (m *model) isOpen() bool { return m.isLoaded() && !m.recording.session.Ended() }

// subject is the row, or the whole session, that the keys act on.
func (m *model) subject() (selected row, exists bool) {
	switch {
	case !m.isLoaded():
		return row{}, false
	case m.subjectPane == sessionsPane || len(m.rows.items) == 0:
		return wholeSession(m.recording.session), true
	}
	return m.rows.selected()
}

func (m *model) selectedFile() *file {
	if f, _ := m.files.selected(); m.showsOneFile {
		return f
	}
	return nil
}

// arrange makes the panes agree with the selection and with the size of the screen.
func (m *model) arrange() {
	subject, exists := m.subject()
	if m.detail != nil && m.detail.key != subject.key {
		m.detail, m.files = nil, list[*file]{}
	}
	m.areas = m.layOut()
	m.sessions.scroll(m.areas[sessionsPane].inner().height)
	m.scrollRows()
	m.files.scroll(m.areas[filesPane].inner().height)
	m.search.hits.scroll(m.areas[resultsPane].inner().height)
	m.composeChanges(subject, exists)
	if size := m.areas[changesPane]; size.height > 0 {
		m.changes.layOut(size.inner())
	}
	if m.dialog != nil {
		m.dialog.layOut(m.areas[dialogPane].inner())
	}
}

func (m *model) scrollRows() {
	height := m.areas[timelinePane].inner().height
	if m.isFollowing {
		m.rows.top = len(m.rows.items) // as much of the end as shows with the cursor
	}
	m.rows.scroll(height)
}

func (m *model) composeChanges(subject row, exists bool) {
	now := shown{key: subject.key, detail: m.detail}
	f := m.selectedFile()
	if f != nil {
		now.path, now.patch = f.Path, f.patch
	}
	if m.failure != nil {
		now.failure = m.failure.Error()
	}
	if now == m.shown {
		return
	}
	if now.key != m.shown.key || now.path != m.shown.path {
		m.changes.top = 0
	}
	m.shown = now
	switch {
	case errors.Is(m.failure, session.ErrNone):
		m.changes.show(prose("", nothingRecorded))
	case m.failure != nil:
		m.changes.show(prose(render.Red, now.failure))
	case !exists:
		m.changes.show(nil)
	case m.detail == nil:
		m.changes.show(heading(subject))
	case f != nil:
		m.changes.show(m.detail.ofFile(f))
	default:
		m.changes.show(append(heading(subject), m.detail.overview()...))
	}
}

const nothingRecorded = `Nothing is recorded yet.

Set up your agents with ` + "`git viberevert install`, or start one with `git viberevert run COMMAND`." + `
Its steps appear here as it works.`

// latestTurn is the index of the last prompt, or else of the last row.
func (m *model) latestTurn() int {
	for place, r := range slices.Backward(m.rows.items) {
		if r.Kind == timeline.TurnEntry {
			return place
		}
	}
	return len(m.rows.items) - 1
}
