package session

import (
	"errors"
	"os"
	"slices"
	"time"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// Dispensable tells for each mark whether a rollback of its session or its turn
// takes back the same without the mark's checkpoint, if no other session worked beside it.
// That is so between two steps of one turn, on the same HEAD, with no rollback ending between them.
func Dispensable(objects odb.Reader, marks []Mark, takenBack []int) []bool {
	dispensable := make([]bool, len(marks))
	agents := map[string]bool{"": true}
	for _, mark := range marks {
		agents[mark.Agent] = true
	}
	for i := 1; i+1 < len(marks) && len(agents) <= 2; i++ {
		before, mark := marks[i-1], marks[i]
		dispensable[i] = before.Kind == StepMark && mark.Kind == StepMark && (len(mark.Paths) == 0 || !marks[i+1].cutsTurnShort()) &&
			before.Turn == mark.Turn && before.Agent == mark.Agent &&
			slices.Contains(takenBack, i-1) == slices.Contains(takenBack, i) && sameFooting(objects, before.Commit, mark.Commit)
	}
	return dispensable
}

func sameFooting(objects odb.Reader, a, b git.ID) bool {
	if a == b {
		return true
	}
	first, firstErr := snapshot.ReadFooting(objects, a)
	second, secondErr := snapshot.ReadFooting(objects, b)
	return firstErr == nil && secondErr == nil && first.Branch == second.Branch && slices.Equal(first.Commits, second.Commits)
}

// Thin returns the timeline without the checkpoints of the marks that are gone.
// Every mark keeps its place, since rollbacks are remembered by places.
func Thin(marks []Mark, gone []bool) []Mark {
	marks = slices.Clone(marks)
	for i := 1; i < len(marks); i++ {
		if (gone[i] || marks[i].Thinned) && marks[i].Commit != marks[i-1].Commit {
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
			seen[mark.Commit], commits = true, append(commits, mark.Commit)
		}
	}
	return commits
}

// ReplaceMarks writes the timeline of an ended session anew. The caller holds the lock.
func (s *Session) ReplaceMarks(marks []Mark) error {
	return workspace.WriteFile(s.Path(marksFile), encodeMarks(marks...))
}

// Remove deletes a session's folder, which goes whole or not at all. The caller holds the lock.
func Remove(w *workspace.Workspace, id string) error {
	trash := w.SharedPath("sessions", "removed")
	if err := os.RemoveAll(trash); err != nil {
		return err
	}
	if err := os.Rename(w.SharedPath("sessions", id), trash); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return os.RemoveAll(trash)
}

// Period is a stretch of time.
type Period struct{ From, To time.Time }

// WorkingPeriods lists when a timeline's agents were at work, oldest first. Unfinished work lasts until now.
func WorkingPeriods(marks []Mark, now time.Time) (periods []Period) {
	var working []*moment
	for _, mark := range marks {
		rested := len(working) == 0
		working = advance(working, &moment{Mark: mark})
		switch rests := len(working) == 0; {
		case rested && !rests:
			periods = append(periods, Period{From: mark.At, To: now})
		case !rested && rests:
			periods[len(periods)-1].To = mark.At
		}
	}
	return periods
}
