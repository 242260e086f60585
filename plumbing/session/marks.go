package session

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// MarkKind says what follows a mark.
type MarkKind string

// The kinds of mark.
const (
	StartMark MarkKind = "start"
	TurnMark  MarkKind = "turn"  // the agent has a new prompt
	StepMark  MarkKind = "step"  // a call that may write is about to run
	PauseMark MarkKind = "pause" // the agent rests, and what changes now is the user's
	EndMark   MarkKind = "end"
)

// Mark is a moment in a session, with the checkpoint taken at it.
type Mark struct {
	Kind   MarkKind  `json:"kind"`
	At     time.Time `json:"at"`
	Commit git.ID    `json:"commit"`
	// Link is the tip of the chain of commits that keeps the checkpoints up to here reachable.
	Link git.ID `json:"link,omitzero"`
	// Thinned says that the mark's own checkpoint is gone, and Commit is that of the mark before.
	Thinned bool `json:"thinned,omitempty"`
	// LargeBytes counts what the steps so far have read of files over 50 MB.
	LargeBytes int64 `json:"large_bytes,omitempty"`
	// Turn and Step count those begun so far.
	Turn int `json:"turn,omitempty"`
	Step int `json:"step,omitempty"`

	Agent   string   `json:"agent,omitempty"` // the key of the agent's own session; a pause without one is for all
	CallID  string   `json:"call_id,omitempty"`
	Tool    string   `json:"tool,omitempty"`
	Command string   `json:"command,omitempty"`
	Prompt  string   `json:"prompt,omitempty"`
	Paths   []string `json:"paths,omitempty"`  // the files that the call says it will write
	Config  string   `json:"config,omitempty"` // at a pause and at the end, a digest of the config files
	Beside  []string `json:"beside,omitempty"` // other sessions that were open
}

// IsStepwise reports whether hooks or a shell mark the session's steps, so that a rollback can come between two.
func (m Mark) IsStepwise() bool { return m.Turn > 0 || m.Step > 0 }

// AsEnd is the mark that ends a timeline at this one, where no further checkpoint can be taken.
func (m Mark) AsEnd() Mark {
	return Mark{Kind: EndMark, At: m.At, Commit: m.Commit, Link: m.Link, Turn: m.Turn, Step: m.Step}
}

// cutsTurnShort reports whether the mark, if it follows a step, is there without the agent having gone on or stopped.
func (m Mark) cutsTurnShort() bool {
	return m.Kind == TurnMark || m.Kind == EndMark || m.Kind == PauseMark && m.Agent == ""
}

// Marks reads the timeline. It is never empty.
func (s *Session) Marks() ([]Mark, error) {
	data, err := os.ReadFile(s.Path(marksFile))
	// What follows the last line break is a write that was cut short.
	lines := bytes.Split(data[:max(bytes.LastIndexByte(data, '\n'), 0)], []byte("\n"))
	marks := make([]Mark, len(lines))
	for i := 0; err == nil && i < len(lines); i++ {
		marks[i], err = s.parseMark(lines[i])
	}
	return marks, err
}

// LastMark reads the end of the timeline.
func (s *Session) LastMark() (Mark, error) {
	file, err := os.Open(s.Path(marksFile))
	if err != nil {
		return Mark{}, err
	}
	defer file.Close()
	line, _, err := lastLine(file)
	if err != nil {
		return Mark{}, err
	}
	return s.parseMark(line)
}

func (s *Session) parseMark(line []byte) (mark Mark, err error) {
	if err := json.Unmarshal(line, &mark); err != nil {
		return mark, fmt.Errorf("%s is damaged (%w); `git viberevert rollback %s` still leads to the session's start", s.Path(marksFile), err, s.CheckpointID)
	}
	return mark, nil
}

func encodeMarks(marks ...Mark) (data []byte) {
	for _, mark := range marks {
		data = append(data, encodeLine(mark)...)
	}
	return data
}

// mark takes a checkpoint and adds it to the timeline. An unchanged tree stores nothing.
func (s *Session) mark(mark Mark, open map[string]*Session) error {
	settings, err := s.Config()
	if err != nil {
		return err
	}
	last, err := s.LastMark()
	if err != nil {
		return err
	}
	reading := workspace.Reading{Rules: settings.Rollback, FollowUp: true}
	// Steps alone are limited: rolling back the session, or a turn, does not need theirs.
	limit := int64(settings.Retention.MaxSizeMB) << 20
	budget := limit - last.LargeBytes
	if mark.Kind == StepMark {
		reading.LargeBudget = &budget
	}
	capture, err := s.workspace.Capture(reading)
	if err != nil {
		return err
	}
	defer capture.Close()
	checkpoint, err := s.checkpointOf(capture)
	if err != nil {
		return err
	}
	// One call can reach us through two of an agent's hook files.
	if mark.CallID != "" && mark.CallID == last.CallID && mark.Command == last.Command && checkpoint.Commit == last.Commit {
		return nil
	}
	mark.Beside, mark.LargeBytes = s.others(open), limit-budget
	return s.attach(capture, checkpoint, last, mark)
}

// attach publishes a capture's checkpoint as the mark after last.
func (s *Session) attach(capture *workspace.Capture, checkpoint snapshot.Checkpoint, last, mark Mark) (err error) {
	mark.At, mark.Commit, mark.Turn, mark.Step = time.Now().UTC(), checkpoint.Commit, last.Turn, last.Step
	if mark.Kind == StepMark {
		mark.Step++
	}
	// Where an agent does not announce its turns, a step after a rest begins one.
	if mark.Kind == TurnMark || mark.Kind == StepMark && mark.Agent != "" && (last.Turn == 0 || last.Kind == PauseMark) {
		mark.Turn++
	}
	if err := s.publish(capture, last, &mark); err != nil {
		return err
	}
	return appendLine(s.Path(marksFile), encodeMarks(mark))
}

// others lists the ids of the other open sessions.
func (s *Session) others(open map[string]*Session) []string {
	return slices.DeleteFunc(idsOf(open), func(id string) bool { return id == s.ID })
}
