package doctor

import (
	"path/filepath"
	"slices"
	"strings"

	"viberevert/hooks/agents"
	"viberevert/rules/pack"
)

// installCommand returns the command that wires the agent: for the user if it was installed so or there is no
// repository, and else for the project.
func (s *setup) installCommand() string {
	if s.repo == nil || s.userPrograms() != "" {
		return "`git viberevert install --user --" + s.agent.Key + "`"
	}
	return "`git viberevert install --" + s.agent.Key + "`"
}

func (s *setup) installFix() string { return "Run " + s.installCommand() + "." }

func (s *setup) checkCoverage(claudeIsGated bool) {
	if !s.hasGate() {
		f := Finding{ID: "no-gate", Level: pack.High, Dimension: Coverage, Fix: s.installFix()}
		f.Message = "No hook comes before the agent's tool calls, so nothing is stopped or recorded."
		if s.agent.RunsClaudeHooks && claudeIsGated {
			f.Level, f.Message = pack.Medium,
				"The agent has no gate of its own. It imports Claude Code's hooks, whose matchers may miss its tools."
		}
		s.report("", f)
		return
	}
	if len(s.plugins) > 0 {
		return
	}
	shell := s.ungated(s.agent.ShellTools, agents.PreBash)
	edit := s.ungated(s.agent.EditTools, agents.PreEdit)
	if missed := slices.Concat(shell, edit); len(missed) > 0 {
		f := Finding{
			ID: "tool-not-gated", Level: pack.Medium, Dimension: Coverage,
			Message: "No gate sees every call of " + strings.Join(missed, ", ") + ".",
		}
		f.Fix = "Add the missing tools to a matcher, or run `git viberevert install --" + s.agent.Key + "`."
		if slices.Contains(shell, s.agent.ShellTools[0]) || slices.Contains(edit, s.agent.EditTools[0]) {
			f.Level = pack.High
		}
		s.report("", f)
	}
	if unwired := s.unwiredEvents(); len(unwired) > 0 {
		s.report("", Finding{
			ID: "event-not-wired", Level: pack.Medium, Dimension: Coverage,
			Message: "Lifecycle events without a hook: " + strings.Join(unwired, ", ") + ".", Fix: s.installFix(),
		})
	} else if unheard := s.unheardEvents(); len(unheard) > 0 {
		s.report("", Finding{
			ID: "hooks-outdated", Level: pack.Medium, Dimension: Coverage, Events: unheard,
			Message: "The gate does not hear of every call's end or interrupt, " +
				"so a rollback cannot always tell your changes from the agent's.",
			Fix: "Upgrade the hooks with " + s.installCommand() + ".",
		})
	}
}

// ungated returns the tools of one kind for which some calls pass no gate.
func (s *setup) ungated(tools []string, kind agents.Event) []string {
	return slices.DeleteFunc(slices.Clone(tools), func(tool string) bool {
		return slices.ContainsFunc(s.hooks, func(h *hook) bool {
			forOtherTools := !slices.Contains([]agents.Event{"", kind, agents.PreTool}, h.trace.gate)
			if forOtherTools || h.handler.Get("if").Exists() {
				return false
			}
			if slices.Contains(s.agent.BeforeShell, h.event) {
				return kind == agents.PreBash && h.matcher == "" // here a matcher selects commands
			}
			return s.isGate(h) && s.selects(h, tool)
		})
	})
}

// unwiredEvents returns which of the three most useful events have no hook at all, ours or another's.
func (s *setup) unwiredEvents() []string {
	var unwired []string
	for _, wire := range s.agent.Wiring {
		if !slices.Contains([]agents.Event{agents.PostTool, agents.SessionStart, agents.Stop}, wire.Gate) {
			continue
		}
		wired := slices.ContainsFunc(s.hooks, func(h *hook) bool {
			afterTool := wire.Gate == agents.PostTool && slices.Contains(s.agent.AfterTool, h.event)
			return afterTool || strings.EqualFold(h.event, wire.Event) || h.trace.gate == wire.Gate
		})
		if !wired {
			unwired = append(unwired, wire.Event)
		}
	}
	return unwired
}

// unheardEvents returns the events that have no hook of ours, for an agent that has at least one.
func (s *setup) unheardEvents() []string {
	ours := slices.DeleteFunc(slices.Clone(s.hooks), func(h *hook) bool { return h.trace.gate == "" })
	if len(ours) == 0 {
		return nil
	}
	var unheard []string
	for _, wire := range s.agent.Wiring {
		heard := slices.ContainsFunc(ours, func(h *hook) bool {
			if wire.Gate == agents.PostTool && !s.selects(h, s.agent.ShellTools[0]) {
				return false
			}
			return strings.EqualFold(h.event, wire.Event)
		})
		if !heard && !slices.Contains(unheard, wire.Event) {
			unheard = append(unheard, wire.Event)
		}
	}
	return unheard
}

func (s *setup) checkEnforcement() {
	gates := slices.DeleteFunc(slices.Clone(s.hooks), func(h *hook) bool { return !s.isGate(h) })
	alive := slices.DeleteFunc(slices.Clone(gates), func(h *hook) bool { return h.flaw != "" || h.trace.problem != "" })
	if len(gates) == 0 || slices.ContainsFunc(alive, s.canBlock) {
		return
	}
	if len(alive) == 0 {
		s.zeroed = append(s.zeroed, Enforcement)
		return
	}
	s.report("", Finding{
		ID: "gates-warn-only", Level: pack.High, Dimension: Enforcement,
		Message: "The gates are warn-only: none of them can block a tool call.",
		Fix: "Make a gate exit with 2 on a destructive command, or run `git viberevert install --" +
			s.agent.Key + "`.",
	})
}

// checkRecordedAgents finds a gate that was installed and has since been taken out of the settings.
func (e *exam) checkRecordedAgents(recorded []string) {
	for _, agent := range agents.All() {
		file := filepath.Join(e.root, agent.HooksFile)
		if text, _ := readHead(file); slices.Contains(recorded, agent.Key) && !callsGuard(text) {
			e.add(Finding{
				ID: "gate-removed", Level: pack.Critical, Dimension: Resilience, Agent: agent.Name, File: file,
				Message: "The project records our gate for this agent, but the file does not call it.",
				Fix:     "Run `git viberevert install --" + agent.Key + "`.",
			})
		}
	}
}
