package session

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/segmentio/encoding/json" // history reads thousands of marks, and the standard one is four times slower
)

// recentBytes is how much of a timeline's end a hook reads. That is dozens of marks.
const recentBytes = 16 << 10

// Marks reads the timeline. It is never empty.
func (s *Session) Marks() ([]Mark, error) {
	data, err := os.ReadFile(s.Path(marksFile))
	if err != nil {
		return nil, err
	}
	return s.parseMarks(data)
}

// recentMarks reads the end of the timeline, at a cost that does not grow with it.
func (s *Session) recentMarks() ([]Mark, error) {
	file, err := os.Open(s.Path(marksFile))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	last, end, err := lastLine(file)
	if err != nil {
		return nil, err
	}
	start := max(end-int64(len(last))-recentBytes, 0)
	data, err := io.ReadAll(io.NewSectionReader(file, start, end-start))
	if err != nil {
		return nil, err
	}
	if start > 0 {
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	return s.parseMarks(data)
}

// PreviousPromptTime is when the user sent the prompt before the latest. It is zero in the first turn.
func (s *Session) PreviousPromptTime() (time.Time, error) {
	for _, read := range []func() ([]Mark, error){s.recentMarks, s.Marks} {
		marks, err := read()
		if err != nil {
			return time.Time{}, err
		}
		if prompts := filterInPlace(marks, func(m Mark) bool { return m.Kind == TurnMark }); len(prompts) > 1 {
			return prompts[len(prompts)-2].At, nil
		}
	}
	return time.Time{}, nil
}

// LastMark reads the timeline's last line.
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
	var mark Mark
	err = s.parseMark(line, &mark)
	return mark, err
}

// LastMarkInTree is the last mark with a checkpoint of the session's Tree.
func (s *Session) LastMarkInTree() (Mark, error) {
	last, err := s.LastMark()
	if err != nil || s.TreeOf(last) == s.Tree() {
		return last, err
	}
	marks, err := s.Marks()
	for _, mark := range slices.Backward(marks) {
		if s.TreeOf(mark) == s.Tree() {
			return mark, err
		}
	}
	return last, err
}

func (s *Session) parseMarks(data []byte) ([]Mark, error) {
	// What follows the last line break is a write that was cut short.
	lines := bytes.Split(data[:max(bytes.LastIndexByte(data, '\n'), 0)], []byte("\n"))
	marks := make([]Mark, len(lines))
	for i, line := range lines {
		if err := s.parseMark(line, &marks[i]); err != nil {
			return nil, err
		}
		// Format 1 has only the times, which may go backwards.
		if i > 0 && marks[i].Order < marks[i-1].Order {
			marks[i].Order = marks[i-1].Order + 1
		}
	}
	return marks, nil
}

func (s *Session) parseMark(line []byte, mark *Mark) error {
	if err := json.Unmarshal(line, mark); err != nil {
		return fmt.Errorf("%s is damaged (%w); `git viberevert rollback %s` still leads to the session's start",
			s.Path(marksFile), err, s.CheckpointID)
	}
	if mark.Order == 0 {
		mark.Order = mark.At.UnixNano()
	}
	return nil
}

func encodeMarks(marks ...Mark) (data []byte) {
	for _, mark := range marks {
		data = append(data, encodeLine(mark)...)
	}
	return data
}

// TreeOf names the working tree that a mark's checkpoint is of.
func (s *Session) TreeOf(mark Mark) string {
	if mark.Worktree != nil {
		return *mark.Worktree
	}
	return s.Worktree
}

// Tree names the working tree whose part of the session a command sees: its own, if the session has been there.
func (s *Session) Tree() string {
	if s.viewed != nil {
		return *s.viewed
	}
	if here := s.workspace.Name(); slices.Contains(s.Trees(), here) {
		return here
	}
	return s.Worktree
}

// Trees names the working trees that the session has been in, the first one first.
func (s *Session) Trees() []string { return append([]string{s.Worktree}, s.MovedTo...) }

// In is the same session, with another of its working trees as its Tree.
func (s *Session) In(tree string) *Session {
	view := *s
	view.viewed = &tree
	return &view
}
