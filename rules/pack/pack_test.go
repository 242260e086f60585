package pack

import (
	"cmp"
	"slices"
	"strings"
	"testing"
)

func newFile(path, text string) File {
	return File{
		Path: path, Content: func() string { return text }, Added: func() []string { return strings.Split(text, "\n") },
	}
}

// The examples of pre-bash rules need the shell analysis, so package policy runs them.
// Package risk runs those of check rules.
func TestBundledRules(t *testing.T) {
	rules, err := Selection{}.All()
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for _, rule := range rules {
		if err := rule.Validate(); err != nil {
			t.Fatal(err)
		}
		if seen[rule.ID] || rule.Why == "" || rule.Fix == "" {
			t.Errorf("%s needs an id of its own, a why and a fix", rule.ID)
		}
		seen[rule.ID] = true
		if rule.Event == PreBash || rule.Event == Check {
			continue
		}
		matcher := newMatcher(rule)
		for want, examples := range map[bool][]Example{true: rule.Examples.Match, false: rule.Examples.Pass} {
			for _, example := range examples {
				file := newFile(cmp.Or(example.Path, rule.Examples.Path, example.Text), example.Text)
				if _, got := matcher.MatchFile(file); got != want {
					t.Errorf("%s on %+v: matched is %v", rule.ID, example, got)
				}
			}
		}
	}
}

func TestOverridesAndCustomRules(t *testing.T) {
	selection := Selection{
		Packs:     []string{"core"},
		Overrides: map[string]string{"core/path-string-compare": "Off", "local/todo": "block"},
		Custom: []Rule{
			{ID: "local/todo", Event: PostEdit, Verdict: Warn,
				Match: Match{Path: List{"src/**"}, Except: List{"*.md"}, Added: `TODO(?!\(\w+\))`}},
		},
	}
	rules, err := selection.Load(PostEdit)
	if err != nil || len(rules) != 1 || rules[0].Verdict != Block {
		t.Fatalf("got %+v, %v", rules, err)
	}
	const text = "TODO(ann)\nTODO"
	if lines, _ := rules[0].MatchFile(newFile("src/a.go", text)); !slices.Equal(lines, []int{1}) {
		t.Errorf("matched lines %v", lines)
	}
	for _, path := range []string{"src/a.md", "lib/a.go"} {
		if _, ok := rules[0].MatchFile(newFile(path, text)); ok {
			t.Errorf("matched %s", path)
		}
	}
}

func TestValidateNamesTheFault(t *testing.T) {
	for want, rule := range map[string]Rule{
		"needs an id":         {},
		"is not an event":     {ID: "a", Event: "prebash"},
		"needs match.command": {ID: "a", Event: PreBash, Match: Match{Added: "x"}},
		"needs a verdict":     {ID: "a", Event: PreEdit, Match: Match{Added: "x"}},
		"needs a level":       {ID: "a", Event: Check, Match: Match{Added: "x"}},
		"match.added is not":  {ID: "a", Event: PreEdit, Verdict: Warn, Match: Match{Added: "("}},
		"not a valid glob":    {ID: "a", Event: PreEdit, Verdict: Warn, Match: Match{Path: List{"[a"}}},
	} {
		if err := rule.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
