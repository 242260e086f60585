package target

import (
	"fmt"
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
)

// StashCommit stores the target as a commit in the shape of a stash: a step or a turn
// as it was after it or before it, and anything else at its own checkpoint.
func (t Target) StashCommit(w *workspace.Workspace, before bool) (git.ID, error) {
	checkpoint := t.Checkpoint.Commit
	if isPart := t.Step > 0 || t.Turn > 0; isPart && !before {
		marks, err := t.Session.Marks()
		if err != nil {
			return git.ID{}, err
		}
		last := -1
		for i, m := range marks {
			if m.Kind == session.StepMark && t.Contains(session.Span{Step: m.Step, Turn: m.Turn}) {
				last = i
			}
		}
		if last+1 == len(marks) || slices.ContainsFunc(marks[last+1:last+2], func(m session.Mark) bool { return m.Thinned }) {
			return git.ID{}, fmt.Errorf("%s has no checkpoint after it", t)
		} else if last >= 0 {
			checkpoint = marks[last+1].Commit
		}
	}
	if !t.Checkpoint.Time.IsZero() && checkpoint == t.Checkpoint.Commit {
		return checkpoint, nil
	}
	return storeCommit(w, checkpoint, t)
}

func storeCommit(w *workspace.Workspace, checkpoint git.ID, t Target) (git.ID, error) {
	unlock, err := w.Lock()
	if err != nil {
		return git.ID{}, err
	}
	defer unlock()
	objects := w.Writer()
	defer objects.Discard()
	id, _, _ := strings.Cut(t.String(), "@")
	// The time is in the session's id, so that the same target always gives the same commit.
	commit, err := objects.AsCommit(checkpoint, workspace.TimeOf(id))
	if err != nil {
		return git.ID{}, err
	}
	return commit, objects.Commit()
}
