package prune

import (
	"errors"

	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
)

// outsideLifetime is how long an outside store stays after the last call that it recorded.
const outsideLifetime = 30 * day

// TidyOutside removes the user's idle outside stores. If w is one, it also erases
// what the prune has freed there, since nobody else runs git's gc in it.
func TidyOutside(w *workspace.Workspace) error {
	if w.IsOutside() {
		unlock, err := w.Lock()
		if err != nil {
			return err
		}
		defer unlock()
		if err := errors.Join(session.ForgetUnnamedFiles(w), w.Repo.CollectGarbage()); err != nil {
			return err
		}
	}
	// The state folder may be out of reach, as in a sandbox. Another day will do then.
	_ = workspace.RemoveIdleOutsideStores(outsideLifetime)
	return nil
}
