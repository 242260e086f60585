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
}

func (e Event) beginsWork() bool { return e.Kind == TurnMark || e.Kind == StepMark }

// Recorded is the outcome of an agent's event.
type Recorded struct {
	Session *Session       // nil if the event concerned no session
	Opened  bool           // by this event
	Skipped []scan.Skipped // what is not protected, if Opened
}

// Record adds an agent's event to the session of its conversation.
func Record(w *workspace.Workspace, event Event) (Recorded, error) {
	event.Command, event.Prompt = note(event.Command), note(event.Prompt)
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
	if s == nil {
		s, skipped, err := beginForAgent(w, event)
		return Recorded{Session: s, Opened: true, Skipped: skipped}, err
	}
	if err := s.admit(event, open); err != nil {
		return Recorded{}, err
	}
	return Recorded{Session: s}, s.record(event)
}

func (s *Session) record(event Event) error {
	if event.Kind == ExitMark && s.Kind == Agent {
		return s.end(false)
	}
	recent, err := s.recentMarks()
	if err != nil || isRepeat(recent, event.Mark) {
		return err
	}
	mark, marks, err := s.pair(recent, event.Mark)
	if err != nil {
		return err
	}
	if event.beginsWork() {
		if err := s.adoptUsersConfig(); err != nil {
			return err
		}
	}
	if mark.Kind == ActivityMark && !s.isWorthMarking(marks, mark) {
		return s.awaitActivity(mark.Agent, false)
	}
	if err := s.addCallMark(marks, mark, event.RanSince); err != nil {
		return err
	}
	isFormatterTime := mark.Kind == AfterMark && mark.isEdit() && mark.Outcome == ""
	return s.awaitActivity(mark.Agent, isFormatterTime || mark.NoReport)
}

// isWorthMarking reports whether an activity ends something, or names a tool that will look for it.
func (s *Session) isWorthMarking(marks []Mark, activity Mark) bool {
	return activity.Of != 0 || strings.HasSuffix(activity.Tool, StartTool) || len(s.claimsEndedBy(marks, activity)) > 0
}

// StartTool is the name of the MCP tool that asks for a session.
const StartTool = "start_session"

// claimsEndedBy lists the claims that a further mark would end.
func (s *Session) claimsEndedBy(marks []Mark, next Mark) []*claim {
	next.Order = marks[len(marks)-1].Order + 1
	claims := s.claimsOf(append(slices.Clip(marks), next))
	return keep(claims, func(c *claim) bool { return c.to == next.Order })
}

// awaitActivity tells the gate whether to report a call of the conversation that only reads.
func (s *Session) awaitActivity(key string, awaits bool) error {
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
	return s.addMark(recent, Mark{Kind: StepMark, Tool: tool, Command: note(command)})
}

// note masks text before it cuts it, so that no secret is left half recognisable.
func note(text string) string {
	text = secrets.Mask(text[:min(len(text), 4*maxNoteLength)])
	return strings.ToValidUTF8(text[:min(len(text), maxNoteLength)], "")
}
