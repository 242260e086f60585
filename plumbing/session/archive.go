package session

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"viberevert/plumbing/workspace"
)

// Recording is a session with its timeline.
type Recording struct {
	*Session
	Timeline []Mark

	claims []*claim
	lists  map[string]string // see readChangeLists
}

func newRecording(s *Session, marks []Mark) *Recording {
	return &Recording{Session: s, Timeline: marks, claims: s.claimsOf(marks), lists: s.readChangeLists()}
}

// Archive is many sessions side by side, for looking back at them all at once. One goroutine uses it at a time.
type Archive struct {
	Recordings []*Recording // oldest first
	Damaged    []Damage
	Rollbacks  []*Rollback
	// Passages cover the time of each working tree from its first mark on, in the order of their ends.
	Passages []*Passage

	byID         map[string]*Recording
	placeholders []string
}

// ReadArchive reads the timelines of all sessions, and none of their checkpoints.
func ReadArchive(w *workspace.Workspace) (*Archive, error) {
	ids, err := IDs(w)
	if err != nil {
		return nil, err
	}
	recordings, failures := make([]*Recording, len(ids)), make([]error, len(ids))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, id := range ids {
		readers.Go(func() error {
			recordings[i], failures[i] = readRecording(w, id)
			return nil
		})
	}
	_ = readers.Wait() // each failure belongs to its session
	archive := newArchive(w, filterInPlace(recordings, func(r *Recording) bool { return r != nil }))
	for i, failure := range failures {
		if failure != nil {
			archive.Damaged = append(archive.Damaged, Damage{ID: ids[i], Err: failure})
		}
	}
	return archive, nil
}

func readRecording(w *workspace.Workspace, id string) (*Recording, error) {
	s, err := Read(w, id)
	if err != nil {
		return nil, err
	}
	marks, err := s.Marks()
	if err != nil {
		return nil, err
	}
	return newRecording(s, marks), nil
}

// Archive reads the session and those that overlap it. The result is right only for the session's own time.
func (s *Session) Archive() (*Archive, error) {
	marks, err := s.Marks()
	if err != nil {
		return nil, err
	}
	recordings := []*Recording{newRecording(s, marks)}
	for _, tree := range s.Trees() {
		there := s.In(tree)
		others, err := there.overlapping(marks, there.isRecordingHere())
		if err != nil {
			return nil, err
		}
		for _, other := range others {
			if !slices.ContainsFunc(recordings, func(known *Recording) bool { return known.ID == other.ID }) {
				beside := newRecording(other.Session, other.marks)
				beside.claims = withoutOtherWatches(beside.claims, s.ID)
				recordings = append(recordings, beside)
			}
		}
	}
	return newArchive(s.workspace, recordings), nil
}

// Recording finds a session by its id, or returns nil.
func (a *Archive) Recording(id string) *Recording { return a.byID[id] }

// track is one working tree on one machine: the sessions from a backup have a past of their own.
type track struct {
	tree    string
	fetched bool
}

func newArchive(w *workspace.Workspace, recordings []*Recording) *Archive {
	slices.SortFunc(recordings, func(a, b *Recording) int { return strings.Compare(a.ID, b.ID) })
	a := &Archive{Recordings: recordings, Rollbacks: ReadRollbacks(w), byID: map[string]*Recording{}}
	var tracks []track
	moments, claims := map[track][][]Moment{}, map[track][]*claim{}
	for _, r := range recordings {
		a.byID[r.ID] = r
		a.placeholders = append(a.placeholders, r.Placeholders...)
		for _, tree := range r.Trees() {
			on := track{tree, r.Fetched()}
			if !slices.Contains(tracks, on) {
				tracks = append(tracks, on)
			}
			moments[on] = append(moments[on], r.momentsIn(tree))
			claims[on] = r.appendClaims(claims[on], tree)
		}
	}
	slices.Sort(a.placeholders)
	a.placeholders = slices.Compact(a.placeholders)
	for _, on := range tracks {
		a.addPassages(on, slices.Concat(moments[on]...), claims[on], on == track{tree: w.Name()})
	}
	if len(tracks) > 1 {
		slices.SortStableFunc(a.Passages, func(a, b *Passage) int { return cmp.Compare(a.End(), b.End()) })
	}
	return a
}

func (r *Recording) momentsIn(tree string) []Moment {
	moments := make([]Moment, 0, len(r.Timeline))
	for place := range r.Timeline {
		if mark := &r.Timeline[place]; r.TreeOf(*mark) == tree {
			moments = append(moments, Moment{Mark: mark, Of: r, Place: place})
		}
	}
	return moments
}

func (r *Recording) appendClaims(claims []*claim, tree string) []*claim {
	for _, c := range r.claims {
		if c.tree == tree {
			claims = append(claims, c)
		}
	}
	return claims
}

// addPassages adds the passages of one track in which something changed. With untilNow, the last one is still open.
func (a *Archive) addPassages(on track, moments []Moment, claims []*claim, untilNow bool) {
	slices.SortStableFunc(moments, func(a, b Moment) int { return cmp.Compare(a.Order, b.Order) })
	slices.SortStableFunc(claims, func(a, b *claim) int { return cmp.Compare(a.from, b.from) })
	isOnTrack := func(r *Rollback) bool { return track{tree: r.Worktree} == on }
	rollbacks := filterInPlace(slices.Clone(a.Rollbacks), isOnTrack)
	activeAt := newClaimSweep(claims)
	for i, from := range moments {
		var to Moment
		if i+1 < len(moments) {
			to = moments[i+1]
		}
		active := activeAt(from.Order)
		isOver := to.IsNow() && !untilNow
		unchanged := !to.IsNow() && to.Commit == from.Commit
		hasRollback := len(rollbacks) > 0 && rollbacks[0].Order() <= orderOf(to.Mark)
		isIdle := unchanged && !hasRollback
		if isOver || isIdle {
			continue
		}
		next := &Passage{Tree: on.tree, From: from, To: to, archive: a}
		next.claims = inForce(active, sessionMarks{Session: from.Of.Session}, placedMark{from.Mark, from.Place})
		for ; len(rollbacks) > 0 && rollbacks[0].Order() <= orderOf(to.Mark); rollbacks = rollbacks[1:] {
			next = a.addRollback(next, rollbacks[0])
		}
		a.Passages = append(a.Passages, next)
	}
}

// addRollback notes a rollback in the passage in which it happened. If no session claims that passage, it splits
// it at the emergency checkpoint. It returns the part that the caller has yet to add.
func (a *Archive) addRollback(p *Passage, rollback *Rollback) *Passage {
	if rollback.Order() < p.From.Order {
		return p
	}
	if len(p.claims) > 0 {
		p.rollback = rollback
		return p
	}
	before := *p
	emergency := &Mark{Kind: RollbackMark, At: rollback.At, Order: rollback.Order(), Commit: rollback.Checkpoint}
	before.To = Moment{Mark: emergency, Rollback: rollback}
	a.Passages = append(a.Passages, &before)
	p.From = before.To
	p.rollback = rollback
	return p
}
