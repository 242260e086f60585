package target

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// ofTime finds the last state that was recorded by a time: of a session, or else of this working tree.
func ofTime(w *workspace.Workspace, sessionName, phrase string) (Target, error) {
	limit, err := ParseTime(phrase, time.Now())
	if _, numberErr := strconv.Atoi(phrase); numberErr == nil {
		err = fmt.Errorf("@{%s} is no time; did you mean @%[1]s?", phrase)
	}
	if err != nil {
		return Target{}, err
	}
	search := timeSearch{limit: limit}
	if sessionName == "" {
		err = search.inWorkspace(w)
	} else {
		var whole Target
		if whole, err = ResolveSession(w, sessionName); err == nil {
			err = search.inSession(whole.Session, whole.Session.Tree())
		}
	}
	switch {
	case err != nil:
		return Target{}, err
	case search.best.ID != "":
		return ofDated(w, search.best.ID, search.best.Commit, search.best.Time)
	case search.first.IsZero():
		return Target{}, session.ErrNone
	}
	return Target{}, fmt.Errorf("nothing was recorded by %s; the record begins at %s",
		limit.Format(time.DateTime), search.first.Local().Format(time.DateTime))
}

// timeSearch looks for the last checkpoint up to a limit.
type timeSearch struct {
	limit time.Time
	first time.Time // of the oldest checkpoint, for the message if none is old enough
	best  snapshot.Checkpoint
}

func (t *timeSearch) consider(candidate snapshot.Checkpoint) {
	if t.first.IsZero() || candidate.Time.Before(t.first) {
		t.first = candidate.Time
	}
	// Times are printed and typed in whole seconds.
	isInTime := !candidate.Time.Truncate(time.Second).After(t.limit)
	if isInTime && !candidate.Time.Before(t.best.Time) {
		t.best = candidate
	}
}

func (t *timeSearch) inSession(s *session.Session, tree string) error {
	marks, err := s.Marks()
	for place, mark := range marks {
		if s.TreeOf(mark) == tree && !mark.Thinned {
			label := snapshot.Label{ID: s.ID + markInfix + strconv.Itoa(place), Time: mark.At}
			t.consider(snapshot.Checkpoint{Commit: mark.Commit, Label: label})
		}
	}
	return err
}

func (t *timeSearch) inWorkspace(w *workspace.Workspace) error {
	sessions, _, err := session.List(w)
	if err != nil {
		return err
	}
	for _, s := range sessions {
		endedEarlier := s.Ended() && s.EndedAt.Add(time.Second).Before(t.best.Time)
		if !endedEarlier && slices.Contains(s.Trees(), w.Name()) {
			_ = t.inSession(s, w.Name()) // damage affects only what needs it
		}
	}
	standalone, err := StandaloneHere(w)
	for _, c := range standalone {
		t.consider(snapshot.Checkpoint{Commit: c.Commit, Label: snapshot.Label{ID: c.ID, Time: workspace.TimeOf(c.ID)}})
	}
	return err
}

// StandaloneHere lists the standalone checkpoints of this working tree, newest first.
// Only a rollback notes its tree. Any other checkpoint counts, unless another tree has its branch checked out.
func StandaloneHere(w *workspace.Workspace) ([]workspace.Listed, error) {
	listed, err := w.Checkpoints()
	trees := map[string]string{}
	for _, rollback := range session.ReadRollbacks(w) {
		trees[rollback.CheckpointID] = rollback.Worktree
	}
	elsewhere := w.Repo.BranchesElsewhere()
	isLeftOut := func(c workspace.Listed) bool {
		if tree, isKnown := trees[c.ID]; isKnown {
			return tree != w.Name()
		}
		if c.Err != nil {
			return true
		}
		if len(elsewhere) == 0 {
			return false
		}
		ancestry, err := snapshot.ReadAncestry(w.Public, c.Commit)
		return err != nil || slices.Contains(elsewhere, ancestry.Branch)
	}
	return slices.DeleteFunc(listed, isLeftOut), err
}
