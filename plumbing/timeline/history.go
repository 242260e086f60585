// Package timeline tells what happened in a working tree: the steps of agents, the user's
// edits, commits and rollbacks, and the versions of a file. It reads checkpoints only as
// far as its caller looks, so that a first screen costs little.
package timeline

import (
	"slices"
	"sync"

	"viberevert/plumbing/changes"
	"viberevert/plumbing/check"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
)

// History is what was recorded when it was opened; open another to see more. It writes nothing,
// and ends with Close. One goroutine uses it at a time.
type History struct {
	Archive *session.Archive

	workspace *workspace.Workspace
	inspector *target.Inspector
	memo      changes.Memo
	judging   sync.Mutex
	assessors map[string]*check.Assessor // by a session's id, and by its config
	guests    map[string][]guest         // by a session's id
	toClose   []func()
}

// Open reads the timelines of all sessions in all working trees.
func Open(w *workspace.Workspace) (*History, error) { return OpenAt(w, target.Target{}) }

// OpenAt is Open for one session, turn or step.
func OpenAt(w *workspace.Workspace, of target.Target) (*History, error) {
	return open(w, of, of.Session == nil || !of.Session.Ended())
}

// OpenPast is Open for a caller that will hardly look at the present.
func OpenPast(w *workspace.Workspace) (*History, error) { return open(w, target.Target{}, false) }

// OpenRecorded is OpenAt without what has changed since the last checkpoint, so it never reads the working tree.
func OpenRecorded(w *workspace.Workspace, of target.Target) (*History, error) {
	h, err := open(w, of, false)
	if err == nil {
		h.Archive.Passages = slices.DeleteFunc(h.Archive.Passages, func(p *session.Passage) bool {
			return p.To.IsNow()
		})
	}
	return h, err
}

func open(w *workspace.Workspace, of target.Target, needsPresent bool) (*History, error) {
	h := &History{
		workspace: w, inspector: of.Inspect(w), assessors: map[string]*check.Assessor{}, guests: map[string][]guest{},
	}
	var scan sync.WaitGroup
	defer scan.Wait()
	if needsPresent {
		scan.Go(func() { _, _ = h.Now() }) // a failure comes again where the present is needed
	}
	var err error
	if of.Session == nil {
		h.Archive, err = session.ReadArchive(w)
	} else {
		h.Archive, err = of.Session.Archive()
	}
	return h, err
}

// Close releases the reading of the working tree.
func (h *History) Close() {
	for _, release := range slices.Backward(h.toClose) {
		release()
	}
	h.inspector.Close()
}

// Objects can read all that the history has returned so far.
func (h *History) Objects() snapshot.Objects { return h.inspector.Objects() }

// Now is the present state of this working tree.
func (h *History) Now() (snapshot.State, error) { return h.inspector.Now() }

// Shares sorts what changed in a passage by whose it is.
func (h *History) Shares(passage *session.Passage, scope session.Scope) ([]session.Share, error) {
	if passage.To.IsNow() {
		return passage.Shares(h.inspector.Query(), scope)
	}
	return passage.Shares(session.Query{Objects: h.Objects()}, scope)
}
