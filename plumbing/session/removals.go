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
		needsReturn := !madeByThem && !slices.Contains(s.TakenBack, removal.Part)
		if removal.Root != "" && needsReturn {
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
		covers := c.from < marks[next].Order && marks[next-1].Order <= c.to
		return c.kind == running && covers && wanted(c.turn, c.step)
	})
}
