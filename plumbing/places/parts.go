package places

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
)

// Part is what a target has changed in one working tree, or outside any.
type Part struct {
	Workspace *workspace.Workspace
	Target    target.Target
}

// Parts is a target with all its parts. The caller must Close it.
type Parts struct {
	// All has the caller's own tree last, if the target has a part in it. A nested repository comes before it.
	All []Part
	// Removed are the working trees that the target's steps have removed.
	Removed []RemovedTree
	// Gone are the places that can no longer be opened.
	Gone []Gone

	here   *workspace.Workspace
	opened []*workspace.Workspace
}

// RemovedTree is a removal, with the repository that can make the tree again.
type RemovedTree struct {
	session.Removal
	Place
}

// Gone is a place whose checkpoints cannot be reached.
type Gone struct {
	Path  string
	Cause error
}

// PartsOf finds the parts of a target, in the steps that wanted accepts. It looks beyond the caller's own
// tree only if the session began there, or began in a tree that is gone.
func PartsOf(w *workspace.Workspace, of target.Target, wanted func(turn, step int) bool) (*Parts, error) {
	parts := &Parts{here: w}
	if s := of.Session; s == nil || s.Fetched() || !reachesOut(w, s) {
		parts.All = []Part{{w, of}}
		return parts, nil
	}
	for _, guest := range of.Session.Guests {
		if err := parts.addGuest(guest, of, wanted); err != nil {
			parts.Gone = append(parts.Gone, Gone{Path: cmp.Or(guest.Root, "files outside the project"), Cause: err})
		}
	}
	if err := parts.addTrees(w, of.Session, of, wanted); err != nil {
		parts.Close()
		return nil, err
	}
	if len(parts.All)+len(parts.Removed) == 0 {
		parts.All = []Part{{w, of}}
	}
	return parts, nil
}

// reachesOut reports whether a command in this tree also covers the session's other places.
func reachesOut(w *workspace.Workspace, s *session.Session) bool {
	if len(s.Guests)+len(s.MovedTo) == 0 {
		return false
	}
	if s.Worktree == w.Name() {
		return true
	}
	_, gone := w.Sibling(s.Worktree)
	return gone != nil && slices.Contains(s.Trees(), w.Name())
}

func (p *Parts) addGuest(guest session.Guest, of target.Target, wanted func(turn, step int) bool) error {
	if !of.Reaches(guest.LastTurn, guest.LastStep) {
		return nil
	}
	w, err := openGuest(guest)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, git.ErrNoRepository) {
		return errors.New("it is gone, with its checkpoints")
	} else if err != nil {
		return err
	}
	p.opened = append(p.opened, w)
	s, err := session.Read(w, guest.ID)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("its session there has been removed")
	} else if err != nil {
		return err
	}
	return p.addTrees(w, s, of, wanted)
}

// addTrees adds a session's parts in all trees of its repository, that of w last.
func (p *Parts) addTrees(
	w *workspace.Workspace, s *session.Session, of target.Target, wanted func(turn, step int) bool,
) error {
	removals, err := s.Removals(wanted)
	for _, removal := range removals {
		if _, gone := w.Sibling(removal.Tree); gone != nil {
			p.Removed = append(p.Removed, RemovedTree{removal, Place{w, s}})
		}
	}
	for _, name := range s.Trees() {
		if name == w.Name() {
			continue
		}
		if tree, gone := w.Sibling(name); gone == nil {
			err = errors.Join(err, p.add(tree, s.ID, of, wanted))
		}
	}
	if slices.Contains(s.Trees(), w.Name()) {
		err = errors.Join(err, p.add(w, s.ID, of, wanted))
	}
	return err
}

func (p *Parts) add(
	w *workspace.Workspace, sessionID string, of target.Target, wanted func(turn, step int) bool,
) error {
	s, err := session.Read(w, sessionID)
	if err != nil {
		return err
	}
	share, hasShare, err := of.ShareIn(w, s, wanted)
	if hasShare {
		p.All = append(p.All, Part{w, share})
	}
	return err
}

// IsOnlyHere reports whether the target lies wholly in the caller's own tree.
func (p *Parts) IsOnlyHere() bool {
	return len(p.All) == 1 && p.All[0].Workspace == p.here && len(p.Removed)+len(p.Gone) == 0
}

// Close releases the other repositories.
func (p *Parts) Close() {
	for _, w := range p.opened {
		w.Close()
	}
}

// Respelled returns changes of the workspace there, with their paths as a user in the workspace here would
// write them.
func Respelled(here, there *workspace.Workspace, changes []snapshot.Change) []snapshot.Change {
	changes = slices.Clone(changes)
	for i := range changes {
		changes[i].Path = here.Spell(there, changes[i].Path)
	}
	return changes
}
