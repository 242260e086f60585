package gate

import (
	"reflect"
	"slices"

	"viberevert/hooks/agents"
	"viberevert/rules/config"
	"viberevert/rules/pack"
	"viberevert/rules/policy"
)

// reach finds what a call may change beyond the tree in which it is recorded.
func (p *project) reach(call agents.Call, effects policy.Effects) policy.Reach {
	reach := p.home.ReachOf(call.Edits, effects)
	// A tool that names nothing works where the agent is.
	if call.Kind != agents.Shell && !call.OnlyEdits {
		reach.Trees = append(reach.Trees, p.home.TreesAt(call.Dir)...)
	}
	return reach
}

// addRulesOf adds to a decision the hits of other trees' rules: those of the trees that
// the call touches, and of the tree in which the agent started.
func (p *project) addRulesOf(
	trees []policy.Place, event pack.Event, call agents.Call, decision *policy.Decision,
) error {
	seen := []policy.Place{p.place}
	for _, tree := range append([]policy.Place{p.start, p.home}, trees...) {
		if slices.Contains(seen, tree) {
			continue
		}
		seen = append(seen, tree)
		configs, err := (&project{place: tree, sessions: p.sessions}).loadConfigs()
		if err != nil {
			return err
		}
		if len(configs) == 0 { // it is broken, which holds up the calls in that tree only
			configs = append(configs, config.Default())
		}
		for _, settings := range configs {
			hits, err := hitsIn(tree, settings, event, call)
			if err != nil {
				return err
			}
			decision.Add(hits...)
		}
	}
	return nil
}

// hitsIn judges the edits inside a tree by all its rules, and a command by those that its config adds.
// The bundled rules have judged the command already, and would take the project for a foreign folder.
func hitsIn(tree policy.Place, settings *config.Config, event pack.Event, call agents.Call) ([]policy.Hit, error) {
	call.Edits = slices.DeleteFunc(slices.Clone(call.Edits), func(edit policy.Edit) bool {
		_, inside := policy.Inside(tree.Root, policy.Resolve(edit.Path))
		return !inside
	})
	isCommand := call.Kind == agents.Shell
	if isCommand && reflect.DeepEqual(settings, config.Default()) {
		return nil, nil
	}
	own, err := decideCall(policy.Policy{Config: settings, Place: tree}, event, call)
	if err != nil || !isCommand {
		return own.Hits, err
	}
	bundled, err := decideCall(policy.Policy{Config: config.Default(), Place: tree}, event, call)
	return slices.DeleteFunc(own.Hits, func(hit policy.Hit) bool { return slices.Contains(bundled.Hits, hit) }), err
}
