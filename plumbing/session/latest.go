package session

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// ErrNone reports that there is no session to act on.
var ErrNone = errors.New("no session has been recorded in this working tree; " +
	"record one with `git viberevert run COMMAND`, or name one of `git viberevert checkpoints`")

// Latest returns the session that last changed this working tree. If none did, it returns the
// latest that changed nothing, and failing that the latest from a backup.
func Latest(w *workspace.Workspace) (*Session, error) {
	candidates, err := byLastMark(w)
	if err != nil {
		return nil, err
	}
	var best, idle, fetched *Session // in the order of preference
	var bestOrder int64
	for _, next := range candidates {
		if next.order <= bestOrder {
			break // no session works after its last mark
		}
		s, err := Read(w, next.id)
		// A damaged session is not skipped: a rollback of the one before would be a surprise.
		isNewest := best == nil || next.id > best.ID
		err = cmp.Or(err, next.damage)
		if err != nil && isNewest {
			return nil, fmt.Errorf("the latest session cannot be read, so name the one that you mean: %w", err)
		}
		if err != nil || s.Tree() != w.Name() {
			continue
		}
		if s.Fetched() {
			fetched = cmp.Or(fetched, s)
			continue
		}
		idle = cmp.Or(idle, s)
		if order := s.lastWorkFrom(w.Name()); order > bestOrder {
			best, bestOrder = s, order
		}
	}
	if latest := cmp.Or(best, idle, fetched); latest != nil {
		return latest, nil
	}
	return nil, ErrNone
}

// candidate is a session with the Order of its last mark.
type candidate struct {
	id     string
	order  int64
	damage error
}

// byLastMark lists all sessions, the most recently active first.
func byLastMark(w *workspace.Workspace) ([]candidate, error) {
	ids, err := IDs(w)
	candidates := make([]candidate, len(ids))
	for i, id := range ids {
		last, damage := (&Session{ID: id, CheckpointID: workspace.StartID(id), workspace: w}).LastMark()
		if damage != nil {
			last.Order = workspace.TimeOf(id).UnixNano()
		}
		candidates[i] = candidate{id: id, order: last.Order, damage: damage}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.order, a.order) })
	return candidates, err
}

// lastWorkFrom is lastWork for a command that runs in the given tree.
// In the tree where the session began, its work in other places counts too.
func (s *Session) lastWorkFrom(tree string) int64 {
	if tree != s.Worktree {
		return s.lastWork()
	}
	order := s.GuestsWorked
	for _, each := range s.Trees() {
		order = max(order, s.In(each).lastWork())
	}
	removals, _ := s.Removals(func(int, int) bool { return true }) // lastWork has counted any damage as work
	for _, removal := range removals {
		order = max(order, removal.Last.Order)
	}
	return order
}

// lastWork is the Order at which the session last began a change here. It is zero for a conversation that made none.
// What cannot be read counts as work.
func (s *Session) lastWork() int64 {
	marks, err := s.Marks()
	if err != nil {
		return stillOpen
	}
	if opensByItself := s.Kind == Agent || s.Kind == MCP || s.Kind == Watch; !opensByItself {
		return s.lastOrderByHand(marks)
	}
	return s.lastChange(marks)
}

// WorkedSince returns a session that has begun to change this working tree after a time, or nil.
func WorkedSince(w *workspace.Workspace, moment time.Time) (*Session, error) {
	candidates, err := byLastMark(w)
	for _, next := range candidates {
		if next.order < moment.UnixNano() {
			break
		}
		s, readErr := Read(w, next.id)
		isOfThisTree := readErr == nil && !s.Fetched() && s.Tree() == w.Name()
		if !isOfThisTree {
			continue
		}
		if marks, readErr := s.Marks(); readErr == nil && s.lastChange(marks) > moment.UnixNano() {
			return s, err
		}
	}
	return nil, err
}

// lastChange is the Order of the session's last step that changed anything here, or zero.
func (s *Session) lastChange(marks []Mark) int64 {
	intervals, err := s.intervals(marks)
	if err != nil {
		return marks[len(marks)-1].Order
	}
	now, release := s.peekOnce()
	defer release()
	reader := s.newSpanReader(Query{Objects: s.workspace.Reader(), Now: now})
	var latest int64
	for _, i := range slices.Backward(filterInPlace(intervals, reader.needs)) {
		if orderOf(i.to) < latest {
			break
		}
		spans, err := reader.spans(i)
		if err != nil {
			return max(latest, i.from.Order)
		}
		for _, span := range filterInPlace(spans, reader.wants) {
			if span.changesAnything() {
				latest = max(latest, span.callOrder())
			}
		}
	}
	return latest
}

// lastOrderByHand is the Order of the last mark that shows activity. It skips the marks that
// an idle session gets too: those of a rollback, and the end that is added after a kill.
func (s *Session) lastOrderByHand(marks []Mark) int64 {
	for _, mark := range slices.Backward(marks) {
		ofRollback := mark.Kind == RollbackMark || mark.Kind == RolledBackMark
		lateEnd := mark.Kind == EndMark && s.Interrupted
		if !ofRollback && !lateEnd {
			return mark.Order
		}
	}
	return marks[0].Order
}

// peekOnce returns a function for Query.Now, which scans the working tree at its first call.
func (s *Session) peekOnce() (now func() (snapshot.State, snapshot.Objects, error), release func()) {
	var capture *workspace.Capture
	now = func() (snapshot.State, snapshot.Objects, error) {
		settings, err := s.frozenConfig()
		if err == nil && capture == nil {
			capture, err = s.workspace.Peek(workspace.CaptureOptions{Rules: settings.Rollback, FollowUp: true})
		}
		if err != nil {
			return snapshot.State{}, snapshot.Objects{}, err
		}
		return capture.State, capture.Objects, nil
	}
	return now, func() {
		if capture != nil {
			capture.Close()
		}
	}
}

func (s Span) changesAnything() bool {
	return s.OwnsHead || len(s.Index) > 0 || slices.ContainsFunc(s.Files, isWork)
}

// callOrder is the Order at which the span's call started. If its end counted, a server
// that the call left running would keep its session the latest for ever.
func (s Span) callOrder() (order int64) {
	for _, c := range s.interval.claims {
		if c.session == s.interval.viewer && c.step == s.Step {
			order = max(order, c.began)
		}
	}
	return order
}
