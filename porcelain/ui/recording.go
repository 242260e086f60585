package ui

import (
	"errors"
	"slices"
	"time"

	"viberevert/plumbing/session"
	"viberevert/plumbing/target"
	"viberevert/plumbing/timeline"
	"viberevert/plumbing/workspace"
)

// recording is one session as it was when it was read. Only one background job uses it at a time.
type recording struct {
	workspace *workspace.Workspace
	history   *timeline.History
	session   *session.Session
	entries   []*timeline.Entry
	// isMidCall says that files may be changing without a new mark, as during a call.
	isMidCall bool
}

// openRecording reads a session. It opens the stores anew, to see what hooks have added.
func openRecording(dir, id string, mayAdvance bool) (_ *recording, err error) {
	r := &recording{}
	if r.workspace, err = workspace.OpenHereOrOutside(dir); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			r.close()
		}
	}()
	if r.session, err = findSession(r.workspace, id, mayAdvance); err != nil {
		return nil, err
	}
	if r.history, err = timeline.OpenAt(r.workspace, target.Target{Session: r.session}); err != nil {
		return nil, err
	}
	r.entries = slices.Collect(r.history.Entries(timeline.Selection{}))
	last, err := r.session.LastMark()
	writesUnmarked := last.Kind == session.StepMark || !r.session.HasHooks()
	r.isMidCall = writesUnmarked && !r.session.Ended()
	return r, err
}

// findSession returns the session to show. With mayAdvance that is the latest, unless the selected one is in
// the middle of a turn: two agents would otherwise fight for the screen.
func findSession(w *workspace.Workspace, id string, mayAdvance bool) (*session.Session, error) {
	if id != "" {
		if selected, err := session.Read(w, id); !mayAdvance || isInTurn(selected) {
			return selected, err
		}
	}
	latest, err := session.Latest(w)
	if errors.Is(err, session.ErrNone) {
		if elsewhere, _, _ := session.List(w); len(elsewhere) > 0 {
			return elsewhere[0], nil
		}
	}
	return latest, err
}

func isInTurn(s *session.Session) bool {
	const patience = time.Minute // a killed agent never ends its turn
	if s == nil || s.Ended() {
		return false
	}
	last, err := s.LastMark()
	turnEnds := []session.MarkKind{session.PauseMark, session.InterruptMark, session.ExitMark}
	return err == nil && !slices.Contains(turnEnds, last.Kind) && time.Since(last.At) < patience
}

func (r *recording) close() {
	if r == nil {
		return
	}
	if r.history != nil {
		r.history.Close()
	}
	r.workspace.Close()
}

func (r *recording) rows() []row {
	rows := make([]row, len(r.entries))
	keepsWork := map[int]bool{} // by turn
	for i, e := range r.entries {
		rows[i] = newRow(e)
		if e.Kind == timeline.StepEntry && e.IsInPlace() {
			keepsWork[e.Turn] = true
		}
	}
	var turn *row
	for i, e := range r.entries {
		if e.Kind == timeline.TurnEntry {
			turn = &rows[i]
		} else if turn != nil && e.Kind == timeline.StepEntry && e.TakenBack {
			turn.TakenBack = !keepsWork[turn.Turn]
		}
	}
	return rows
}

// measure counts the lines and the findings of the entries at these indexes.
func (r *recording) measure(places []int) map[int]row {
	rows := map[int]row{}
	for _, place := range places {
		r.history.Measure(r.entries[place])
		rows[place] = newRow(r.entries[place])
	}
	return rows
}

// entryOf is the measured entry behind a row. For a turn or a session, it is the sum of the steps.
func (r *recording) entryOf(subject row) *timeline.Entry {
	var parts []*timeline.Entry
	for _, e := range r.entries {
		isOfTurn := subject.Kind == timeline.TurnEntry && e.Turn == subject.Turn
		isInSubject := isOfTurn || subject.Kind == sessionEntry
		switch {
		case e.Kind == timeline.StepEntry && isInSubject:
			parts = append(parts, e)
		case e.Kind == subject.Kind && !isInSubject && keyOf(e) == subject.key:
			r.history.Measure(e)
			return e
		}
	}
	sum := timeline.Sum(parts)
	r.history.Measure(sum)
	return sum
}

func listSessions(dir string) (items []sessionItem, err error) {
	w, err := workspace.OpenHereOrOutside(dir)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	sessions, damaged, err := session.List(w)
	for _, s := range sessions {
		items = append(items, newSessionItem(s))
	}
	for _, damage := range damaged {
		items = append(items, sessionItem{id: damage.ID, agent: "(damaged)"})
	}
	return items, err
}
