package restore

import (
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
)

var errUnverified = errors.New("is not as planned")

// pathFailure is an error that belongs to one path of the working tree.
type pathFailure struct {
	path string
	err  error
}

func (f *pathFailure) Error() string { return f.path + ": " + f.err.Error() }
func (f *pathFailure) Unwrap() error { return f.err }

func atPath(path string, err error) error {
	if err == nil {
		return nil
	}
	return &pathFailure{path: path, err: err}
}

// write makes the prepared changes, and verifies them. The reason goes into the reflog.
func (w *writer) write(reason string) error {
	if err := w.writeFiles(); err != nil {
		return err
	}
	var both errgroup.Group
	both.Go(func() error { return w.eachFile(w.verify) })
	both.Go(w.writeIndex)
	if err := both.Wait(); err != nil {
		return err
	}
	w.reportSurprises()
	w.amendPlan()
	if err := w.writeRenames(); err != nil {
		return err
	}
	if err := w.writeGitFiles(); err != nil {
		return err
	}
	return w.writeRefs(reason)
}

func (w *writer) writeGitFiles() error {
	for _, edit := range w.plan.GitFiles {
		var data []byte
		var err error
		if edit.To.Kind == snapshot.Absent {
			err = w.workspace.Repo.RemoveGitFile(edit.Path)
		} else if data, err = w.objects.ReadContent(edit.To); err == nil {
			err = w.workspace.Repo.WriteGitFile(edit.Path, data)
		}
		if err != nil {
			return atPath(GitDirLabel+edit.Path, err)
		}
	}
	return nil
}

func (w *writer) writeRefs(reason string) error {
	move, repo := w.plan.Refs, w.workspace.Repo
	if move == nil {
		return nil
	}
	var updates []git.RefUpdate
	for _, branch := range move.Branches {
		if branch.moves() {
			updates = append(updates, git.RefUpdate{Name: branch.Name, To: branch.To, From: &branch.From})
		}
	}
	if len(updates) > 0 {
		if err := repo.UpdateRefs(reason, updates...); err != nil {
			return err
		}
	}
	if headFile(move.From) != headFile(move.To) {
		if err := repo.SetHead(reason, move.To); err != nil {
			return err
		}
	}
	head, err := repo.Head()
	if err == nil && head != move.To {
		err = fmt.Errorf("HEAD %w", errUnverified)
	}
	return err
}
