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

// Guest is the session that records a conversation's calls in another repository, or in an outside store.
// Its turns and steps have the numbers that they have here.
type Guest struct {
	ID string `json:"session_id"`
	// Root is the top of its working tree, and Store its git directory if that is an outside store.
	Root  string `json:"root,omitempty"`
	Store string `json:"store,omitempty"`
	// Busy says that it must hear of the conversation's events, since a call has touched it in this turn.
	Busy bool `json:"busy,omitempty"`
	// LastTurn and LastStep are those of the latest call that touched it.
	LastTurn int `json:"last_turn,omitempty"`
	LastStep int `json:"last_step,omitempty"`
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
		s.MovedTo, isNew = append(s.MovedTo, name), true
	}
	if name == "" || s.Linked[name].Root == w.Repo.Root {
		return isNew
	}
	facts := TreeFacts{Root: w.Repo.Root}
	if info, err := os.Stat(filepath.Join(w.Repo.GitDir, "commondir")); err == nil {
		facts.Born = info.ModTime().UTC()
	}
	if s.Linked == nil {
		s.Linked = map[string]TreeFacts{}
	}
	s.Linked[name] = facts
	return true
}

// touch takes a checkpoint of the other trees that the step just marked is about to touch.
func (s *Session) touch(event Event) error {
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
			last, err = s.lookAt(w, last, look)
		}
	}
	return err
}

// lookAtOtherTrees takes a checkpoint of each other working tree in which the mark ends a claim,
// as when a command has changed to this one. It returns the timeline's last mark after that.
func (s *Session) lookAtOtherTrees(last, mark Mark) (Mark, error) {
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
			last, err = s.lookAt(w, last, look)
		} else {
			last, err = s.markGone(ended, last, look)
		}
		if err != nil {
			return last, err
		}
	}
	return last, nil
}

func (s *Session) lookAt(w *workspace.Workspace, last, look Mark) (Mark, error) {
	capture, err := s.capture(w, last, &look, nil)
	if err != nil {
		return last, err
	}
	defer capture.Close()
	return s.attach(w, capture, last, look)
}

// markGone notes that a working tree has been removed. The mark repeats the tree's last checkpoint.
func (s *Session) markGone(ended *claim, last, look Mark) (Mark, error) {
	before, err := s.In(ended.tree).LastMarkInTree()
	if err != nil {
		return last, err
	}
	look.At, look.Commit, look.Worktree = time.Now().UTC(), before.Commit, before.Worktree
	look.Link, look.LargeBytes = last.Link, last.LargeBytes
	if ended.kind == running {
		look.RemovedBy = ended.step
	}
	return look, appendLine(s.Path(marksFile), encodeMarks(look))
}

// Removal is a linked working tree that a step has removed.
type Removal struct {
	TreeFacts
	Tree       string
	Turn, Step int
	Last       Mark // has its last checkpoint
	// Part names the removal among what is taken back.
	Part Part
}

// Removals lists the trees that the wanted steps have removed, and that no rollback has brought back.
// It leaves out a tree that one of those steps has also made.
func (s *Session) Removals(wanted func(turn, step int) bool) (removals []Removal, err error) {
	if len(s.Linked) == 0 {
		return nil, nil
	}
	marks, err := s.Marks()
	var steps []Mark
	for place, mark := range marks {
		if mark.Kind == StepMark && wanted(mark.Turn, mark.Step) {
			steps = append(steps, mark)
		}
		i := slices.IndexFunc(steps, func(step Mark) bool { return step.Step == mark.RemovedBy })
		if mark.RemovedBy == 0 || i < 0 {
			continue
		}
		removal := Removal{
			TreeFacts: s.Linked[s.TreeOf(mark)], Tree: s.TreeOf(mark), Turn: steps[i].Turn, Step: mark.RemovedBy,
			Last: mark, Part: Part{Mark: place, Step: allSteps},
		}
		madeByThem := s.wasRunningAt(marks, removal.Born, wanted)
		if removal.Root != "" && !madeByThem && !slices.Contains(s.TakenBack, removal.Part) {
			removals = append(removals, removal)
		}
	}
	return removals, err
}

// wasRunningAt reports whether a command of the wanted steps ran at a time.
func (s *Session) wasRunningAt(marks []Mark, moment time.Time, wanted func(turn, step int) bool) bool {
	// A file's time lags behind the clock by up to a tick.
	const tick = 20 * time.Millisecond
	next := slices.IndexFunc(marks, func(mark Mark) bool { return mark.At.After(moment.Add(tick)) })
	if next <= 0 {
		return false
	}
	return slices.ContainsFunc(s.claimsOf(marks), func(c *claim) bool {
		covers := c.from <= marks[next].Order && marks[next-1].Order <= c.to
		return c.kind == running && covers && c.from < marks[next].Order && wanted(c.turn, c.step)
	})
}

// ForgetUnnamedFiles has an outside store stop saving the files that none of its sessions names.
// While one is open, the list stays: a file that left it would seem deleted. The caller holds the lock.
func ForgetUnnamedFiles(w *workspace.Workspace) error {
	sessions, damaged, err := List(w)
	if err != nil || len(damaged) > 0 {
		return err
	}
	var named []string
	for _, s := range sessions {
		if !s.Ended() {
			return nil
		}
		named = append(named, s.Named...)
	}
	return w.SetNamed(slices.Compact(slices.Sorted(slices.Values(named))))
}
