package pack

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"sync"
)

// Confidence says how often a rule is right.
type Confidence string

// The confidences, ascending.
const (
	LowConfidence    Confidence = "low"
	MediumConfidence Confidence = "medium"
	HighConfidence   Confidence = "high"
)

// Role is what a file is for.
type Role string

// The roles. A file has exactly one.
const (
	Code      Role = "code"
	Test      Role = "test"
	Migration Role = "migration"
	SQL       Role = "sql"
	Manifest  Role = "manifest"
	Settings  Role = "settings"
	Prose     Role = "prose"
	Fixture   Role = "fixture"
	Vendored  Role = "vendored"
	Asset     Role = "asset"
)

// Roles lists them all.
var Roles = []Role{Code, Test, Migration, SQL, Manifest, Settings, Prose, Fixture, Vendored, Asset}

// DiffMatch holds the conditions that only the risk check can test.
type DiffMatch struct {
	In        List   `yaml:"in"`        // roles, of which the file has one
	Status    List   `yaml:"status"`    // added, modified, deleted, renamed or type_changed
	Framework string `yaml:"framework"` // a framework that the project must use
	Words     List   `yaml:"words"`     // words, of which the path must contain one
	Lacks     string `yaml:"lacks"`     // a regular expression that the file must not match

	// With keywords, Added and Removed see only code that is near one of them.
	Keywords List   `yaml:"keywords"`
	Lines    int    `yaml:"lines"`    // how many lines before and after a keyword count as near
	Comments bool   `yaml:"comments"` // comments count as code
	Removed  string `yaml:"removed"`  // a regular expression that matches less often after the change
	Unless   string `yaml:"unless"`   // a regular expression that cancels a match on the same lines

	With     string `yaml:"with"`     // another finding in the file must have an id that starts so
	Without  List   `yaml:"without"`  // globs that no added or modified file may match
	Fallback bool   `yaml:"fallback"` // applies only if no earlier path rule of the category matched
	Detector bool   `yaml:"detector"` // the rule is implemented in Go, under its id
}

// minKeyword is the length of the prefix by which keywords are looked up.
const minKeyword = 3

func (d DiffMatch) isSet() bool { return !reflect.ValueOf(d).IsZero() }

// validateDiff checks the keys that only the risk check reads.
func (r Rule) validateDiff() error {
	m := r.Match
	statuses := []string{"added", "modified", "deleted", "renamed", "type_changed"}
	hasOnePattern := (m.Added == "") != (m.Removed == "")
	needsKeywords := m.Removed != "" || m.Unless != "" || m.Lines != 0
	switch {
	case m.isSet() && r.Event != Check:
		return errors.New("its match uses keys that need `event: check`")
	case slices.ContainsFunc(m.In, func(role string) bool { return !slices.Contains(Roles, Role(role)) }):
		return fmt.Errorf("match.in may hold only %v", Roles)
	case slices.ContainsFunc(m.Status, func(status string) bool { return !slices.Contains(statuses, status) }):
		return fmt.Errorf("match.status may hold only %v", statuses)
	case slices.ContainsFunc(m.Keywords, func(keyword string) bool { return len(keyword) < minKeyword }):
		return fmt.Errorf("each of match.keywords needs at least %d characters", minKeyword)
	case len(m.Keywords) == 0 && needsKeywords:
		return errors.New("match.removed, match.unless and match.lines need match.keywords")
	case len(m.Keywords) > 0 && !hasOnePattern:
		return errors.New("match.keywords needs either match.added or match.removed")
	case m.Lines < 0 || m.Lines > 100:
		return errors.New("match.lines must be between 0 and 100")
	}
	if _, err := regexp.Compile(m.Added + m.Removed); err != nil && len(m.Keywords) > 0 {
		return fmt.Errorf("with match.keywords, the pattern must be in Go's syntax: %w", err)
	}
	return nil
}

// diffMatcher holds the compiled conditions of a DiffMatch.
type diffMatcher struct {
	// Excuses, Lacked and MatchWithout test Unless, Lacks and Without.
	Excuses, Lacked, MatchWithout func(string) bool
	// Pattern is Added or Removed, for a rule that has keywords.
	Pattern func() *regexp.Regexp
}

func newDiffMatcher(m Match) diffMatcher {
	without := lazyGlobs(m.Without)
	return diffMatcher{
		Excuses:      lazyPattern(m.Unless),
		Lacked:       lazyPattern(m.Lacks),
		MatchWithout: func(path string) bool { return without().Match(path) },
		Pattern:      sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?m)" + m.Added + m.Removed) }),
	}
}
