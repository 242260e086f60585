package restore

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// Decision says what becomes of the changes that may be the session's or the user's.
type Decision string

// The decisions. Undecided changes stay, as kept ones do, but the rollback then counts as partial.
const (
	Undecided  Decision = ""
	TakeUnsure Decision = "take"
	KeepUnsure Decision = "keep"
)

// ParseDecision reads the value of --unsure.
func ParseDecision(text string) (Decision, error) {
	decision := Decision(strings.ToLower(text))
	if decision != TakeUnsure && decision != KeepUnsure {
		return Undecided, fmt.Errorf("--unsure takes %s or %s", TakeUnsure, KeepUnsure)
	}
	return decision, nil
}

// UnsureChange is a path, or a ref, that would go back too if the unsure changes were taken.
type UnsureChange struct {
	Path   string        `json:"path"`
	Action Action        `json:"action"`
	Step   int           `json:"step"`
	Reason session.Doubt `json:"reason"`
}

// moveAction is the action of an UnsureChange that moves HEAD or a branch.
const moveAction Action = "move"

// planAroundUnsure plans a request, and lists what taking the unsure changes would add to that plan.
func (j *job) planAroundUnsure(now *workspace.Capture, r request) (*Plan, error) {
	plan, err := j.plan(now, r)
	if err != nil || j.ifTaken == nil {
		return plan, err
	}
	ifTaken, err := j.plan(now, *j.ifTaken)
	if err != nil {
		return nil, err
	}
	// Some files conflict only because their unsure changes stay. Those wait for the decision, and the rest goes back.
	inEitherCase := failedPaths(ifTaken)
	waiting := slices.DeleteFunc(failedPaths(plan), func(path string) bool {
		return slices.Contains(inEitherCase, path)
	})
	if len(waiting) > 0 && j.options.Unsure == Undecided {
		r.deltas = without(r.deltas, waiting)
		if plan, err = j.plan(now, r); err != nil {
			return nil, err
		}
		plan.postponed = true
	}
	j.unsure = j.differences(plan, ifTaken)
	return plan, nil
}

func failedPaths(plan *Plan) (paths []string) {
	for _, refusal := range plan.Refusals {
		paths = append(paths, refusal.Paths...)
	}
	return paths
}

func without(deltas []Delta, paths []string) (rest []Delta) {
	for _, d := range deltas {
		d.Files = slices.DeleteFunc(slices.Clone(d.Files), func(c snapshot.Change) bool {
			return slices.Contains(paths, c.Path)
		})
		d.Index = slices.DeleteFunc(slices.Clone(d.Index), func(c snapshot.IndexChange) bool {
			return slices.Contains(paths, c.Path)
		})
		rest = append(rest, d)
	}
	return rest
}

// differences lists what the second plan does, and the first does not.
func (j *job) differences(plan, ifTaken *Plan) (unsure []UnsureChange) {
	describe := describerOf(j.unsureSpans)
	add := func(name string, action Action) { unsure = append(unsure, describe(name, action)) }
	kept, taken := outcomes(plan), outcomes(ifTaken)
	for _, result := range results(ifTaken) {
		name := strings.TrimSuffix(result.Path, "/")
		if result.Action != Keep && !reflect.DeepEqual(kept[name], taken[name]) {
			add(result.Path, result.Action)
		}
	}
	failed := failedPaths(plan)
	for _, name := range failedPaths(ifTaken) {
		if !slices.Contains(failed, name) {
			add(name, Merge)
		}
	}
	for _, move := range moves(ifTaken.Refs) {
		if !slices.Contains(moves(plan.Refs), move) {
			add(move.Ref, moveAction)
		}
	}
	return unsure
}

// describerOf returns a function that gives a path the step and the doubt of the last span that changed it.
// A ref, or a path that only changed in the index, gets those of the last span of all.
func describerOf(unsure []session.Span) func(name string, action Action) UnsureChange {
	spanOf := map[string]session.Span{}
	for _, span := range unsure {
		for _, change := range span.Files {
			spanOf[change.Path] = span
		}
	}
	return func(name string, action Action) UnsureChange {
		span, known := spanOf[strings.TrimSuffix(name, "/")]
		if !known {
			span = unsure[len(unsure)-1]
		}
		return UnsureChange{Path: name, Action: action, Step: span.Step, Reason: span.Doubt}
	}
}

// outcomes lists what a plan makes of each path, on disk and in the index.
func outcomes(plan *Plan) map[string][]any {
	byPath := map[string][]any{}
	for _, edit := range plan.Files {
		byPath[edit.Path] = append(byPath[edit.Path], edit.To)
	}
	for _, change := range plan.Index {
		byPath[change.Path] = append(byPath[change.Path], change.To)
	}
	for _, edit := range plan.GitFiles {
		byPath[GitDirLabel+edit.Path] = []any{edit.To}
	}
	return byPath
}
