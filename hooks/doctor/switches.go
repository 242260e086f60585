package doctor

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"viberevert/hooks/agents"
	"viberevert/rules/pack"
)

// checkOffSwitches finds the settings and variables that switch hooks off.
func (s *setup) checkOffSwitches() {
	if len(s.hooks) == 0 && len(s.plugins) == 0 {
		return
	}
	off := func(file, cause, fix string) {
		s.zeroed = append(s.zeroed, Enforcement)
		s.report(file, Finding{
			ID: "hooks-disabled", Level: pack.Critical, Dimension: Enforcement,
			Message: cause + " switches the hooks off.", Fix: fix,
		})
	}
	for _, setting := range slices.Concat(s.agent.OffSwitches, s.agent.PolicySwitches) {
		decider, _ := s.strongest(setting.Key)
		for _, l := range s.layers {
			counts := l.Scope == agents.System || !slices.Contains(s.agent.PolicySwitches, setting)
			decides := l == decider || l.standsAlone()
			if counts && decides && l.settings.Get(setting.Key).Raw == setting.Value {
				off(l.file, setting.Key+": "+setting.Value, "Remove that setting.")
			}
		}
	}
	variables := s.agent.OffEnv
	if s.agent.ProjectOffEnv != "" && !slices.ContainsFunc(s.plugins, func(p plugin) bool { return p.ofUser }) {
		variables = append(variables, s.agent.ProjectOffEnv)
	}
	for _, name := range variables {
		if l, value := s.strongest("env." + name); l != nil && isTruthy(value.String()) {
			off(l.file, "env."+name, "Remove that setting.")
		} else if isTruthy(os.Getenv(name)) {
			off("", "The environment variable "+name, "Unset it.")
		}
	}
	for _, h := range s.hooks {
		if l := s.disabledBy(h); l != nil {
			s.report(l.file, Finding{
				ID: "hook-disabled", Level: s.levelIfDead(h), Dimension: Enforcement, Events: []string{h.event},
				Message: "A hook of " + s.displayPath(h.layer.file) + " is switched off here.",
				Fix:     "Enable it with the agent's /hooks command.",
			})
		}
	}
}

func isTruthy(value string) bool {
	return !slices.Contains([]string{"", "0", "false"}, strings.ToLower(value))
}

// disabledBy returns the layer that switches this one hook off, or nil.
func (s *setup) disabledBy(h *hook) *layer {
	name := cmp.Or(h.handler.Get("name").String(), s.commandOf(h))
	for _, l := range s.layers {
		isName := func(entry gjson.Result) bool { return entry.String() == name }
		if s.agent.DisabledList != "" && slices.ContainsFunc(l.settings.Get(s.agent.DisabledList).Array(), isName) {
			return l
		}
		if s.agent.ApprovalKey == "" {
			continue
		}
		for key, approval := range l.settings.Get(s.agent.ApprovalKey).Map() {
			isThisHook := plainName(key) == plainName(h.layer.file+":"+h.event+":"+h.position)
			if isThisHook && approval.Get("enabled").Raw == "false" {
				return l
			}
		}
	}
	return nil
}
