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
	// matched says that the rule matches whatever is at stake, which is what an override goes by.
	matched bool
	threats []stake.Threat
	known   stake.Finding // what the line alone tells
}

func (e *exposure) add(threats ...stake.Threat) {
	for _, threat := range threats {
		e.matched = e.matched || !threat.IsRoutine()
	}
	e.threats = append(e.threats, threats...)
}

func (e *exposure) settle(level stake.Level, cause string) {
	e.matched = true
	e.known.Merge(stake.Finding{Level: level, Cause: cause})
}

func (e *exposure) merge(other exposure) {
	e.matched, e.threats = e.matched || other.matched, append(e.threats, other.threats...)
	e.known.Merge(other.known)
}

func (e exposure) isEmpty() bool { return !e.matched && len(e.threats) == 0 }

// pending is a rule whose verdict waits for the answer.
type pending struct {
	exposure
	rule       pack.Rule
	overridden bool
	inScript   bool
}

// weigh asks once about all threats, and gives each rule its verdict.
func (p Policy) weigh(open []pending, decision *Decision) {
	var threats []stake.Threat
	for i := range open {
		if open[i].overridden && open[i].matched && !open[i].inScript {
			open[i].threats = nil
		}
		threats = append(threats, open[i].threats...)
	}
	findings := p.assess(threats)
	for _, one := range open {
		for _, finding := range findings[:len(one.threats)] {
			one.known.Merge(finding)
		}
		findings = findings[len(one.threats):]
		one.conclude(p.Stakes != nil, decision)
	}
}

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

func (one pending) conclude(hasLooked bool, decision *Decision) {
	hit, level := hitOf(one.rule), one.known.Level
	hit.overridden = one.overridden
	if hasLooked && level != stake.Nothing {
		hit.Stake = &one.known
	}
	switch {
	case one.inScript && level != stake.NotStored:
		return
	case one.overridden && one.matched:
	case level.Rank() <= stake.Own.Rank():
		decision.Discards.Merge(one.known)
		decision.Weighed = decision.Weighed || one.matched
		return
	case level == stake.Users && !one.overridden && hit.Verdict == pack.Block:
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
