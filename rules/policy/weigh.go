package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"viberevert/rules/pack"
	"viberevert/rules/stake"
)

// exposure is what the commands that a rule matches put at stake.
type exposure struct {
	// matched says that the rule applies however little is at stake. A rule that the config overrides goes by
	// this alone.
	matched bool
	threats []stake.Threat // what is still to be assessed
	known   stake.Finding  // what is at stake as far as the line itself shows
}

func (e *exposure) add(threats ...stake.Threat) {
	for _, threat := range threats {
		e.matched = e.matched || !threat.IsRoutine()
	}
	e.threats = append(e.threats, threats...)
}

// noteKnown records a level that needs no look at the repository.
func (e *exposure) noteKnown(level stake.Level, cause string) {
	e.matched = true
	e.known.Merge(stake.Finding{Level: level, Cause: cause})
}

func (e *exposure) merge(other exposure) {
	e.matched = e.matched || other.matched
	e.threats = append(e.threats, other.threats...)
	e.known.Merge(other.known)
}

func (e exposure) isEmpty() bool { return !e.matched && len(e.threats) == 0 }

// pendingRule is a rule that has matched, and whose verdict depends on what is at stake.
type pendingRule struct {
	exposure
	rule       pack.Rule
	overridden bool // by the config
	inScript   bool // the match is in a script that the line starts
}

// weigh assesses the threats of all rules in one request, and adds each rule's verdict to the decision.
func (p Policy) weigh(rules []pendingRule, decision *Decision) {
	var threats []stake.Threat
	for i := range rules {
		if overrideDecides := rules[i].overridden && rules[i].matched && !rules[i].inScript; overrideDecides {
			rules[i].threats = nil
		}
		threats = append(threats, rules[i].threats...)
	}
	findings := p.assess(threats)
	for _, pending := range rules {
		for _, finding := range findings[:len(pending.threats)] {
			pending.known.Merge(finding)
		}
		findings = findings[len(pending.threats):]
		pending.conclude(p.Stakes != nil, decision)
	}
}

// assess returns one finding for each threat. If the assessor fails, each is Unknown. If there is no
// assessor, only routine threats pass.
func (p Policy) assess(threats []stake.Threat) []stake.Finding {
	if len(threats) == 0 {
		return nil
	}
	var failure error
	if p.Stakes != nil {
		findings, err := p.Stakes.Assess(threats)
		if failure = err; err == nil && len(findings) == len(threats) {
			return findings
		}
	}
	findings := make([]stake.Finding, len(threats))
	for i, threat := range threats {
		if p.Stakes != nil {
			findings[i] = stake.Finding{Level: stake.Unknown, Cause: fmt.Sprint(failure)}
		} else if !threat.IsRoutine() {
			findings[i].Level = stake.Unknown
		}
	}
	return findings
}

// conclude adds the rule's hit to the decision, unless so little is at stake that the call may pass. A block
// becomes a question if the worst loss is the user's work that a checkpoint holds.
func (pending pendingRule) conclude(wasAssessed bool, decision *Decision) {
	level := pending.known.Level
	hit := hitOf(pending.rule)
	hit.overridden = pending.overridden
	if wasAssessed && level != stake.Nothing {
		hit.Stake = &pending.known
	}
	switch {
	case pending.inScript && level != stake.NotStored:
		return
	case pending.overridden && pending.matched:
	case level.Rank() <= stake.Own.Rank():
		decision.Discards.Merge(pending.known)
		decision.Weighed = decision.Weighed || pending.matched
		return
	case level == stake.Users && !pending.overridden && hit.Verdict == pack.Block:
		hit.Verdict = pack.Ask
	}
	decision.Add(hit)
}

// Describe says in a sentence what is at stake, and whose it is.
func Describe(finding stake.Finding) string {
	text := map[stake.Level]string{
		stake.Own:       "only this session's own work",
		stake.Users:     "what is the user's, or not surely this session's",
		stake.Older:     "a folder with files from before this session",
		stake.Missing:   "a path that is not there, so the command may not do what is meant",
		stake.Unknown:   "it cannot be told",
		stake.NotStored: "what no checkpoint holds",
	}[finding.Level]
	if finding.Cause != "" {
		text += " (" + finding.Cause + ")"
	}
	names := slices.Clone(finding.Names)
	for i, name := range names {
		names[i] = strconv.Quote(name)
	}
	if len(names) > 0 {
		text += ": " + strings.Join(names, ", ")
	}
	if more := finding.Count - len(names); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return OneLine(text)
}
