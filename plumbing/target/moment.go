package target

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// markInfix joins a session and a place in its timeline into the name of the checkpoint taken there.
const markInfix = "@m"

// Moment turns any target text into one state. Its ID is a name that Resolve accepts.
func Moment(w *workspace.Workspace, text string) (snapshot.Checkpoint, error) {
	found, err := Resolve(w, text)
	if err != nil {
		return snapshot.Checkpoint{}, err
	}
	return found.Moment(w)
}

// Moment is the state after the target's last step. With Before, it is the state before its first.
func (t Target) Moment(w *workspace.Workspace) (checkpoint snapshot.Checkpoint, err error) {
	if t.Session == nil {
		return t.Checkpoint, nil
	}
	name := t.String()
	if t.Before {
		checkpoint, name = t.Checkpoint, name+"^"
	} else {
		checkpoint, err = t.stateAfter(w)
	}
	checkpoint.ID = name
	return checkpoint, err
}

func (t Target) stateAfter(w *workspace.Workspace) (snapshot.Checkpoint, error) {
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
	isOngoingConversation := t.IsWholeSession() && t.Session.HasHooks()
	lastMarkWillDo := t.Session.Ended() || isOngoingConversation
	switch {
	case i < 0 && lastMarkWillDo:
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

// ofDated is ofCheckpoint with a time, since a step's checkpoint stores none.
func ofDated(w *workspace.Workspace, name string, commit git.ID, at time.Time) (Target, error) {
	found, err := ofCheckpoint(w, name, commit)
	found.Checkpoint.Time = at.UTC().Truncate(time.Second)
	return found, err
}

// LastSuffix after a session names the checkpoint that it took last.
const LastSuffix = "@last"

func lastOf(w *workspace.Workspace, sessionName string) (Target, error) {
	whole, err := ResolveSession(w, sessionName)
	if err != nil {
		return Target{}, err
	}
	last, err := whole.Session.LastMark()
	if err != nil {
		return Target{}, err
	}
	return ofDated(w, whole.Session.ID+LastSuffix, last.Commit, last.At)
}
