// Package selection narrows a rollback to some of its files.
package selection

import (
	"fmt"
	"slices"

	"viberevert/git"
	"viberevert/plumbing/changes"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/rules/pack"
	"viberevert/rules/report"
)

// Selectors are the flags that limit a rollback. Those of different kinds must all match, and Except applies
// last. One that is nil or empty is ignored.
type Selectors struct {
	Only, Except func(path string) bool
	Risk         pack.Level
	Findings     []string // finding ids, or ids of rules
	// Steps and Turns are taken back without the later ones.
	Steps, Turns []int
}

// Any reports whether there is a selector at all.
func (s Selectors) Any() bool {
	return s.ChoosesFiles() || s.Except != nil || s.Pick() != nil
}

// ChoosesFiles reports whether only some files of one working tree are wanted.
func (s Selectors) ChoosesFiles() bool { return s.Only != nil || s.Risk != "" || len(s.Findings) > 0 }

// Pick returns the test for the chosen steps. It is nil if no step or turn was chosen.
func (s Selectors) Pick() func(turn, step int) bool {
	if len(s.Steps)+len(s.Turns) == 0 {
		return nil
	}
	return func(turn, step int) bool { return slices.Contains(s.Steps, step) || slices.Contains(s.Turns, turn) }
}

// Assess gives the findings of a set of changes.
type Assess func(set *changes.Set) ([]report.Finding, error)

// Select returns the test for a path. A rename matches under either name, and is selected whole.
func (s Selectors) Select(reading *target.Inspector, assess Assess) (func(path string) bool, error) {
	wanted := s.Pick()
	if wanted == nil {
		wanted = reading.Reaches
	}
	list, err := reading.ChangesIn(wanted)
	if err != nil {
		return nil, err
	}
	set, err := changes.Of(reading.Objects(), list)
	if err != nil {
		return nil, err
	}
	required, err := s.byFindings(set, assess)
	if err != nil {
		return nil, err
	}
	if s.Only != nil {
		required = append(required, s.Only)
	}
	otherName := movedExactly(list)
	for _, file := range set.Files {
		if file.Status == changes.Renamed {
			otherName[file.Path], otherName[file.PreviousPath] = file.PreviousPath, file.Path
		}
	}
	return func(path string) bool {
		matches := func(test func(string) bool) bool {
			if test(path) {
				return true
			}
			return otherName[path] != "" && test(otherName[path])
		}
		fails := func(test func(string) bool) bool { return !matches(test) }
		if slices.ContainsFunc(required, fails) {
			return false
		}
		return s.Except == nil || !matches(s.Except)
	}, nil
}

// movedExactly pairs the names of files that moved unchanged.
// It covers ignored and large ones, which a diff never pairs.
func movedExactly(list []snapshot.Change) map[string]string {
	gone := map[git.ID]string{} // the deleted paths, by content
	isPrivate := map[string]bool{}
	otherName := map[string]string{}
	for _, change := range list {
		if change.From.HasContent() && change.To.Kind == snapshot.Absent {
			gone[change.From.Content] = change.Path
			isPrivate[change.Path] = change.From.Blob.IsZero()
		}
	}
	for _, change := range list {
		from, found := gone[change.To.Content]
		eitherIsPrivate := isPrivate[from] || change.To.Blob.IsZero()
		if found && change.From.Kind == snapshot.Absent && eitherIsPrivate {
			otherName[from], otherName[change.Path] = change.Path, from
		}
	}
	return otherName
}

func (s Selectors) byFindings(set *changes.Set, assess Assess) (tests []func(string) bool, err error) {
	if s.Risk == "" && len(s.Findings) == 0 {
		return nil, nil
	}
	findings, err := assess(set)
	if err != nil {
		return nil, err
	}
	named := func(finding report.Finding, id string) bool { return finding.FindingID == id || finding.ID == id }
	for _, id := range s.Findings {
		if !slices.ContainsFunc(findings, func(finding report.Finding) bool { return named(finding, id) }) {
			return nil, fmt.Errorf(
				"these changes have no finding %q; `git viberevert check` lists them, and the whole id is needed", id)
		}
	}
	if s.Risk != "" {
		tests = append(tests, filesOf(findings, func(finding report.Finding) bool {
			return finding.Level.Rank() >= s.Risk.Rank()
		}))
	}
	if len(s.Findings) > 0 {
		tests = append(tests, filesOf(findings, func(finding report.Finding) bool {
			return slices.ContainsFunc(s.Findings, func(id string) bool { return named(finding, id) })
		}))
	}
	return tests, nil
}

func filesOf(findings []report.Finding, wanted func(report.Finding) bool) func(string) bool {
	files := map[string]bool{}
	for _, finding := range findings {
		for _, path := range finding.Files {
			files[path] = files[path] || wanted(finding)
		}
	}
	return func(path string) bool { return files[path] }
}
