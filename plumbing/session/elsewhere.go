package session

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"viberevert/plumbing/workspace"
)

// Touch is another working tree of the repository that a call touches.
type Touch struct {
	Tree  string
	Paths []string // of an edit, from the top of that tree
}

// TreeFacts is what it takes to make a linked working tree again.
type TreeFacts struct {
	Root string    `json:"root"`
	Born time.Time `json:"born"`
}

// noteTree remembers a working tree that the session is in, and reports whether it is new to it.
func (s *Session) noteTree(w *workspace.Workspace) (isNew bool) {
	name := w.Name()
	if s.ID != "" && !slices.Contains(s.Trees(), name) {
		s.MovedTo = append(s.MovedTo, name)
		isNew = true
	}
	if name == "" {
		return isNew
	}
	facts := TreeFacts{Root: w.Repo.Root}
	if info, err := os.Stat(filepath.Join(w.Repo.GitDir, "commondir")); err == nil {
		facts.Born = info.ModTime().UTC()
	}
	if known := s.Linked[name]; known.Root == facts.Root && known.Born.Equal(facts.Born) {
		return isNew
	}
	if s.Linked == nil {
		s.Linked = map[string]TreeFacts{}
	}
	s.Linked[name] = facts
	return true
}

// markTouchedTrees takes a checkpoint of each other working tree that the step which was just marked is about to touch.
func (s *Session) markTouchedTrees(event Event) error {
	if event.Kind != StepMark || len(event.Touches) == 0 {
		return nil
	}
	last, err := s.LastMark()
	for _, touch := range event.Touches {
		if err != nil {
			return err
		}
		var w *workspace.Workspace
		if w, err = s.workspace.Sibling(touch.Tree); err != nil {
			return err
		}
		if s.noteTree(w) {
			err = workspace.WriteJSON(s.Path(sessionFile), s)
		}
		if err = errors.Join(err, s.openIn(w, event.Agent)); err == nil {
			look := Mark{Kind: LookMark, Order: last.Order, Turn: last.Turn, Step: last.Step, Paths: touch.Paths}
			look.Of = last.Step
			last, err = s.addLookMark(w, last, look)
		}
	}
	return err
}

// markOtherTrees takes a checkpoint of each other working tree in which the mark ends a claim,
// as when a command has changed to this one. It returns the timeline's last mark after that.
func (s *Session) markOtherTrees(last, mark Mark) (Mark, error) {
	if len(s.MovedTo) == 0 {
		return last, nil
	}
	marks, err := s.Marks()
	if err != nil {
		return last, err
	}
	seen := []string{s.workspace.Name()}
	for _, ended := range s.claimsEndedBy(marks, mark) {
		if slices.Contains(seen, ended.tree) {
			continue
		}
		seen = append(seen, ended.tree)
		look := Mark{Kind: LookMark, Order: mark.Order, Turn: last.Turn, Step: last.Step}
		if w, gone := s.workspace.Sibling(ended.tree); gone == nil {
			last, err = s.addLookMark(w, last, look)
		} else {
			last, err = s.markGone(ended, last, look)
		}
		if err != nil {
			return last, err
		}
	}
	return last, nil
}

// addLookMark adds a LookMark with a checkpoint of another working tree.
func (s *Session) addLookMark(w *workspace.Workspace, last, look Mark) (Mark, error) {
	capture, err := s.capture(w, last, &look, nil)
	if err != nil {
		return last, err
	}
	defer capture.Close()
	return s.publishMark(w, capture, last, look)
}

// markGone notes that a working tree has been removed. The mark repeats the tree's last checkpoint.
func (s *Session) markGone(ended *claim, last, look Mark) (Mark, error) {
	before, err := s.In(ended.tree).LastMarkInTree()
	if err != nil {
		return last, err
	}
	look.At = time.Now().UTC()
	look.Commit, look.Worktree = before.Commit, before.Worktree
	look.Link, look.LargeBytes = last.Link, last.LargeBytes
	if ended.kind == running {
		look.RemovedBy, look.Removed = ended.step, s.Linked[ended.tree]
	}
	return look, appendLine(s.Path(marksFile), encodeMarks(look))
}
