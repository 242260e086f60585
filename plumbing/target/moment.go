package target

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// markInfix, between a session and a place in its timeline, names the checkpoint that was taken there.
const markInfix = "@m"

// Moment turns any target text into one state. Its ID is a name that Resolve accepts.
func Moment(w *workspace.Workspace, text string) (snapshot.Checkpoint, error) {
	found, err := Resolve(w, text)
	if err != nil {
		return snapshot.Checkpoint{}, err
	}
	return found.Moment(w)
}

// Moment is the state after a step, a turn or a session's last step, or with Before the state before it.
func (t Target) Moment(w *workspace.Workspace) (checkpoint snapshot.Checkpoint, err error) {
	if t.Session == nil {
		return t.Checkpoint, nil
	}
	name := t.String()
	if t.Before {
		checkpoint, name = t.Checkpoint, name+"^"
	} else {
		checkpoint, err = t.after(w)
	}
	checkpoint.ID = name
	return checkpoint, err
}

func (t Target) after(w *workspace.Workspace) (snapshot.Checkpoint, error) {
	marks, err := t.Session.Marks()
	if err != nil {
		return snapshot.Checkpoint{}, err
	}
	order := t.Session.EndOf(marks, t.Contains)
	if order == 0 {
		return t.Checkpoint, nil // it has no call
	}
	marks = slices.DeleteFunc(marks, func(m session.Mark) bool { return !t.isInTree(m) })
	i := slices.IndexFunc(marks, func(m session.Mark) bool { return m.Order >= order })
	endedElsewhere := i < 0 && t.Session.Ended()
	switch {
	case endedElsewhere, i < 0 && t.IsWholeSession() && t.Session.HasHooks():
		i = len(marks) - 1
	case i < 0:
		return snapshot.Checkpoint{}, fmt.Errorf("%s has not ended yet; `%[1]s^` is the state before it", t)
	case marks[i].Thinned:
		return snapshot.Checkpoint{}, fmt.Errorf("the checkpoint after %s was thinned out; name its turn instead", t)
	}
	return w.Reader().ReadCheckpoint(marks[i].Commit)
}

// IsWholeSession tells a session from a part of one, and from a checkpoint.
func (t Target) IsWholeSession() bool { return t.Session != nil && t.Step == 0 && t.Turn == 0 }

// NameOf is the target of a recorded moment. The present has none.
func NameOf(moment session.Moment) string {
	switch {
	case moment.IsNow():
		return ""
	case moment.Rollback != nil:
		return moment.Rollback.CheckpointID
	}
	return moment.Of.ID + markInfix + strconv.Itoa(moment.Place)
}

func ofMark(w *workspace.Workspace, s *session.Session, place int) (Target, error) {
	marks, err := s.Marks()
	if err != nil {
		return Target{}, err
	}
	name := s.ID + markInfix + strconv.Itoa(place)
	if place >= len(marks) || marks[place].Thinned {
		return Target{}, fmt.Errorf("no checkpoint %s is kept; `git viberevert log %s` lists what there is", name, s.ID)
	}
	return ofDated(w, name, marks[place].Commit, marks[place].At)
}

// ofDated is ofCheckpoint for one that may be a step, which has no time of its own.
func ofDated(w *workspace.Workspace, name string, commit git.ID, at time.Time) (Target, error) {
	found, err := ofCheckpoint(w, name, commit)
	found.Checkpoint.Time = at.UTC().Truncate(time.Second)
	return found, err
}

// ofTime finds the last state that was recorded by a time: of a session, or else of this working tree.
func ofTime(w *workspace.Workspace, sessionName, phrase string) (Target, error) {
	limit, err := ParseTime(phrase, time.Now())
	if _, notNumber := strconv.Atoi(phrase); notNumber == nil {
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
	limit, first time.Time
	best         snapshot.Checkpoint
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
// One that does not name its tree counts, unless another tree has its branch checked out.
func StandaloneHere(w *workspace.Workspace) ([]workspace.Listed, error) {
	listed, err := w.Checkpoints()
	trees := map[string]string{}
	for _, rollback := range session.ReadRollbacks(w) {
		trees[rollback.CheckpointID] = rollback.Worktree
	}
	elsewhere := w.Repo.BranchesElsewhere()
	return slices.DeleteFunc(listed, func(c workspace.Listed) bool {
		if tree, isKnown := trees[c.ID]; isKnown {
			return tree != w.Name()
		}
		if c.Err != nil || len(elsewhere) == 0 {
			return c.Err != nil
		}
		ancestry, err := snapshot.ReadAncestry(w.Public, c.Commit)
		return err != nil || slices.Contains(elsewhere, ancestry.Branch)
	}), err
}

// shortIDLength characters from the end of an id are random, and tell even one second's sessions apart.
const shortIDLength = 6

// Short is a target's name as people read and type it: only the end of its id.
func Short(name string) string {
	id, part, hasPart := strings.Cut(name, "@")
	if workspace.IsID(workspace.SessionPrefix, id) || workspace.IsID(workspace.CheckpointPrefix, id) {
		id = id[len(id)-shortIDLength:]
	}
	if hasPart {
		return id + "@" + part
	}
	return id
}

// ResolveWithPath reads TARGET or TARGET:PATH. Times and the names of checkpoints may have colons of their own.
func ResolveWithPath(w *workspace.Workspace, text string) (found Target, path *string, err error) {
	for at, r := range text + ":" {
		isInTime := at < len(text) && strings.Count(text[:at], "@{") > strings.Count(text[:at], "}")
		if r != ':' || isInTime {
			continue
		}
		found, failure := Resolve(w, text[:at])
		switch {
		case failure != nil:
			err = cmp.Or(err, failure)
		case at == len(text):
			return found, nil, nil
		default:
			return found, new(text[at+1:]), nil
		}
	}
	return Target{}, nil, err
}
