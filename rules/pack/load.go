package pack

import (
	"fmt"
	"slices"
	"strings"
)

// bundledPack is a file of packs/. After a change there, run `go generate ./rules/pack`.
type bundledPack struct {
	name  string
	rules []Rule
}

// riskPrefix starts the names of the packs that the risk check selects by itself.
const riskPrefix = "risk-"

// Selection is a config's choice of rules.
type Selection struct {
	Packs     []string
	Overrides map[string]string // a verdict or a level, by rule id
	Custom    []Rule            // validated; one with a bundled rule's id replaces it
}

// Names lists the packs that a config can select.
func Names() []string { return slices.DeleteFunc(allNames(), isRisk) }

func isRisk(name string) bool { return strings.HasPrefix(name, riskPrefix) }

func allNames() []string {
	var names []string
	for _, pack := range bundle {
		names = append(names, pack.name)
	}
	return names
}

// ValidateName returns an error if no bundled pack has this name.
func ValidateName(name string) error {
	if !slices.Contains(allNames(), name) {
		return fmt.Errorf("there is no rule pack %q; the packs are %s", name, strings.Join(Names(), ", "))
	}
	return nil
}

// override replaces the rule's verdict or its level, whichever of the two the text names.
func (r *Rule) override(text string) error {
	if verdict, err := ParseVerdict(text); err == nil {
		r.Verdict = verdict
	} else if level, err := ParseLevel(text); err == nil {
		r.Level = level
	} else {
		return fmt.Errorf("%q is not an override; use off, warn, ask, block, low, medium, high or critical", text)
	}
	return nil
}

// Load returns the rules in force for the events, overridden, and without those that are off.
func (s Selection) Load(events ...Event) ([]*Matcher, error) {
	matchers, err := s.Matchers()
	return slices.DeleteFunc(matchers, func(m *Matcher) bool {
		return m.Verdict == Off || !slices.Contains(events, m.Event)
	}), err
}

// Matchers returns the selected packs' rules and the custom ones, overridden.
func (s Selection) Matchers() ([]*Matcher, error) {
	rules, err := s.read(slices.Compact(slices.Sorted(slices.Values(s.Packs))))
	var matchers []*Matcher
	for _, rule := range rules {
		matchers = append(matchers, newMatcher(rule))
	}
	return matchers, err
}

// All returns every rule, overridden: those of each pack, selected or not, and the custom ones.
func (s Selection) All() ([]Rule, error) { return s.read(allNames()) }

// read returns the rules of the named packs and the custom ones, with the overrides applied.
func (s Selection) read(names []string) ([]Rule, error) {
	var rules []Rule
	for _, name := range names {
		if err := ValidateName(name); err != nil {
			return nil, err
		}
		rules = append(rules, bundle[slices.Index(allNames(), name)].rules...)
	}
	for _, custom := range s.Custom {
		custom.Verdict = Verdict(strings.ToLower(string(custom.Verdict)))
		custom.Level = Level(strings.ToLower(string(custom.Level)))
		rules = append(slices.DeleteFunc(rules, func(r Rule) bool { return r.ID == custom.ID }), custom)
	}
	for i := range rules {
		if text, ok := s.Overrides[rules[i].ID]; ok {
			if err := rules[i].override(text); err != nil {
				return nil, fmt.Errorf("rule %q: %w", rules[i].ID, err)
			}
		}
	}
	return rules, nil
}
