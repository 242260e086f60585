package doctor

import (
	"path/filepath"
	"slices"
	"time"

	"viberevert/hooks/agents"
	"viberevert/hooks/gate"
	"viberevert/rules/pack"
	"viberevert/rules/policy"
)

// whyIdle says why the agent would skip a sound hook in this folder. It returns nil if the hook would run.
func (s *setup) whyIdle(h *hook) *Finding {
	l := h.layer
	untrusted := s.isUntrusted()
	switch {
	case l.outOfReach:
		return &Finding{
			ID:      "hooks-out-of-reach",
			Message: "Started in this subfolder, the agent does not read this file, and runs none of its hooks.",
			Fix:     "Start it at the top of the project, or run `git viberevert install --user`.",
		}
	case untrusted && l.Scope == agents.Project, untrusted && s.distrust.UserHooks:
		return &Finding{
			ID: "folder-untrusted", Fix: s.distrust.Fix,
			Message: "The hooks stay idle, since " + s.displayPath(s.distrust.File) + " does not trust this folder.",
		}
	case l.Scope == agents.System:
		return nil
	}
	handler := agents.Handler{
		Source: l.file, Event: h.event, Position: h.position,
		Matcher: h.matcher, HasMatcher: h.hasMatcher, JSON: h.handler.Raw,
	}
	if l.extension != nil {
		name, _ := policy.Inside(l.extension.Root, l.file)
		handler.Source = l.extension.Name + ":" + name
	}
	if cause := s.agent.Unapproved(s.survey(), handler); cause != "" {
		return &Finding{
			ID: "hooks-unapproved", Message: "The agent skips these hooks without a word, since " + cause + ".",
			Fix: "Start it, and approve each of them in /hooks.",
		}
	}
	return nil
}

// isUntrusted reports whether missing trust keeps hooks idle here. Outside a repository doctor speaks of all
// folders, so there the answer is no.
func (s *setup) isUntrusted() bool { return s.repo != nil && s.distrust != nil && !s.distrust.Harmless }

// checkReach reports the hooks that would not run here, unless another does their work.
func (s *setup) checkReach() {
	idle := map[*hook]*Finding{}
	for _, h := range s.hooks {
		if h.flaw == "" {
			idle[h] = s.whyIdle(h)
		}
	}
	running := slices.DeleteFunc(slices.Clone(s.hooks), func(h *hook) bool { return idle[h] != nil })
	for _, h := range s.hooks {
		f := idle[h]
		if f == nil || slices.ContainsFunc(running, h.doesSameAs) {
			continue
		}
		// These are steps that the user has yet to take, so they stay below critical and fail no CI job.
		f.Level, f.Dimension = pack.Medium, Enforcement
		if s.isGate(h) || h.trace.gate != "" {
			f.Level = pack.High
		}
		s.reportHook(h, *f)
	}
	if slices.ContainsFunc(s.hooks, s.isGate) && !slices.ContainsFunc(running, s.isGate) {
		s.zeroed = append(s.zeroed, Enforcement)
	}
	s.noteWhatIsUnknown()
}

// doesSameAs reports whether two hooks are copies, or our gate at two levels.
func (h *hook) doesSameAs(other *hook) bool {
	sameGate := h.trace.gate != "" && h.trace.gate == other.trace.gate
	sameWork := sameGate || h.handler.Get("@ugly").Raw == other.handler.Get("@ugly").Raw
	return sameWork && h.event == other.event && h.matcher == other.matcher
}

func (s *setup) noteWhatIsUnknown() {
	if !s.hasGate() {
		return
	}
	switch {
	case s.repo == nil:
	case s.distrust != nil && s.distrust.Harmless:
		s.cannotVerify("%s: whether you have trusted this folder. By its file, it will ask.", s.agent.Name)
	case !s.agent.ReadsTrust() && s.agent.Plugin == "":
		s.cannotVerify("%s: whether you have trusted this folder and its hooks.", s.agent.Name)
	}
	if s.userPrograms() == "" {
		s.cannotVerify("%s: whether it has this shell's PATH. After `install --user` it needs none.", s.agent.Name)
	}
}

func (s *setup) noteLastFired() {
	at := gate.LastFired(s.agent, s.root)
	if s.repo == nil {
		at = gate.LastFiredAnywhere(s.agent)
	}
	if !at.IsZero() {
		s.facts.LastFired[s.agent.Name] = at.UTC().Truncate(time.Second)
	}
}

// checkLeftOut says that the gate is off here, or that a setting which was meant to do so has no effect.
func (e *exam) checkLeftOut() {
	place := policy.Locate(e.root)
	if place.LeftOut() {
		e.zeroed = append(e.zeroed, Enforcement)
		e.add(Finding{
			ID: "repository-left-out", Level: pack.High, Dimension: Enforcement,
			File:    filepath.Join(place.CommonDir, "config"),
			Message: policy.EnabledKey + " is false, so no agent is gated or recorded here.",
			Fix:     "If that is not what you want, run `git config --unset " + policy.EnabledKey + "`.",
		})
	} else if meant, _ := e.repo.ConfigIsFalse(policy.EnabledKey); meant { // a value that is no boolean leaves it on
		e.add(Finding{
			ID: "opt-out-ignored", Level: pack.Low, Dimension: Enforcement,
			Message: policy.EnabledKey + " is false, but not in the repository's own config, so the gate stays on.",
			Fix:     "Run `git config --local " + policy.EnabledKey + " false` to leave this repository out.",
		})
	}
}
