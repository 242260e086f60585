// Package bisect finds the step of a session at which a command began to fail. It works in a copy, so that no
// kill can leave the user's files changed. Start at NewHunt.
package bisect

import (
	"errors"
	"fmt"
	"slices"

	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
)

// Verdict is what a command says of one state.
type Verdict int

// The verdicts.
const (
	Good Verdict = iota
	Bad
	Skip
)

func (v Verdict) String() string { return [...]string{Good: "good", Bad: "bad", Skip: "skipped"}[v] }

// The statuses with a meaning of their own, as for `git bisect run`.
const (
	skipStatus  = 125
	abortStatus = 128
)

// VerdictOf reads an exit status as `git bisect run` does.
func VerdictOf(status int) (Verdict, error) {
	switch {
	case status >= abortStatus:
		return Skip, fmt.Errorf("the command ended with status %d, which stops the search", status)
	case status == skipStatus:
		return Skip, nil
	case status == 0:
		return Good, nil
	}
	return Bad, nil
}

// Point is a state that the working tree was in.
type Point struct {
	State snapshot.State
	// Step led to the state. For the first point, and for work between steps, it is the step that follows.
	Step, Turn int
	// Between marks a state that no step produced.
	Between bool
}

func (p Point) String() string {
	if p.Between {
		return fmt.Sprint("Before step ", p.Step)
	}
	return fmt.Sprint("After step ", p.Step)
}

// Points lists the states before, between and after the steps that changed something.
func Points(spans []session.Span) (points []Point) {
	for _, span := range spans {
		last := len(points) - 1
		if last >= 0 && points[last].State == span.From && points[last].Step == span.Step && !points[last].Between {
			points[last].State = span.To
			continue
		}
		if last < 0 || points[last].State != span.From {
			points = append(points, Point{State: span.From, Step: span.Step, Turn: span.Turn, Between: true})
		}
		points = append(points, Point{State: span.To, Step: span.Step, Turn: span.Turn})
	}
	return points
}

// Why a search has no result.
var (
	ErrNeverPassed = errors.New("the command already fails before the session's first change")
	ErrNeverFailed = errors.New("the command passes after the session's last change")
)

// Search returns the index of the last good point and of the first bad one. They are neighbours unless all
// between them were skipped. Both ends are tested first.
func Search(count int, test func(place int) (Verdict, error)) (good, bad int, err error) {
	good, bad = -1, count
	untested := make([]int, count)
	for place := range untested {
		untested[place] = place
	}
	for len(untested) > 0 {
		next := len(untested) / 2
		if bad == count {
			next = len(untested) - 1
		} else if good < 0 {
			next = 0
		}
		verdict, err := test(untested[next])
		switch {
		case err != nil:
			return 0, 0, err
		case verdict == Good:
			good, untested = untested[next], untested[next+1:]
		case verdict == Bad:
			bad, untested = untested[next], untested[:next]
		default:
			untested = slices.Delete(untested, next, next+1)
		}
	}
	switch {
	case good == count-1:
		return 0, 0, ErrNeverFailed
	case bad == 0:
		return 0, 0, ErrNeverPassed
	}
	return max(good, 0), min(bad, count-1), requireNeighbours(good, bad, count)
}

// ErrOnlySkipped comes with the range in which the failure began, if it began at all.
var ErrOnlySkipped = errors.New("only skipped steps are left to test")

func requireNeighbours(good, bad, count int) error {
	if good < 0 || bad == count || bad-good > 1 {
		return ErrOnlySkipped
	}
	return nil
}
