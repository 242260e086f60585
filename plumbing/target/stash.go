package target

import (
	"strings"

	"viberevert/git"
	"viberevert/plumbing/workspace"
)

// StashCommit stores the target as a commit in the shape of a stash: a step or a turn
// as it was after it or before it, and anything else at its own checkpoint.
func (t Target) StashCommit(w *workspace.Workspace, before bool) (git.ID, error) {
	checkpoint := t.Checkpoint.Commit
	if !before {
		after, err := t.After(w)
		if err != nil {
			return git.ID{}, err
		}
		checkpoint = after.Commit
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
