package session

import (
	"cmp"
	"slices"
	"time"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
)

// Span is what one step changed between two checkpoints. Its Verdict says whether that is sure.
type Span struct {
	Verdict
	Mark     int // the place in the timeline of the mark before it
	From, To snapshot.State
	Files    []snapshot.Change
	Index    []snapshot.IndexChange
	// OwnsHead says that changes of HEAD, of branches and of files in the git directory belong to this span.
	OwnsHead bool

	interval interval
}

// Began is when the state From was recorded.
func (s Span) Began() time.Time { return s.interval.from.At }

// BeganOnDisk is when the span began by the disk's clock. A file that was written during it is no older.
func (s Span) BeganOnDisk() time.Time { return s.interval.scanned }

// OwnsBranch reports whether a move of a branch between From and To goes with the span.
func (s Span) OwnsBranch(name string) bool {
	return s.OwnsHead && s.interval.whose(subject{branch, name}).Owner != Other
}

// Query says which spans to read.
type Query struct {
	Objects snapshot.Objects
	// Now scans the working tree, and returns objects that can read it. If it is nil, the spans end at the last mark.
	Now func() (snapshot.State, snapshot.Objects, error)
	// Wanted, if set, picks the steps. The checkpoints of the others are not read.
	Wanted func(turn, step int) bool
	// Joined lets one span stand for many steps in a row, which spares reading the checkpoints between them.
	Joined bool
	// Scope narrows the files of the spans.
	Scope Scope
	// OnlyFiles spares comparing the index, and may leave out the spans that have no files.
	OnlyFiles bool
}

// Spans lists the session's own and unsure changes in its Tree, oldest first.
func (s *Session) Spans(query Query) ([]Span, error) {
	course, err := s.Course()
	if err != nil {
		return nil, err
	}
	return course.Spans(query)
}

// Spans is Session.Spans, as of the time when the course was read.
func (c *Course) Spans(query Query) ([]Span, error) {
	reader := c.session.newSpanReader(query)
	intervals := filterInPlace(slices.Clone(c.intervals), reader.needs)
	if query.OnlyFiles && query.Scope.Path != nil {
		c.session.markOutOfScope(intervals, query.Scope)
	}
	if query.Joined {
		intervals = join(intervals)
	}
	var spans []Span
	for _, i := range intervals {
		if i.isOutOfScope {
			continue
		}
		found, err := reader.spans(i)
		if err != nil {
			return nil, err
		}
		spans = append(spans, filterInPlace(found, reader.wants)...)
	}
	return spans, nil
}

// join merges neighbouring intervals whose changes are all the session's.
func join(intervals []interval) (joined []interval) {
	lastIsAllOwn := false
	for _, next := range intervals {
		sole, last := next.soleClaim(), len(joined)-1
		if sole != nil && lastIsAllOwn && joined[last].to.Commit == next.from.Commit {
			coversAll := &claim{kind: running, session: next.viewer, turn: sole.turn, step: sole.step, to: stillOpen}
			joined[last].to, joined[last].claims = next.to, []*claim{coversAll}
			joined[last].isOutOfScope = joined[last].isOutOfScope && next.isOutOfScope
		} else {
			joined = append(joined, next)
		}
		lastIsAllOwn = sole != nil
	}
	return joined
}

// spanReader compares the checkpoints around intervals.
type spanReader struct {
	Query
	placeholders []string
	states       map[git.ID]snapshot.State
}

func (s *Session) newSpanReader(query Query) *spanReader {
	if query.Wanted == nil {
		query.Wanted = func(int, int) bool { return true }
	}
	return &spanReader{Query: query, placeholders: s.Placeholders, states: map[git.ID]snapshot.State{}}
}

// needs reports whether an interval can have a span that the query wants.
func (r *spanReader) needs(i interval) bool {
	wanted := func(c *claim) bool { return c.session == i.viewer && r.Wanted(c.turn, c.step) }
	canBeRead := i.to != nil || r.Now != nil
	return canBeRead && slices.ContainsFunc(i.claims, wanted)
}

func (r *spanReader) wants(span Span) bool {
	isSessions := span.Owner == Own || span.Owner == Unsure
	return isSessions && r.Wanted(span.Turn, span.Step)
}

// state reads the checkpoint of a mark. For no mark it scans the present, and goes on with the objects of that scan.
func (r *spanReader) state(mark *Mark) (state snapshot.State, err error) {
	if mark == nil {
		state, r.Objects, err = r.Now()
		return state, err
	}
	if state, known := r.states[mark.Commit]; known {
		return state, nil
	}
	checkpoint, err := r.Objects.ReadCheckpoint(mark.Commit)
	if err == nil {
		r.states[mark.Commit] = checkpoint.State
	}
	return checkpoint.State, err
}

func (r *spanReader) compare(from, to snapshot.State) ([]snapshot.Change, []snapshot.IndexChange, error) {
	files, err := r.Scope.Diff(r.Objects, from.Files, to.Files)
	if err != nil || r.OnlyFiles {
		return files, nil, err
	}
	entries, err := r.Objects.DiffIndex(from.Index, to.Index)
	return files, entries, err
}

// spans groups the changes of an interval by owner.
func (r *spanReader) spans(i interval) ([]Span, error) {
	from, fromErr := r.state(i.from)
	to, toErr := r.state(i.to)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return nil, err
	}
	files, entries, err := r.compare(from, to)
	if err != nil {
		return nil, err
	}
	var spans []Span
	spanOf := func(changed subject) *Span {
		verdict := i.whose(changed)
		place := slices.IndexFunc(spans, func(span Span) bool { return span.Verdict == verdict })
		if place < 0 {
			place = len(spans)
			spans = append(spans, Span{Verdict: verdict, Mark: i.place, From: from, To: to, interval: i})
		}
		return &spans[place]
	}
	for _, change := range files {
		changed := subject{file, change.Path}
		if r.isPlaceholder(change, from, to) {
			changed.kind = placeholder
		}
		span := spanOf(changed)
		span.Files = append(span.Files, change)
	}
	for _, change := range entries {
		span := spanOf(subject{indexEntry, change.Path})
		span.Index = append(span.Index, change)
	}
	gitChanged := from.Local.GitFiles != to.Local.GitFiles || from.Local.Branches != to.Local.Branches
	if gitChanged || from.Head != to.Head {
		spanOf(subject{kind: head}).OwnsHead = true
	}
	slices.SortStableFunc(spans, func(a, b Span) int { return cmp.Compare(a.Step, b.Step) })
	return spans, nil
}
