package target

import (
	"fmt"
	"slices"

	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
)

// OfSession is the target of a whole session. Its checkpoint is the first that the session has of its Tree.
func OfSession(w *workspace.Workspace, s *session.Session) (Target, error) {
	start := s.Start
	if s.Tree() != s.Worktree {
		marks, err := s.Marks()
		if err != nil {
			return Target{}, err
		}
		if i := slices.IndexFunc(marks, func(m session.Mark) bool { return s.TreeOf(m) == s.Tree() }); i >= 0 {
			start = marks[i].Commit
		}
	}
	checkpoint, err := w.Reader().ReadCheckpoint(start)
	return Target{Checkpoint: checkpoint, Session: s}, err
}

// At narrows a session to one step or one turn.
func (t Target) At(w *workspace.Workspace, step, turn int) (Target, error) {
	marks, err := t.Session.Marks()
	if err != nil {
		return Target{}, err
	}
	t.Step, t.Turn = step, turn
	i := slices.IndexFunc(marks, t.beginsAt)
	if i < 0 {
		return Target{}, fmt.Errorf("there is no %s; `git viberevert log %s` lists the steps and turns",
			t, t.Session.ID)
	}
	// A step needs the checkpoint after it too.
	endIsGone := step > 0 && i+1 < len(marks) && marks[i+1].Thinned
	if marks[i].Thinned || endIsGone {
		return Target{}, fmt.Errorf("%s is no longer kept on its own: it was thinned out, or left out of the backup; "+
			"name its turn or its session instead", t)
	}
	if step > 0 {
		t.Session = t.Session.In(t.Session.TreeOf(marks[i]))
	}
	// For a turn that began in another tree, its first mark in this one counts as its start.
	if here := slices.IndexFunc(marks[i:], t.isInTree); here >= 0 {
		i += here
	} else {
		t.Session = t.Session.In(t.Session.TreeOf(marks[i]))
	}
	t.Checkpoint, err = w.Reader().ReadCheckpoint(marks[i].Commit)
	return t, err
}

func (t Target) beginsAt(mark session.Mark) bool {
	if t.Step > 0 {
		return mark.Step == t.Step
	}
	return mark.Turn >= t.Turn
}

func (t Target) isInTree(mark session.Mark) bool { return t.Session.TreeOf(mark) == t.Session.Tree() }

// ShareIn is the same step or turn in another working tree, w. The session s records that tree: it is the
// target's own, or its guest in another repository. There is no share if no wanted step has touched the tree.
func (t Target) ShareIn(
	w *workspace.Workspace, s *session.Session, wanted func(turn, step int) bool,
) (_ Target, hasShare bool, err error) {
	share := Target{Session: s.In(w.Name()), Step: t.Step, Turn: t.Turn}
	marks, err := s.Marks()
	first := slices.IndexFunc(marks, func(m session.Mark) bool { return share.isInTree(m) && wanted(m.Turn, m.Step) })
	if err != nil || first < 0 {
		return Target{}, false, err
	}
	share.Checkpoint, err = w.Reader().ReadCheckpoint(marks[first].Commit)
	return share, err == nil, err
}
