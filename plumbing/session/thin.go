package session

import (
	"slices"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// Dispensable reports, for each mark, whether its checkpoint can go without changing what a rollback
// of the session or of a turn does. All of these must hold:
//   - the mark is inside a turn, and HEAD is the same on both sides of it;
//   - all changes on both sides are surely the session's;
//   - both sides have been taken back, or neither has.
func (s *Session) Dispensable(marks []Mark) []bool {
	dispensable := make([]bool, len(marks))
	if len(s.MovedTo) > 0 {
		return dispensable
	}
	reader := s.newSpanReader(Query{Objects: s.workspace.Reader()})
	var before *Span
	for _, i := range intervalsOf(sessionMarks{s, marks}, nil, s.Worktree, false) {
		var whole *Span
		spans, err := reader.spans(i)
		isAllOwn := len(spans) == 1 && spans[0].Owner == Own
		if err == nil && isAllOwn {
			whole = &spans[0]
		}
		if before != nil && whole != nil && s.canMerge(*before, *whole) {
			between := marks[before.Mark+1 : whole.Mark+1]
			insideTurn := !slices.ContainsFunc(between, Mark.boundsTurn)
			for place := range between {
				dispensable[before.Mark+1+place] = insideTurn
			}
		}
		before = whole
	}
	return dispensable
}

// boundsTurn reports whether a rollback of a turn may need the mark's checkpoint.
func (m Mark) boundsTurn() bool {
	return !slices.Contains([]MarkKind{StepMark, ApprovalMark, AfterMark, ActivityMark}, m.Kind)
}

func (s *Session) canMerge(first, second Span) bool {
	if first.Turn != second.Turn || s.IsTakenBack(first) != s.IsTakenBack(second) {
		return false
	}
	a, aErr := snapshot.ReadAncestry(s.workspace.Public, first.interval.from.Commit)
	b, bErr := snapshot.ReadAncestry(s.workspace.Public, second.interval.from.Commit)
	if aErr != nil || bErr != nil {
		return false
	}
	return a.Branch == b.Branch && slices.Equal(a.Commits, b.Commits)
}

// Thin returns the timeline without the checkpoints of the marks that are gone.
// Every mark keeps its position, since a rollback remembers its steps by position.
func Thin(marks []Mark, gone []bool) []Mark {
	marks = slices.Clone(marks)
	for i := 1; i < len(marks); i++ {
		isGone := gone[i] || marks[i].Thinned
		if isGone && marks[i].Commit != marks[i-1].Commit {
			marks[i].Commit, marks[i].Thinned = marks[i-1].Commit, true
		}
	}
	return marks
}

// Checkpoints lists the checkpoints of a timeline, each once, oldest first.
func Checkpoints(marks []Mark) (commits []git.ID) {
	seen := map[git.ID]bool{}
	for _, mark := range marks {
		if !seen[mark.Commit] {
			seen[mark.Commit] = true
			commits = append(commits, mark.Commit)
		}
	}
	return commits
}

// ReplaceMarks writes the timeline of an ended session anew. The caller holds the lock.
func (s *Session) ReplaceMarks(marks []Mark) error {
	return workspace.WriteFile(s.Path(marksFile), encodeMarks(marks...))
}

// Period is a stretch in which a session may have changed a working tree. Its ends are values of Mark.Order.
type Period struct {
	Tree     string
	From, To int64
}

// WorkingPeriods lists when a timeline's session was at work, oldest first. Unfinished work has no end.
func (s *Session) WorkingPeriods(marks []Mark) (periods []Period) {
	for _, c := range s.claimsOf(marks) {
		if c.kind != restoring {
			periods = append(periods, Period{Tree: c.tree, From: c.from, To: c.to})
		}
	}
	return periods
}
