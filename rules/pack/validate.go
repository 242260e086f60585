package pack

import (
	"errors"
	"fmt"
	"slices"

	"viberevert/rules/pathglob"
)

// keyedPattern is a regular expression, with the YAML key under which an error names it.
type keyedPattern struct{ key, text string }

// Validate says what is wrong with a rule, so that it cannot look active and never fire.
func (r Rule) Validate() error {
	if r.ID == "" {
		return errors.New("a rule needs an id, such as local/no-todo")
	}
	checks := []func() error{
		r.validateEvent, r.validateOutcome, r.validateGate, r.validateDiff, r.Match.validatePatterns,
	}
	for _, check := range checks {
		if err := check(); err != nil {
			return fmt.Errorf("rule %q: %w", r.ID, err)
		}
	}
	return nil
}

func (r Rule) validateEvent() error {
	onFiles := len(r.Match.Path) > 0 || r.Match.Content != "" || r.Match.Added != "" || r.Match.isSet()
	switch r.Event {
	case PreBash:
		if onFiles || r.Match.empty() {
			return errors.New("a pre-bash rule needs match.command, and cannot use path, content or added")
		}
	case PreEdit, PostEdit, Check:
		if !onFiles || !r.Match.empty() {
			return fmt.Errorf("a %s rule needs match.path, match.content or match.added, and cannot use command",
				r.Event)
		}
	default:
		return fmt.Errorf("%q is not an event; use pre-bash, pre-edit, post-edit or check", r.Event)
	}
	return nil
}

func (r Rule) validateOutcome() error {
	if r.Level != "" {
		if _, err := ParseLevel(string(r.Level)); err != nil {
			return err
		}
	}
	switch {
	case r.Verdict != "":
		_, err := ParseVerdict(string(r.Verdict))
		return err
	case r.Event != Check:
		return errors.New("it needs a verdict: warn, ask or block")
	case r.Level == "":
		return errors.New("it needs a level: low, medium, high or critical")
	}
	return nil
}

func (m Match) validatePatterns() error {
	if _, err := pathglob.Compile(slices.Concat(m.Path, m.Except, m.Without)...); err != nil {
		return err
	}
	for _, p := range append(m.patterns(), keyedPattern{"content", m.Content}, keyedPattern{"added", m.Added},
		keyedPattern{"loses", m.Loses}, keyedPattern{"lacks", m.Lacks}, keyedPattern{"unless", m.Unless}) {
		if p.text == "" {
			continue
		}
		if _, err := compilePattern(p.text); err != nil {
			return fmt.Errorf("match.%s is not a valid regular expression: %w", p.key, err)
		}
	}
	return nil
}
