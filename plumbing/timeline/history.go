// Package timeline tells what happened in a working tree: the steps of agents, the user's
// edits, commits and rollbacks. It reads checkpoints only as far as its caller looks, so that
// a first screen costs little.
//
// Start at Open. History.Entries gives the rows of a log, and History.Measure their files and findings.
// History.Follow and Versions give the past of a file, and Present is the command `status`.
package timeline

import (
	"math"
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

	workspace      *workspace.Workspace
	inspector      *target.Inspector
	memo           changes.Memo
	assessorsMutex sync.Mutex
	assessors      map[string]*check.Assessor // by a session's id, and by its config
	guests         map[string][]guest         // by a session's id
	toClose        []func()
}

// Open reads the timelines of all sessions in all working trees, and scans this tree meanwhile.
func Open(w *workspace.Workspace) (*History, error) { return OpenAt(w, target.Target{}) }

// OpenAt is Open for one session, turn or step.
func OpenAt(w *workspace.Workspace, of target.Target) (*History, error) {
	return open(w, of, of.Session == nil || !of.Session.Ended())
}

// OpenPast is Open, but scans the working tree only once it is needed.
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
		scan.Go(func() { _, _ = h.Now() }) // whoever needs the present meets a failure again
	}
	var err error
	if of.Session == nil {
		h.Archive, err = session.ReadArchive(w)
	} else {
		h.Archive, err = of.Session.Archive()
	}
	return h, err
}

// Close releases the scans.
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

// isAbout reports whether the history was opened at a session, or at none.
func (h *History) isAbout(sessionID string) bool {
	return h.inspector.Session == nil || h.inspector.Session.ID == sessionID
}

func (h *History) isAboutTree(tree string) bool {
	return h.inspector.Session == nil || slices.Contains(h.inspector.Session.Trees(), tree)
}

// isAboutPassage reports whether a passage lies in the target's trees and in its period.
func (h *History) isAboutPassage(passage *session.Passage, during period) bool {
	return h.isAboutTree(passage.Tree) && passage.From.Order >= during.from && passage.End() <= during.to
}

// period is a stretch of time between two values of session.Mark.Order.
type period struct{ from, to int64 }

func (p period) contains(order int64) bool { return p.from <= order && order <= p.to }

// targetPeriod lasts from the target's start to the next step or turn, or else to the session's end.
func (h *History) targetPeriod() period {
	of := h.inspector.Target
	if of.Session == nil {
		return period{0, math.MaxInt64}
	}
	marks := h.Archive.Recording(of.Session.ID).Timeline
	isInside := func(m session.Mark) bool { return of.Contains(m.Turn, m.Step) }
	marks = marks[max(slices.IndexFunc(marks, isInside), 0):]
	if next := slices.IndexFunc(marks, func(m session.Mark) bool { return !isInside(m) }); next >= 0 {
		return period{marks[0].Order, marks[next].Order}
	}
	if of.Session.Ended() {
		return period{marks[0].Order, marks[len(marks)-1].Order}
	}
	return period{marks[0].Order, math.MaxInt64}
}
