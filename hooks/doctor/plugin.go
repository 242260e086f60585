package doctor

import (
	"path/filepath"
	"slices"
	"strings"

	"viberevert/hooks/agents"
	"viberevert/rules/bom"
	"viberevert/rules/pack"
)

// plugin is an installed copy of our plugin, for an agent that runs one in place of hooks.
type plugin struct {
	file, text string
	ofUser     bool
}

func (s *setup) readPlugins() {
	if s.agent.Plugin == "" {
		return
	}
	places := []plugin{{file: s.agent.UserHooksPath(), ofUser: true}, {file: filepath.Join(s.root, s.agent.HooksFile)}}
	for _, p := range places {
		if p.text, _ = readHead(p.file); callsGuard(p.text) { // the agent cannot load an unreadable one either
			s.plugins = append(s.plugins, p)
		}
	}
}

// callsGuard reports whether a file of settings, or a plugin, calls the gate before a tool runs.
func callsGuard(text string) bool {
	isNamed := func(event agents.Event) bool { return event.Guards() && strings.Contains(text, string(event)) }
	return strings.Contains(text, agents.GateProgram) && slices.ContainsFunc(agents.Events(), isNamed)
}

func (s *setup) checkPlugin(p plugin) {
	t := s.newTracer()
	programs, fix := "", s.installFix()
	if p.ofUser {
		programs, fix = s.userPrograms(), "Run `git viberevert install --user`."
		t.vars["PATH"] += ":" + programs
	}
	if t.lookPath(agents.GateProgram) == "" {
		s.zeroed = append(s.zeroed, Enforcement)
		s.report(p.file, Finding{
			ID: "hook-dead", Level: pack.Critical, Dimension: Resilience,
			Message: "The plugin cannot run the gate: " + agents.GateProgram + " is not on PATH.",
			Fix:     "Install it, or remove the plugin. Until then every tool call is blocked.",
		})
	}
	words := strings.Fields(bom.Trim(p.text))
	if !slices.Equal(words, strings.Fields(s.agent.PluginText(programs))) {
		s.report(p.file, Finding{
			ID: "hooks-outdated", Level: pack.Medium, Dimension: Coverage,
			Message: "The plugin is edited, or is another release's, so what it does is not known.", Fix: fix,
		})
	}
}
