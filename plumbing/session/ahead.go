package session

import (
	"slices"
	"time"

	"viberevert/plumbing/workspace"
)

// This file has what the gate needs to know before it lets a call become a step.

// ForConversation returns the session that would record a conversation's next step, or nil for a new one.
func ForConversation(w *workspace.Workspace, key string) *Session {
	open, _ := storedOpen(w) // one that cannot be read would not go on either
	return findSession(w, Event{Mark: Mark{Kind: StepMark, Agent: key}}, open)
}

// PeekAsStep reads a working tree as the checkpoint of the session's next step would, and stores nothing.
func (s *Session) PeekAsStep(w *workspace.Workspace) (*workspace.Capture, error) {
	last, err := s.LastMark()
	if err != nil {
		return nil, err
	}
	return s.peekAfter(w, last)
}

// RanCallBetween reports whether a call that began after since was running at any time between from and to. A call
// that went to the background counts as running until its end is reported.
func (s *Session) RanCallBetween(since, from, to time.Time) (bool, error) {
	marks, err := s.Marks()
	return ranCallBetween(marks, since, from, to), err
}

func ranCallBetween(marks []Mark, since, from, to time.Time) bool {
	inBackground := map[int]bool{} // has a key for each running step
	for _, mark := range marks {
		_, isRunning := inBackground[mark.Of]
		switch {
		case mark.At.Before(since) || mark.At.After(to):
		case mark.Kind == StepMark:
			inBackground[mark.Step] = mark.Background
		case !mark.At.Before(from): // whatever it ends was still running at from
		case mark.Kind == AfterMark && mark.Background && isRunning:
			inBackground[mark.Of] = true
		case slices.Contains([]MarkKind{AfterMark, ActivityMark}, mark.Kind):
			delete(inBackground, mark.Of)
		case mark.EndsTurn():
			for step, goesOn := range inBackground {
				if !goesOn {
					delete(inBackground, step)
				}
			}
		}
	}
	return len(inBackground) > 0
}
