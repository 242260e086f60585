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
	"strings"

	"viberevert/hooks/agents"
	"viberevert/hooks/notice"
	"viberevert/rules/config"
	"viberevert/rules/pack"
	"viberevert/rules/policy"
	"viberevert/rules/stake"
)

// project is the place where an agent works, and the configs that bind it there.
type project struct {
	place policy.Place // the tree in which the call runs, by which it is judged
	start policy.Place // where the agent started
	// home is where the call is recorded: in place, if that is a tree of the start's repository, and else at the start.
	home      policy.Place
	dir       string   // the agent's current folder
	recordDir string   // the same, unless that is outside home
	sessions  []string // the names under which its config may be frozen

	// stakes is set before a call. Afterwards it is too late to ask.
	stakes stake.Assessor

	broken  error // what is wrong with the live config, once configs has run
	relaxed bool  // the live config would have given a milder verdict
}

func findProject(payload agents.Payload) *project {
	dir, _ := filepath.Abs(payload.Dir) // only fails if our own folder is gone, and then nothing is found
	dir = policy.Resolve(dir)
	p := &project{place: policy.Locate(dir), dir: dir, recordDir: dir, sessions: []string{notice.ManualSession}}
	if payload.Session != "" { // calls without an id would share one config for ever
		p.sessions = append(p.sessions, notice.SessionKey(payload.Agent.Key, payload.Session))
	}
	p.start, p.home = p.place, p.place
	if start := payload.StartDir(); filepath.IsAbs(start) && start != p.place.Root {
		p.start = policy.Locate(start)
	}
	// A repository that is left out lends no rules, and is no way out of those of another.
	if p.start.Root != p.place.Root {
		if p.place.LeftOut() {
			p.place, p.home, p.recordDir = p.start, p.start, p.start.Root
		} else if p.place.GitDir != "" && p.start.LeftOut() {
			p.start = p.place
		}
	}
	if sameRepository := p.place.GitDir != "" && p.place.CommonDir == p.start.CommonDir; !sameRepository {
		p.home, p.recordDir = p.start, p.start.Root
		// In a submodule, or in no repository, paths are judged as the project sees them.
		_, isBelow := policy.Inside(p.start.Root, dir)
		isNested := isBelow && p.start.GitDir != ""
		if isNested || p.place.GitDir == "" {
			p.place = p.start
		}
	}
	if _, err := os.Stat(p.recordDir); err != nil {
		p.recordDir = p.home.Root
	}
	return p
}

// locate makes the paths of a call absolute.
func (p *project) locate(call *agents.Call) {
	absolute := func(dir, path string) string {
		if inHome, ok := strings.CutPrefix(path, "~/"); ok {
			return policy.Absolute(p.place.Home, inHome)
		}
		return policy.Absolute(dir, path)
	}
	call.Dir = absolute(p.dir, call.Dir)
	for i, edit := range call.Edits {
		call.Edits[i].Path = absolute(call.Dir, edit.Path)
	}
	for i, file := range call.Shown {
		call.Shown[i].Path = absolute(call.Dir, file.Path)
	}
}

func (p *project) effects(call agents.Call) policy.Effects {
	if call.Kind == agents.Shell {
		return p.place.Effects(call.Command, call.Argv, call.Dir)
	}
	return policy.Effects{ReadOnly: call.Kind == agents.Quiet}
}

func (p *project) frozenPath(session string) string {
	return filepath.Join(p.place.GitDir, "viberevert", "frozen", session+".json")
}

// configs returns the live config and those that open sessions have frozen, without
// repeats. A live one that is broken is left out.
func (p *project) configs() ([]*config.Config, error) {
	var configs []*config.Config
	var seen []config.Source
	live, err := config.Read(p.place.Root)
	if p.broken = err; err == nil {
		seen = append(seen, live)
		var parsed *config.Config
		if parsed, p.broken = live.Parse(); p.broken == nil {
			configs = append(configs, parsed)
		}
	}
	frozen, err := p.frozen()
	for _, source := range frozen {
		if slices.ContainsFunc(seen, func(other config.Source) bool { return reflect.DeepEqual(source, other) }) {
			continue
		}
		seen = append(seen, source)
		if parsed, err := source.Parse(); err == nil { // one that was broken at the start gives way to its repair
			configs = append(configs, parsed)
		}
	}
	return configs, err
}

func (p *project) frozen() ([]config.Source, error) {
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
	configs, err := p.configs()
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
