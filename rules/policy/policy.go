// Package policy decides whether a command or an edit may go ahead. The gate, `run`, `shell` and `explain`
// all ask it.
//
// Start at Policy.Line for a command, and at Policy.Edits for an edit tool. Both return a Decision. A command
// is analysed by rules/shell and matched against the rules. For a delete or a discard, weigh.go then lets
// what is at stake decide the verdict.
package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"viberevert/rules/config"
	"viberevert/rules/pack"
	"viberevert/rules/shell"
	"viberevert/rules/stake"
)

// Allow is the verdict when no rule matches. It ranks below all others.
const Allow pack.Verdict = "allow"

// The ids under which the config's lists of commands count as rules.
const (
	GuardID   = "commands.guard"
	ConfirmID = "commands.require_confirm"
)

// Policy is a config applied to a project.
type Policy struct {
	Config *config.Config
	Place  Place
	// Stakes says what a discard or a delete would destroy. If it is nil, the worst is assumed.
	Stakes stake.Assessor
}

// New returns the policy of the project that holds dir.
func New(settings *config.Config, dir string) Policy {
	return Policy{Config: settings, Place: Locate(dir)}
}

// Selection returns the config's choice of rules.
func (p Policy) Selection() pack.Selection {
	return pack.Selection{Packs: p.Config.Packs, Overrides: p.Config.Overrides, Custom: p.Config.Custom}
}

// Decision is the outcome for one command line, or one call of an edit tool.
type Decision struct {
	Verdict pack.Verdict `json:"verdict"` // the strictest of the hits, or Allow
	Hits    []Hit        `json:"rules"`   // strictest first
	Effects
	// Discards is the session's own work that an allowed call destroys.
	Discards stake.Finding `json:"discards,omitzero"`
	// Weighed says that a rule matched, but let the call pass because little is at stake.
	Weighed bool `json:"-"`
	// OnlyConfig says that the call changes the config files and nothing else.
	OnlyConfig bool `json:"-"`
}

// Effects is what a command does, whatever the rules say of it.
type Effects struct {
	ReadOnly      bool `json:"read_only"` // it is known to change nothing
	LeavesProcess bool `json:"-"`         // a part of it goes on in the background

	script *shell.Script // for ReachOf
}

// Hit is a rule that matched. It holds no text of the command or the edit, which could be a secret.
type Hit struct {
	ID      string       `json:"id"`
	Verdict pack.Verdict `json:"verdict"`
	Message string       `json:"message"`
	Why     string       `json:"why,omitempty"`
	Fix     string       `json:"fix,omitempty"`
	Path    string       `json:"path,omitempty"` // the file of an edit
	// Stake is what would be lost, if that has decided the verdict.
	Stake *stake.Finding `json:"at_stake,omitempty"`

	overridden bool // the config overrides this rule
}

func allowed() Decision { return Decision{Verdict: Allow, Hits: []Hit{}} }

func hitOf(rule pack.Rule) Hit {
	return Hit{
		ID: rule.ID, Verdict: rule.Verdict,
		Message: strings.TrimSpace(cmp.Or(rule.Message, rule.Title, "The rule matches.")),
		Why:     strings.TrimSpace(rule.Why), Fix: strings.TrimSpace(rule.Fix),
	}
}

// Add adds hits and updates the verdict. If a hit is there already, the stricter of the two stays.
func (d *Decision) Add(hits ...Hit) {
	for _, hit := range hits {
		i := slices.IndexFunc(d.Hits, func(h Hit) bool { return h.ID == hit.ID && h.Message == hit.Message })
		if i < 0 {
			d.Hits = append(d.Hits, hit)
		} else if hit.Verdict.Rank() > d.Hits[i].Verdict.Rank() {
			d.Hits[i] = hit
		}
	}
	slices.SortStableFunc(d.Hits, func(a, b Hit) int { return b.Verdict.Rank() - a.Verdict.Rank() })
	if len(d.Hits) > 0 {
		d.Verdict = d.Hits[0].Verdict
	}
}

// Reason says which rules matched, why they exist and what to do instead. It is safe in a terminal.
func (d Decision) Reason() string {
	var lines []string
	for _, hit := range d.Hits {
		heading := fmt.Sprintf("[%s] %s: %s", hit.Verdict, hit.ID, hit.Message)
		if hit.Path != "" {
			heading += fmt.Sprintf(" (%q)", hit.Path)
		}
		lines = append(lines, OneLine(heading))
		if hit.Stake != nil {
			lines = append(lines, "  at stake: "+Describe(*hit.Stake))
		}
		if hit.Why != "" {
			lines = append(lines, "  why: "+OneLine(hit.Why))
		}
		if hit.Fix != "" {
			lines = append(lines, "  fix: "+OneLine(hit.Fix))
		}
	}
	return strings.Join(lines, "\n")
}

// OneLine folds a rule's text into one line without control characters.
func OneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) || r == ' ' }), " ")
}

// ListRules describes the config's two lists of commands as rules.
func ListRules() (guard, confirm pack.Rule) {
	guard = pack.Rule{
		ID: GuardID, Event: pack.PreBash, Verdict: pack.Block, Message: "The project's config forbids this command.",
		Why: "It is listed under commands.guard in " + config.ViberevertFile + ".",
		Fix: "Do without it, or ask the user to run it.",
	}
	confirm = pack.Rule{
		ID: ConfirmID, Event: pack.PreBash, Verdict: pack.Ask,
		Message: "The project's config wants this command confirmed.",
		Why:     "It is listed under commands.require_confirm in " + config.ViberevertFile + ".",
		Fix:     "Have the user confirm it, or run it.",
	}
	return guard, confirm
}
