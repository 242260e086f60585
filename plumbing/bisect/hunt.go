package bisect

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
)

// Hunt is the search through one session for one command. The caller must Close it.
type Hunt struct {
	*Sandbox
	inspector *target.Inspector
	points    []Point
}

// Culprit is the point at which the command began to fail.
type Culprit struct {
	Point
	// Call began the step. It is nil for work between steps.
	Call    *session.Mark
	Objects snapshot.Objects
	Changes []snapshot.Change
}

// SkippedError lists the points among which the failure began, if it began at all.
type SkippedError struct{ Suspects []Point }

func (*SkippedError) Error() string { return ErrOnlySkipped.Error() }

// NewHunt prepares a copy of the project. A file that argv names, and that was added after the session, will
// be there at every step.
func NewHunt(w *workspace.Workspace, of target.Target, argv []string) (*Hunt, error) {
	h := &Hunt{inspector: of.Inspect(w)}
	err := h.prepare(w, argv)
	if err != nil {
		h.inspector.Close()
		return nil, err
	}
	return h, nil
}

func (h *Hunt) prepare(w *workspace.Workspace, argv []string) error {
	spans, err := h.inspector.Spans()
	if err != nil {
		return err
	}
	if h.points = Points(spans); len(h.points) == 0 {
		return fmt.Errorf("%s changed nothing, so there is no step to find", h.inspector.Target)
	}
	now, err := h.inspector.Now()
	if err != nil {
		return err
	}
	later, err := h.inspector.Objects().Diff(h.points[len(h.points)-1].State.Files, now.Files)
	if err != nil {
		return err
	}
	var extras []string
	for _, change := range later {
		spelled := strings.TrimPrefix(change.Path, w.Repo.Prefix)
		isNamed := slices.ContainsFunc(argv, func(arg string) bool { return strings.Contains(arg, spelled) })
		isNeeded := isNamed || change.To.Class == snapshot.Ignored
		if change.From.Kind == snapshot.Absent && change.To.HasContent() && isNeeded {
			extras = append(extras, change.Path)
		}
	}
	h.Sandbox, err = NewSandbox(w, h.inspector.NotStored(), extras)
	return err
}

// Close removes the copy.
func (h *Hunt) Close() {
	h.Sandbox.Close()
	h.inspector.Close()
}

// Run calls test on one point after another, until it knows the first bad one. dir is the user's folder in the copy.
func (h *Hunt) Run(test func(dir string, point Point) (Verdict, error)) (Culprit, error) {
	git.ForgetScope()
	dir := filepath.Join(h.Dir, h.source.Repo.Prefix)
	good, bad, err := Search(len(h.points), func(place int) (Verdict, error) {
		if err := cmp.Or(h.Checkout(h.points[place].State), os.MkdirAll(dir, 0o755)); err != nil {
			return Skip, err
		}
		return test(dir, h.points[place])
	})
	switch {
	case errors.Is(err, ErrOnlySkipped):
		return Culprit{}, &SkippedError{h.points[good+1 : bad+1]}
	case err != nil:
		return Culprit{}, err
	}
	return h.culprit(h.points[good], h.points[bad])
}

func (h *Hunt) culprit(good, bad Point) (Culprit, error) {
	found := Culprit{Point: bad, Objects: h.inspector.Objects()}
	marks, err := h.inspector.Session.Marks()
	if err != nil {
		return found, err
	}
	if i := slices.IndexFunc(marks, func(m session.Mark) bool { return m.Step == bad.Step }); i >= 0 && !bad.Between {
		found.Call = &marks[i]
	}
	if found.Call != nil && found.Call.Thinned {
		return found, fmt.Errorf("the command began to fail by step %d, among steps that were thinned out; "+
			"`git viberevert diff %s@t%d` shows their turn", bad.Step, h.inspector.Session.ID, found.Call.Turn)
	}
	found.Changes, err = found.Objects.Diff(good.State.Files, bad.State.Files)
	return found, err
}

// SessionBefore returns the session that began before another in this working tree, or nil.
func SessionBefore(w *workspace.Workspace, later *session.Session) *session.Session {
	all, _, _ := session.List(w) // it serves only as a hint
	place := slices.IndexFunc(all, func(s *session.Session) bool { return s.ID == later.ID })
	for _, s := range all[place+1:] {
		if s.Worktree == w.Name() {
			return s
		}
	}
	return nil
}
