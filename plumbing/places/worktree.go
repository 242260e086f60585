package places

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"viberevert/plumbing/restore"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// bringBack makes a removed working tree again, as it was at its last checkpoint. It returns the target's
// part in that tree, which is still to be rolled back.
func (r *rollback) bringBack(removed RemovedTree) ([]Part, error) {
	repository := removed.Workspace
	last, err := repository.Reader().ReadCheckpoint(removed.Last.Commit)
	if err != nil {
		return nil, err
	}
	if _, err := os.Lstat(removed.Root); !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("something else is in the place of this working tree; move it away")
	}
	if err := detachIfTaken(repository, &last); err != nil {
		return nil, err
	}
	if err := repository.Repo.AddWorktree(removed.Root, last.Head.Commit); err != nil {
		return nil, err
	}
	tree, err := workspace.OpenElsewhere(removed.Root)
	if err != nil {
		return nil, err
	}
	r.opened = append(r.opened, tree)
	if _, err := restore.Reset(tree, last, nil); err != nil {
		return nil, fmt.Errorf(
			"it is made, but its files are not back (%w); there, run `git viberevert rollback %s@%d --force --apply`",
			err, removed.Session.ID, removed.Step)
	}
	// Forget the undo point, or an undo would empty the tree again.
	err = errors.Join(restore.ForgetUndoPoint(tree), removed.Session.Update(func(s *session.Session) {
		s.TakenBack = append(s.TakenBack, removed.Part)
	}))
	if err != nil || tree.Name() != removed.Tree {
		return nil, err
	}
	share := &Parts{}
	err = share.add(tree, removed.Session.ID, r.to, r.wanted)
	return share.All, err
}

// detachIfTaken detaches the checkpoint's HEAD if its branch has moved on, or is checked out in another tree.
func detachIfTaken(w *workspace.Workspace, last *snapshot.Checkpoint) error {
	branches, head, err := w.Repo.Branches()
	for _, branch := range branches {
		if branch.Name == last.Head.Branch && branch.ID != last.Head.Commit {
			last.Head.Branch = ""
		}
	}
	for _, taken := range append(w.Repo.BranchesElsewhere(), head.Branch) {
		if taken == last.Head.Branch {
			last.Head.Branch = ""
		}
	}
	return err
}
