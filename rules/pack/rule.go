// Package pack loads rule packs, the YAML files under packs/, and matches their rules. The gate and the risk
// checks share it. Start at Rule for what a rule can say, and at Selection.Load for the rules in force.
package pack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Level ranks a finding. The zero value means that none was given.
type Level string

// The levels, ascending.
const (
	Low      Level = "low"
	Medium   Level = "medium"
	High     Level = "high"
	Critical Level = "critical"
)

// Rank orders levels: 1 for Low to 4 for Critical, and 0 for anything else.
func (l Level) Rank() int { return slices.Index([]Level{Low, Medium, High, Critical}, l) + 1 }

// ParseLevel reads a level in any letter case.
func ParseLevel(text string) (Level, error) {
	if level := Level(strings.ToLower(text)); level.Rank() > 0 {
		return level, nil
	}
	return "", fmt.Errorf("%q is not a level; use low, medium, high or critical", text)
}

// Verdict is what the gate does about a rule that matches.
type Verdict string

// The verdicts, ascending.
const (
	Off   Verdict = "off"
	Warn  Verdict = "warn"
	Ask   Verdict = "ask"
	Block Verdict = "block"
)

// Rank orders verdicts: 1 for Off to 4 for Block, and 0 for anything else.
func (v Verdict) Rank() int { return slices.Index([]Verdict{Off, Warn, Ask, Block}, v) + 1 }

// ParseVerdict reads a verdict in any letter case.
func ParseVerdict(text string) (Verdict, error) {
	if verdict := Verdict(strings.ToLower(text)); verdict.Rank() > 0 {
		return verdict, nil
	}
	return "", fmt.Errorf("%q is not a verdict; use off, warn, ask or block", text)
}

// Event says when a rule applies.
type Event string

// The events: three of the gate's, and the risk check of a diff.
const (
	PreBash  Event = "pre-bash"
	PreEdit  Event = "pre-edit"
	PostEdit Event = "post-edit"
	Check    Event = "check"
)

// Rule is one entry of a pack, or of a config's custom list.
type Rule struct {
	ID         string     `yaml:"id"`
	Event      Event      `yaml:"event"`
	Match      Match      `yaml:"match"`
	Verdict    Verdict    `yaml:"verdict"`
	Category   string     `yaml:"category"`
	Level      Level      `yaml:"level"`
	Confidence Confidence `yaml:"confidence"`
	Title      string     `yaml:"title"`
	Message    string     `yaml:"message"`
	Why        string     `yaml:"why"`
	Fix        string     `yaml:"fix"`
	Examples   Examples   `yaml:"examples"`
}

// Headline is the shortest text that names what the rule finds.
func (r Rule) Headline() string { return cmp.Or(r.Title, r.Message, r.ID) }

// Match holds a rule's conditions. All that are given must hold.
type Match struct {
	CommandMatch `yaml:",inline"`
	EditMatch    `yaml:",inline"`
	DiffMatch    `yaml:",inline"`

	Path    List   `yaml:"path"`    // globs, of which one must match
	Except  List   `yaml:"except"`  // globs, of which none may match
	Content string `yaml:"content"` // a regular expression for the whole file
	Added   string `yaml:"added"`   // a regular expression for one added line
}

// List is written as one string or as a list of strings.
type List []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (l *List) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = List{node.Value}
		return nil
	}
	return node.Decode((*[]string)(l))
}

// Examples show what a rule must and must not match.
type Examples struct {
	Path  string    `yaml:"path"` // for the examples that give only text
	Match []Example `yaml:"match"`
	Pass  []Example `yaml:"pass"`
}

// Example is written as {path, text}, or as one string: a path if the rule
// looks only at paths, and otherwise a command line or a new file's text.
type Example struct {
	Path string `yaml:"path"`
	Text string `yaml:"text"`

	// For the risk check. A file with Old is modified, or deleted if it has no Text.
	Old  string `yaml:"old"`
	Task string `yaml:"task"`
	Also List   `yaml:"also"` // other paths that the change adds
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (e *Example) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		e.Text = node.Value
		return nil
	}
	type fields Example
	return node.Decode((*fields)(e))
}
