package gate

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"viberevert/hooks/agents"
	"viberevert/rules/config"
	"viberevert/rules/pack"
	"viberevert/rules/policy"
)

func (p *project) frozenPath(session string) string {
	return filepath.Join(p.place.GitDir, "viberevert", "frozen", session+".json")
}

// loadConfigs returns the live config and those that open sessions have frozen, without
// repeats. A live one that is broken is left out.
func (p *project) loadConfigs() ([]*config.Config, error) {
	var configs []*config.Config
	var seen []config.Source
	live, err := config.Read(p.place.Root)
	p.broken = err
	if err == nil {
		seen = append(seen, live)
		var parsed *config.Config
		if parsed, p.broken = live.Parse(); p.broken == nil {
			configs = append(configs, parsed)
		}
	}
	frozen, err := p.readFrozen()
	for _, source := range frozen {
		if slices.ContainsFunc(seen, func(other config.Source) bool { return reflect.DeepEqual(source, other) }) {
			continue
		}
		seen = append(seen, source)
		if parsed, err := source.Parse(); err == nil { // one that was frozen while broken is skipped
			configs = append(configs, parsed)
		}
	}
	return configs, err
}

func (p *project) readFrozen() ([]config.Source, error) {
	if p.place.GitDir == "" {
		return nil, nil
	}
	var sources []config.Source
	for _, name := range p.sessions {
		path := p.frozenPath(name)
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var source config.Source
		if err != nil || json.Unmarshal(data, &source) != nil {
			return nil, fmt.Errorf("the session's copy of the config cannot be read; have the user delete %q", path)
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// decide gives the strictest verdict of the configs. Without a usable one, only
// reading and the repair of the config go ahead.
func (p *project) decide(event pack.Event, call agents.Call) (policy.Decision, error) {
	configs, err := p.loadConfigs()
	if err != nil {
		return policy.Decision{}, err
	}
	unusable := len(configs) == 0
	if unusable {
		configs = append(configs, config.Default())
	}
	decision := policy.Decision{Verdict: policy.Allow}
	for i, settings := range configs {
		one, err := decideCall(policy.Policy{Config: settings, Place: p.place, Stakes: p.stakes}, event, call)
		if err != nil {
			return policy.Decision{}, err
		}
		decision.Effects, decision.OnlyConfig = one.Effects, one.OnlyConfig
		if i > 0 && one.Verdict.Rank() > decision.Verdict.Rank() {
			p.relaxed = true
		}
		decision.Discards = one.Discards
		decision.Add(one.Hits...)
	}
	if !decision.ReadOnly {
		if err := p.addRulesOf(p.reach(call, decision.Effects).Trees, event, call, &decision); err != nil {
			return policy.Decision{}, err
		}
	}
	switch {
	case p.broken != nil && decision.OnlyConfig:
		return policy.Decision{Verdict: policy.Allow}, nil
	case unusable && !decision.ReadOnly:
		return policy.Decision{},
			fmt.Errorf("%w\nUntil the config is repaired, only reading and edits of that file go ahead", p.broken)
	}
	return decision, nil
}

func decideCall(rules policy.Policy, event pack.Event, call agents.Call) (decision policy.Decision, err error) {
	switch {
	case call.Kind == agents.Editor:
		return rules.Edits(event, call.Edits)
	case call.SQL != "":
		return rules.SQL(call.SQL, call.Dir)
	case len(call.Shown) > 0:
		decision, err = rules.Reads(call.Shown)
		decision.ReadOnly = call.Kind == agents.Quiet
	case call.Kind != agents.Shell:
	case call.Argv != nil:
		decision, err = rules.Argv(call.Argv, call.Dir)
	default:
		decision, err = rules.Line(call.Command, call.Dir)
	}
	if err == nil && len(call.Edits) > 0 { // a patch inside the command
		var edits policy.Decision
		edits, err = rules.Edits(event, call.Edits)
		decision.Add(edits.Hits...)
	}
	return decision, err
}

func (p *project) warning() string {
	switch {
	case p.broken != nil:
		return "The config is broken and needs repair: " + p.broken.Error()
	case p.relaxed:
		return "This follows the config as it stood when the session began. " +
			"Its change takes effect in the next session; the user can end this one with `git viberevert end`."
	}
	return ""
}
