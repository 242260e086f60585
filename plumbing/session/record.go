package session

import (
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"viberevert/plumbing/scan"
	"viberevert/plumbing/workspace"
	"viberevert/rules/secrets"
)

// maxNoteLength bounds the command or prompt that a mark keeps, in bytes.
const maxNoteLength = 4096

// Event is what an agent's hook reports. Its mark has the kind, the agent and the details set.
type Event struct {
	Mark
	AgentName string
	// Anonymous says that the agent gave no id of its conversation, which therefore cannot be resumed.
	Anonymous    bool
	Placeholders []string
	// RanSince, after a call, is when the tool itself began to run, if the agent tells.
	RanSince time.Time
	Touches  []Touch
	// Named, for an outside store, lists the files that a call names.
	Named []string
	// Host is set in an event for a guest. Its Turn, Step and Of are then those that the host has given it.
	Host string
}

func (e Event) beginsWork() bool { return e.Kind == TurnMark || e.Kind == StepMark }

// Recorded is the outcome of an agent's event.
type Recorded struct {
	Session *Session       // nil if the event concerned no session
	Opened  bool           // by this event
	Skipped []scan.Skipped // what is not protected, if Opened
	// Mark is the event as it stands in the timeline. It is nil for a repeat, or if the event needed none.
	Mark *Mark
	// Changed says that the tree differs from the session's mark before.
	Changed bool
	// Unsaved are named files for which an outside store has no room.
	Unsaved []string
}

// Record adds an agent's event to the session of its conversation.
func Record(w *workspace.Workspace, event Event) (Recorded, error) {
	event.Command, event.Prompt = maskAndCut(event.Command), maskAndCut(event.Prompt)
	unlock, err := w.Lock()
	if err != nil {
		return Recorded{}, err
	}
	defer unlock()
	open, err := CloseAbandoned(w)
	if err != nil {
		return Recorded{}, err
	}
	s := findSession(w, event, open)
	if s == nil && !event.beginsWork() {
		return Recorded{}, nil
	}
	recorded := Recorded{Session: s, Opened: s == nil}
	var before Mark
	if s == nil {
		if event.FirstSeen, recorded.Unsaved, err = addNamed(w, event.Named); err == nil {
			recorded.Session, recorded.Skipped, err = beginForAgent(w, event)
		}
	} else if before, err = s.LastMark(); err == nil || event.Kind == ExitMark {
		if err = s.openForEvent(event); err == nil {
			recorded.Unsaved, err = s.record(event)
		}
	}
	if err != nil {
		return Recorded{}, err
	}
	last, err := recorded.Session.LastMark()
	if err != nil || last.Order == before.Order {
		return recorded, nil // nothing was added, or the session has ended with a damaged timeline
	}
	recorded.Mark = &last
	recorded.Changed = !recorded.Opened && last.Commit != before.Commit
	return recorded, recorded.Session.markTouchedTrees(event)
}

func addNamed(w *workspace.Workspace, paths []string) (added, refused []string, err error) {
	if len(paths) == 0 {
		return nil, nil, nil
	}
	return w.AddNamed(paths)
}

// record adds an event to the timeline, and returns the named files that cannot be saved.
func (s *Session) record(event Event) (unsaved []string, err error) {
	if event.Kind == ExitMark && s.Kind == Agent {
		return nil, s.end(false)
	}
	recent, err := s.recentMarks()
	if err != nil || isRepeat(recent, event.Mark) {
		return nil, err
	}
	mark, marks, err := s.pairWithStep(recent, event.Mark)
	if err == nil && event.beginsWork() {
		err = s.adoptUsersConfig()
	}
	if err != nil {
		return nil, err
	}
	if mark.Kind == ActivityMark && !s.isWorthMarking(marks, mark) {
		return nil, s.setAwaitsActivity(mark.Agent, false)
	}
	if mark.FirstSeen, unsaved, err = addNamed(s.workspace, event.Named); err != nil {
		return nil, err
	}
	if err := s.addCallMark(marks, mark, event.RanSince); err != nil {
		return nil, err
	}
	isFormatterTime := mark.Kind == AfterMark && mark.isEdit() && mark.Outcome == ""
	return unsaved, s.setAwaitsActivity(mark.Agent, isFormatterTime || mark.NoReport)
}

// IsAtWork reports whether anything of the session may still be changing its trees.
func (s *Session) IsAtWork() bool {
	marks, err := s.Marks()
	return err == nil && s.hasOpenClaims(marks)
}

// isWorthMarking reports whether an activity ends something, or is the call of StartTool, which Announced looks for.
func (s *Session) isWorthMarking(marks []Mark, activity Mark) bool {
	return activity.Of != 0 || strings.HasSuffix(activity.Tool, StartTool) || len(s.claimsEndedBy(marks, activity)) > 0
}

// StartTool is the name of the MCP tool that asks for a session.
const StartTool = "start_session"

// claimsEndedBy lists the claims that a further mark would end.
func (s *Session) claimsEndedBy(marks []Mark, next Mark) []*claim {
	next.Order = marks[len(marks)-1].Order + 1
	claims := s.claimsOf(append(slices.Clip(marks), next))
	return filterInPlace(claims, func(c *claim) bool { return c.to == next.Order })
}

// setAwaitsActivity tells the gate whether to report a call of the conversation that only reads.
func (s *Session) setAwaitsActivity(key string, awaits bool) error {
	file := s.workspace.OwnPath(workspace.OpenSessionsFolder, key+editedSuffix)
	if awaits {
		return workspace.WriteUnsynced(file, nil)
	}
	if err := os.Remove(file); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// Step records that a command which may write is about to run in a shell session.
func (s *Session) Step(tool, command string) error {
	unlock, err := s.workspace.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	recent, err := s.recentMarks()
	if err = errors.Join(err, s.Reload()); err != nil {
		return err
	}
	return s.addMark(recent, Mark{Kind: StepMark, Tool: tool, Command: maskAndCut(command)})
}

// StepAfterCheckpoint begins a step in the session of `start`, if one is active and no hooks mark its steps.
func StepAfterCheckpoint(w *workspace.Workspace, name string) error {
	s, err := Active(w)
	if s == nil || s.Kind != Manual {
		return err
	}
	marks, err := s.Marks()
	if err != nil || slices.ContainsFunc(marks, func(m Mark) bool { return m.Agent != "" }) {
		return err
	}
	return s.Step("after checkpoint", name)
}

// maskAndCut masks text before it cuts it, so that no secret is left half recognisable.
func maskAndCut(text string) string {
	text = secrets.Mask(text[:min(len(text), 4*maxNoteLength)])
	return strings.ToValidUTF8(text[:min(len(text), maxNoteLength)], "")
}
