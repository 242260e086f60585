package session

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"slices"

	"github.com/segmentio/encoding/json"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
)

// Course is what the timelines say of a session in its Tree. They are read once,
// so that several questions get answers that agree while hooks go on appending.
type Course struct {
	Marks []Mark
	// Last is the latest mark with a checkpoint of the tree.
	Last Mark

	session   *Session
	intervals []interval
}

// Course reads the timelines of the session and of those beside it.
func (s *Session) Course() (*Course, error) {
	marks, err := s.Marks()
	if err != nil {
		return nil, err
	}
	course := &Course{Marks: marks, Last: marks[len(marks)-1], session: s}
	for _, mark := range slices.Backward(marks) {
		if s.TreeOf(mark) == s.Tree() {
			course.Last = mark
			break
		}
	}
	course.intervals, err = s.intervals(marks)
	return course, err
}

// Bookmark is a point in a course, from which a later reader can go on.
type Bookmark struct {
	Checkpoint git.ID
	Intervals  int // how many the session had worked in
	Digest     [sha256.Size]byte
}

// ErrRevised says that the timelines now tell the time before a bookmark differently, as after a call's late report.
var ErrRevised = errors.New("the session's earlier steps have been revised")

// Bookmark marks the course's end.
func (c *Course) Bookmark() Bookmark {
	worked := c.worked()
	return Bookmark{Checkpoint: c.Last.Commit, Intervals: len(worked), Digest: digestOf(worked)}
}

// ChangesSince lists, in no order and with repeats, all that has changed since a bookmark. Any other file
// is as it was then: in the last checkpoint, and in the session's joined spans.
func (c *Course) ChangesSince(objects snapshot.Objects, bookmark Bookmark) ([]snapshot.Change, error) {
	worked := c.worked()
	if bookmark.Intervals > len(worked) || bookmark.Digest != digestOf(worked[:bookmark.Intervals]) {
		return nil, ErrRevised
	}
	reader := c.session.newSpanReader(Query{Objects: objects})
	// This covers the changes of others, and a submodule's commit, which a diff of whole states hides.
	then, thenErr := reader.state(&Mark{Commit: bookmark.Checkpoint})
	now, nowErr := reader.state(&c.Last)
	if err := cmp.Or(thenErr, nowErr); err != nil {
		return nil, err
	}
	pairs := [][2]snapshot.Layers{{then.Files, now.Files}, {{Work: then.Files.Work}, {Work: now.Files.Work}}}
	for _, i := range intervalsAfter(worked, bookmark.Intervals) {
		from, fromErr := reader.state(i.from)
		to, toErr := reader.state(i.to)
		if err := cmp.Or(fromErr, toErr); err != nil {
			return nil, err
		}
		if pair := [2]snapshot.Layers{from.Files, to.Files}; pair != pairs[0] {
			pairs = append(pairs, pair)
		}
	}
	var all []snapshot.Change
	for _, pair := range pairs {
		list, err := objects.Diff(pair[0], pair[1])
		if err != nil {
			return nil, err
		}
		all = append(all, list...)
	}
	return all, nil
}

// worked lists the finished intervals in which the session may have changed the tree.
func (c *Course) worked() []interval {
	return filterInPlace(slices.Clone(c.intervals), c.session.newSpanReader(Query{}).needs)
}

// intervalsAfter joins the intervals that follow the first count. The one before them counts too if it
// had several claims and is now joined to the next, since that can change whose its files are.
func intervalsAfter(worked []interval, count int) []interval {
	after := join(worked[count:])
	if count == 0 || len(after) == 0 {
		return after
	}
	isJoinedToNext := func(i int) bool { return i >= 0 && len(join(worked[i:i+2])) == 1 }
	last := count - 1
	if len(worked[last].claims) <= 1 {
		return after
	}
	if isJoinedToNext(last) && !isJoinedToNext(last-1) {
		after = append(after, worked[last])
	}
	return after
}

// digestOf covers all that decides whose the files of finished intervals are.
func digestOf(intervals []interval) (digest [sha256.Size]byte) {
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	write := func(values ...any) { _ = encoder.Encode(values) } // plain values, and a hash takes all
	for _, i := range intervals {
		write(i.from.Commit, i.from.Order, i.to.Commit, i.to.Order, i.to.Kind, i.to.OnlyNamed, i.to.FirstSeen)
		for _, c := range i.claims {
			end := min(c.to, i.to.Order+1) // how long it went on afterwards makes no difference
			write(c.kind, c.session, c.step, c.began, end, c.paths, c.earlier, c.doubt)
		}
	}
	hash.Sum(digest[:0])
	return digest
}
