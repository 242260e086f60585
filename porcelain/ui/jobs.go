package ui

import (
	"slices"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"viberevert/plumbing/changes"
	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/diffview"
)

const (
	watchInterval = 250 * time.Millisecond
	// midCallInterval is how often the working tree is read again while a call runs.
	midCallInterval = 2 * time.Second
	rowsPerJob      = 12
)

// jobs is the state of the background reading. One job runs at a time, and each is chosen
// when the one before has ended, so a key that is held down piles up no work.
type jobs struct {
	isBusy                        bool
	needsRecording, needsSessions bool
	// hasLeft says that the user has selected another session than the one whose recording is open.
	hasLeft bool
	stamp   string    // the last session.Stamp, which changes when anything is recorded
	readAt  time.Time // when the recording was last read
}

func paletteOf(w *workspace.Workspace) func() diffview.Palette {
	return sync.OnceValue(func() diffview.Palette {
		palette, err := diffview.ReadPalette(w.Repo)
		if err != nil { // `diff` reports the bad setting
			return diffview.Palette{Fragment: render.Cyan, Old: render.Red, New: render.Green}
		}
		return palette
	})
}

// diffView has the user's colours, and the secrets to hide as they are now. A background job may call it.
func (m *model) diffView() diffview.View {
	return diffview.View{Palette: m.palette(), Env: changes.NewEnvSecrets(m.workspace.Repo.Root)}
}

// nextJob starts the most urgent reading: first what the user has selected, and last what may be out of date.
func (m *model) nextJob() tea.Cmd {
	if m.jobs.isBusy {
		return nil
	}
	subject, hasSubject := m.subject()
	isDetailCurrent := m.detail != nil && m.detail.from == m.recording
	var job func() func()
	switch f := m.selectedFile(); {
	case !m.isLoaded() && m.jobs.needsRecording:
		job = m.recordingJob()
	case hasSubject && !isDetailCurrent:
		job = m.detailJob(subject)
	case f != nil && f.patch == nil:
		job = m.patchJob(f)
	case m.jobs.needsSessions:
		job = m.sessionsJob()
	case len(m.unmeasured()) > 0:
		job = m.measureJob()
	case m.jobs.needsRecording:
		job = m.recordingJob()
	default:
		return nil
	}
	m.jobs.isBusy = true
	return inBackground(job, func() { m.jobs.isBusy = false })
}

// inBackground runs work in another goroutine, where it must not touch the model. The functions in after, and
// then the one that work returns, run in Update and may.
func inBackground(work func() (finish func()), after ...func()) tea.Cmd {
	return func() tea.Msg {
		finish := work()
		return result(func() tea.Cmd {
			for _, next := range append(after, finish) {
				next()
			}
			return nil
		})
	}
}

func (m *model) refresh() { m.jobs.needsRecording, m.search.isStale = true, true }

// watch polls for anything newly recorded.
func (m *model) watch() tea.Cmd {
	return tea.Tick(watchInterval, func(time.Time) tea.Msg {
		stamp := session.Stamp(m.workspace)
		return result(func() tea.Cmd {
			if stamp != m.jobs.stamp {
				m.jobs.stamp = stamp
				m.refresh()
			}
			if m.isLoaded() && m.recording.isMidCall && time.Since(m.jobs.readAt) > midCallInterval {
				m.jobs.needsRecording = true
			}
			return m.watch()
		})
	})
}

// mayAdvance reports whether the selection may move to new work. It may not while the user reads or decides.
func (m *model) mayAdvance() bool {
	return m.isFollowing && m.activePane() == timelinePane && m.changes.top == 0
}

func (m *model) recordingJob() func() func() {
	m.jobs.needsRecording = false
	m.jobs.needsSessions = m.jobs.needsSessions || !m.jobs.hasLeft
	selected := m.sessionID
	mayAdvance := m.mayAdvance()
	return func() func() {
		read, err := openRecording(m.dir, selected, mayAdvance)
		var rows []row
		var item sessionItem
		if err == nil {
			rows, item = read.rows(), newSessionItem(read.session)
		}
		return func() {
			m.jobs.readAt = time.Now()
			isOtherSession := err == nil && selected != "" && item.id != selected
			isUnwanted := isOtherSession && !m.mayAdvance()
			if userMovedOn := m.sessionID != selected; userMovedOn || isUnwanted {
				read.close()
				m.jobs.needsRecording = true
				return
			}
			m.recording.close()
			m.recording, m.failure = read, err
			m.jobs.hasLeft = false
			m.setRows(rows)
			if err == nil {
				m.sessionID = item.id
				m.listSelectedSession(item)
			}
		}
	}
}

// setRows replaces the rows. It keeps the selected one, or moves to the newest if the browser follows the agent.
func (m *model) setRows(rows []row) {
	old := map[string]row{}
	for _, r := range m.rows.items {
		old[r.key] = r
	}
	selected, hadSelection := m.rows.selected()
	wasOnTurn := m.rows.cursor == m.latestTurn()
	for i, r := range rows {
		if known, isKnown := old[r.key]; isKnown && !r.isMeasured {
			rows[i].Work, rows[i].text = known.Work, known.text // shown until it is measured again
		}
	}
	m.rows.items = rows
	if m.wantedRow != "" {
		selected.key, m.wantedRow = m.wantedRow, ""
	}
	place := slices.IndexFunc(rows, func(r row) bool { return r.key == selected.key })
	switch {
	case place >= 0 && !m.mayAdvance():
		m.rows.moveTo(place)
	case !hadSelection:
		m.rows.top = len(rows)
		m.rows.moveTo(m.latestTurn())
	case !m.mayAdvance():
		m.rows.moveTo(m.rows.cursor)
	case wasOnTurn || place < 0:
		m.rows.moveTo(m.latestTurn())
	default:
		m.rows.moveTo(len(rows) - 1)
	}
}

// listSelectedSession puts the selected session into the list before the others have been read.
func (m *model) listSelectedSession(item sessionItem) {
	if !m.pointAtSession() {
		m.sessions.items = slices.Insert(m.sessions.items, 0, item)
		m.sessions.moveTo(0)
	}
}

func (m *model) pointAtSession() (isListed bool) {
	place := slices.IndexFunc(m.sessions.items, func(s sessionItem) bool { return s.id == m.sessionID })
	m.sessions.moveTo(place)
	return place >= 0
}

func (m *model) sessionsJob() func() func() {
	m.jobs.needsSessions = false
	return func() func() {
		items, err := listSessions(m.dir)
		return func() {
			if err != nil {
				m.message = err.Error()
				return
			}
			m.sessions.items = items
			if isDropped := !m.pointAtSession() && m.sessionID != ""; isDropped {
				m.sessionID = ""
				m.follow()
			}
		}
	}
}

func (m *model) detailJob(subject row) func() func() {
	recording := m.recording
	return func() func() {
		read := recording.readDetail(subject, m.diffView())
		return func() {
			if now, _ := m.subject(); now.key != read.key {
				return
			}
			selected, hadSelection := m.files.selected()
			m.detail, m.files.items = read, read.files
			if hadSelection && m.showsOneFile {
				m.files.moveTo(slices.IndexFunc(read.files, func(f *file) bool { return f.Path == selected.Path }))
			} else {
				m.pointAtFoundFile()
			}
		}
	}
}

func (m *model) patchJob(f *file) func() func() {
	return func() func() {
		read := f.readPatch(m.diffView())
		return func() { f.patch = read }
	}
}

// unmeasured returns the indexes of some visible rows that still lack their counts.
func (m *model) unmeasured() (places []int) {
	if !m.isLoaded() {
		return nil
	}
	for i, r := range m.rows.visible(m.areas[timelinePane].inner().height) {
		if !r.isMeasured && len(places) < rowsPerJob {
			places = append(places, m.rows.top+i)
		}
	}
	return places
}

func (m *model) measureJob() func() func() {
	recording, places := m.recording, m.unmeasured()
	return func() func() {
		measured := recording.measure(places)
		return func() {
			for place, r := range measured {
				if place < len(m.rows.items) { // the user may have left the session
					m.rows.items[place] = r
				}
			}
		}
	}
}
