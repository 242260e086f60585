package doctor

import (
	"path/filepath"
	"slices"
	"strings"

	"viberevert/hooks/agents"
	"viberevert/rules/pack"
)

// readPlugin finds our plugin, for an agent that runs one in place of hooks.
func (s *setup) readPlugin() {
	if s.agent.Plugin == "" {
		return
	}
	text, _ := readHead(filepath.Join(s.repo.Root, s.agent.HooksFile)) // the agent cannot load it either
	if callsGuard(text) {
		s.plugin = text
	}
}

// callsGuard reports whether a file of settings, or a plugin, calls the gate before a tool runs.
func callsGuard(text string) bool {
	isNamed := func(event agents.Event) bool { return event.Guards() && strings.Contains(text, string(event)) }
	return strings.Contains(text, agents.GateProgram) && slices.ContainsFunc(agents.Events(), isNamed)
}

func (s *setup) checkPlugin() {
	if s.plugin == "" {
		return
	}
	if s.newTracer().lookPath(agents.GateProgram) == "" {
		s.nothing = append(s.nothing, Enforcement)
		s.report(s.agent.HooksFile, Finding{
			ID: "hook-dead", Level: pack.Critical, Dimension: Resilience,
			Message: "The plugin cannot run the gate: " + agents.GateProgram + " is not on PATH.",
			Fix:     "Install it, or remove the plugin. Until then every tool call is blocked.",
		})
	}
	if !slices.Equal(strings.Fields(strings.TrimPrefix(s.plugin, "\ufeff")), strings.Fields(s.agent.Plugin)) {
		s.report(s.agent.HooksFile, Finding{
			ID: "hooks-outdated", Level: pack.Medium, Dimension: Coverage,
			Message: "The plugin is edited, or is another release's, so what it does is not known.",
			Fix:     s.installFix(),
		})
	}
}
