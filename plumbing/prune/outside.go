package prune

import (
	"errors"
	"io/fs"

	"viberevert/plumbing/inventory"
	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
)

// outsideLifetime is how long an outside store stays after the last call that it recorded.
const outsideLifetime = 30 * day

// TidyOutside removes the user's idle outside stores. If w is one, it also erases what the prune has freed there.
func TidyOutside(w *workspace.Workspace) error {
	if err := eraseIfOutside(w); err != nil {
		return err
	}
	// The state folder may be out of reach, as in a sandbox. Another day will do then.
	_ = workspace.RemoveIdleOutsideStores(outsideLifetime)
	return nil
}

// eraseIfOutside erases what no record of an outside store needs, since nobody else runs git's gc there.
func eraseIfOutside(w *workspace.Workspace) error {
	if !w.IsOutside() {
		return nil
	}
	unlock, err := w.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	return errors.Join(session.ForgetUnnamedFiles(w), w.Repo.CollectGarbage())
}

// dropOutsidePart drops a session's part in an outside store, and reports whether other records stay there.
func dropOutsidePart(guest session.Guest) (othersStay bool, err error) {
	w, err := workspace.OpenOutside(guest.Store, "/")
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer w.Close()
	// It is still open if its host was ended by hand. A damaged one is dropped as it is.
	if s, err := session.Load(w, guest.ID); err == nil {
		if err := s.End(); err != nil {
			return false, err
		}
	}
	p, err := newPlan(w)
	if err != nil {
		return false, err
	}
	part := inventory.Find(p.records, guest.ID)
	if part == nil {
		return len(p.records) > 0, nil
	}
	p.Actions = []Action{{Record: part, Removes: true}}
	if err := p.Apply(); err != nil {
		return false, err
	}
	return len(p.records) > 1, eraseIfOutside(w)
}
