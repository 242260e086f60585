package session

import (
	"slices"
	"time"
)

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
// It leaves out a tree that is wholly the work of those steps. Of several trees in one place, the last counts.
func (s *Session) Removals(wanted func(turn, step int) bool) (removals []Removal, err error) {
	if len(s.Linked) == 0 {
		return nil, nil
	}
	marks, err := s.Marks()
	for place, mark := range marks {
		if mark.RemovedBy == 0 || mark.Removed.Root == "" {
			continue
		}
		i := slices.IndexFunc(marks, func(m Mark) bool { return m.Kind == StepMark && m.Step == mark.RemovedBy })
		if i < 0 || !wanted(marks[i].Turn, mark.RemovedBy) || s.isWhollyTheWorkOf(wanted, marks[:place+1]) {
			continue
		}
		removals = slices.DeleteFunc(removals, func(earlier Removal) bool { return earlier.Root == mark.Removed.Root })
		removals = append(removals, Removal{
			TreeFacts: mark.Removed, Tree: s.TreeOf(mark), Turn: marks[i].Turn, Step: mark.RemovedBy,
			Last: mark, Part: Part{Mark: place, Step: allSteps},
		})
	}
	return slices.DeleteFunc(removals, func(r Removal) bool { return slices.Contains(s.TakenBack, r.Part) }), err
}

// isWhollyTheWorkOf reports whether the wanted steps made the tree whose removal is the last of the marks,
// and nobody else changed a file in it.
func (s *Session) isWhollyTheWorkOf(wanted func(turn, step int) bool, marks []Mark) bool {
	gone := marks[len(marks)-1]
	maker := s.commandAt(gone.Removed.Born, marks, wanted)
	if maker == nil {
		return false
	}
	reader := s.newSpanReader(Query{Objects: s.workspace.Reader(), OnlyFiles: true})
	hasOthersFiles := func(span Span) bool {
		isTheirs := span.Owner == Own && wanted(span.Turn, span.Step)
		return len(span.Files) > 0 && !isTheirs
	}
	for _, i := range intervalsOf(sessionMarks{s, marks}, nil, s.TreeOf(gone), false) {
		if i.from.Order < maker.from {
			continue // an earlier tree of that name
		}
		if spans, err := reader.spans(i); err != nil || slices.ContainsFunc(spans, hasOthersFiles) {
			return false
		}
	}
	return true
}

// commandAt finds a command of the wanted steps that ran at a time of the disk's clock, or returns nil.
func (s *Session) commandAt(moment time.Time, marks []Mark, wanted func(turn, step int) bool) *claim {
	timeOf := make(map[int64]time.Time, len(marks))
	for _, mark := range marks {
		if mark.Kind != LookMark {
			timeOf[mark.Order] = mark.diskTime()
		}
	}
	for _, c := range s.claimsOf(marks) {
		end, hasEnded := timeOf[c.to]
		covers := !moment.Before(timeOf[c.from]) && (!hasEnded || !moment.After(end))
		if c.kind == running && covers && wanted(c.turn, c.step) {
			return c
		}
	}
	return nil
}
