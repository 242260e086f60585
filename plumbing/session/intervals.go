package session

import (
	"cmp"
	"slices"
	"time"
)

// sessionMarks is a session with its timeline.
type sessionMarks struct {
	*Session
	marks []Mark
}

// intervals cuts a session's time in its Tree at the marks of all sessions, and gives each piece their claims.
func (s *Session) intervals(marks []Mark) ([]interval, error) {
	isRecording := s.isRecordingHere()
	others, err := s.overlapping(marks, isRecording)
	return intervalsOf(sessionMarks{s, marks}, others, s.Tree(), isRecording), err
}

// overlapping finds the other sessions of the tree whose time overlaps this one's.
func (s *Session) overlapping(marks []Mark, untilNow bool) (others []sessionMarks, err error) {
	ids := marks[0].Beside
	if !s.Fetched() {
		ids, err = IDs(s.workspace)
	}
	first, last := marks[0].Order, marks[len(marks)-1].Order
	for _, id := range ids {
		// A session that cannot be read is skipped. Its changes then count as the user's, or as this one's.
		end, err := (&Session{ID: id, workspace: s.workspace}).LastMark()
		endedBefore := end.Kind == EndMark && end.Order < first
		if id == s.ID || err != nil || endedBefore {
			continue
		}
		other, err := Read(s.workspace, id)
		if err != nil {
			continue
		}
		if other.Fetched() != s.Fetched() || !slices.Contains(other.Trees(), s.Tree()) {
			continue
		}
		if beganAfter := other.FirstOrder > last && !untilNow; beganAfter {
			continue
		}
		if theirs, err := other.Marks(); err == nil {
			others = append(others, sessionMarks{other, theirs})
		}
	}
	return others, err
}

// placedMark is a mark with its place in the viewer's timeline. The viewer is the session whose changes are asked for.
type placedMark struct {
	*Mark
	place int // negative for another session's mark
}

// intervalsOf lists the intervals in which the tree changed, oldest first. With untilNow, the last one is still open.
func intervalsOf(viewer sessionMarks, others []sessionMarks, tree string, untilNow bool) (intervals []interval) {
	moments, claims := mergeTimelines(viewer, others, tree)
	end := viewer.marks[len(viewer.marks)-1].Order
	activeAt := newClaimSweep(claims)
	place := -1
	var scanned time.Time
	for i, from := range moments {
		place = max(place, from.place)
		if !from.Thinned { // a thinned mark has the checkpoint of an earlier time
			scanned = from.diskTime()
		}
		active := activeAt(from.Order)
		next := interval{viewer: viewer.ID, from: from.Mark, scanned: scanned, place: place}
		if i+1 < len(moments) {
			next.to = moments[i+1].Mark
		}
		isOver := !untilNow && orderOf(next.to) > end
		unchanged := next.to != nil && next.to.Commit == from.Commit
		if place >= 0 && !isOver && !unchanged {
			next.claims = inForce(active, viewer, from)
			intervals = append(intervals, next)
		}
	}
	return intervals
}

// newClaimSweep returns a function that lists the claims in force just after an Order.
// The claims are sorted by their starts, and the function must be asked in rising order.
func newClaimSweep(claims []*claim) (activeAt func(order int64) []*claim) {
	var active []*claim
	return func(order int64) []*claim {
		for len(claims) > 0 && claims[0].from <= order {
			active, claims = append(active, claims[0]), claims[1:]
		}
		active = filterInPlace(active, func(c *claim) bool { return c.to > order })
		return active
	}
}

// mergeTimelines sorts the marks and the claims that sessions have in one tree.
func mergeTimelines(viewer sessionMarks, others []sessionMarks, tree string) (moments []placedMark, claims []*claim) {
	for _, h := range append([]sessionMarks{viewer}, others...) {
		for i := range h.marks {
			if h.TreeOf(h.marks[i]) != tree {
				continue
			}
			m := placedMark{Mark: &h.marks[i], place: -1}
			if h.ID == viewer.ID {
				m.place = i
			}
			moments = append(moments, m)
		}
		claims = append(claims, filterInPlace(h.claimsOf(h.marks), func(c *claim) bool { return c.tree == tree })...)
	}
	claims = withoutOtherWatches(claims, viewer.ID)
	if len(others) > 0 {
		slices.SortStableFunc(moments, func(a, b placedMark) int { return cmp.Compare(a.Order, b.Order) })
		slices.SortStableFunc(claims, func(a, b *claim) int { return cmp.Compare(a.from, b.from) })
	}
	return moments, claims
}

// withoutOtherWatches lets a session see its time as it would with no watch beside it.
func withoutOtherWatches(claims []*claim, viewer string) []*claim {
	return filterInPlace(claims, func(c *claim) bool { return c.kind != watching || c.session == viewer })
}

// inForce picks the active claims that count from a moment on. Those of a session that is being rolled back do not.
func inForce(active []*claim, viewer sessionMarks, from placedMark) []*claim {
	// Checkpoints are thinned out only where all changes around them are the session's.
	if from.Thinned && from.place >= 0 {
		return []*claim{
			{kind: running, session: viewer.ID, turn: from.Turn, step: from.Step, began: from.Order, to: stillOpen},
		}
	}
	claims := slices.Clone(active)
	for _, rollback := range active {
		if rollback.kind == restoring {
			claims = filterInPlace(claims, func(c *claim) bool { return c.session != rollback.session })
		}
	}
	return claims
}

// MayHaveUnsure tells from the timelines alone whether any change can be unsure.
func (s *Session) MayHaveUnsure() (bool, error) {
	if len(s.Guests)+len(s.MovedTo) > 0 {
		return true, nil
	}
	marks, err := s.Marks()
	if err != nil {
		return false, err
	}
	intervals, err := s.intervals(marks)
	return slices.ContainsFunc(intervals, interval.mayHaveUnsure), err
}

func (i interval) mayHaveUnsure() bool {
	return slices.ContainsFunc(i.claims, func(c *claim) bool {
		isOthers, waitedForConsent := c.session != i.viewer, len(c.earlier) > 0
		return isOthers || waitedForConsent || i.doubtOf(c, subject{}) != ""
	})
}
