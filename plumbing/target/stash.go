package target

import (
	"strings"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// StashCommit returns the target's Moment as a commit in the shape of a stash. For a step it stores a new commit.
func (t Target) StashCommit(w *workspace.Workspace) (git.ID, error) {
	moment, err := t.Moment(w)
	if isCommit := moment.Origin != snapshot.Step; err != nil || isCommit {
		return moment.Commit, err
	}
	return storeCommit(w, moment.Commit, t)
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
