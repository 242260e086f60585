package doctor

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"viberevert/hooks/agents"
	"viberevert/rules/pack"
	"viberevert/rules/spelling"
)

// follow traces a hook's command from where the agent would start it.
func (s *setup) follow(h *hook) trace {
	command := s.commandOf(h)
	if !h.isCommand() || command == "" || h.handler.Get("shell").String() == "powershell" {
		return trace{opaque: true}
	}
	t := s.newTracer()
	if !s.agent.HooksAtTop {
		t.dir = h.layer.dir
	}
	if h.layer.Scope == agents.User && s.agent.UserHooksAtHome {
		t.dir = s.agent.UserDir()
	}
	t.dir = t.resolve(h.handler.Get("cwd").String())
	for _, name := range s.agent.ProjectDirEnv {
		t.vars[name] = h.layer.dir
	}
	if extension := h.layer.extension; extension != nil {
		for _, name := range s.agent.ExtensionRoot {
			t.vars[name] = extension.Root
		}
		// Gemini CLI replaces these before any shell sees them.
		names := strings.NewReplacer("${/}", "/", "${pathSeparator}", "/", "${extensionPath}", extension.Root)
		command = names.Replace(command)
	}
	for _, l := range s.layers {
		t.define(l.settings.Get("env"))
	}
	t.define(h.handler.Get("env"))
	if args := h.handler.Get("args"); args.IsArray() {
		argv := []string{t.substitute(command)}
		for _, arg := range args.Array() {
			argv = append(argv, t.substitute(arg.String()))
		}
		t.run(argv, true)
	} else {
		t.commandLine(command)
	}
	return *t.trace
}

// levelIfDead is the level of a finding that says that this hook does not run.
func (s *setup) levelIfDead(h *hook) pack.Level {
	name := plainName(h.event)
	comesBefore := strings.HasPrefix(name, "pre") || strings.HasPrefix(name, "before")
	isNamed := func(word string) bool { return strings.Contains(name, word) }
	meantAsGate := comesBefore && slices.ContainsFunc([]string{"tool", "shell", "bash", "edit", "mcp"}, isNamed)
	if meantAsGate || h.trace.gate.Guards() || slices.Contains(s.agent.AfterTool, h.event) {
		return pack.Critical
	}
	return pack.High
}

// plainName drops letter case and separators, so that pre_tool_use equals PreToolUse.
func plainName(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "").Replace(name))
}

func (s *setup) checkHooks() {
	checks := []func(*hook) *Finding{
		s.checkLoaded, s.checkCommand, s.checkSkipped, s.checkHereDoc, s.checkMatcher,
		s.checkTimeout, s.checkVerdict, s.checkFailClosed,
	}
	for _, h := range s.hooks {
		for _, check := range checks {
			if f := check(h); f != nil {
				s.reportHook(h, *f)
				break // the later checks matter only once this is mended
			}
		}
		if h.trace.unknown {
			s.cannotVerify("%s: the program of a %s hook in %s is known only when it runs.",
				s.agent.Name, h.event, s.displayPath(h.layer.file))
		}
		if h.trace.fetcher != "" && s.isGate(h) {
			s.reportHook(h, Finding{
				ID: "hook-fetches-package", Level: pack.Medium, Dimension: Resilience,
				Message: "The gate goes through " + h.trace.fetcher +
					", which looks its package up at every call and can fail offline.",
				Fix: "Install the package, and call its program directly.",
			})
		}
	}
}

func (s *setup) checkLoaded(h *hook) *Finding {
	f := &Finding{Level: s.levelIfDead(h), Dimension: Resilience}
	switch {
	case h.flaw != "":
		f.ID, f.Message = "hook-malformed", "The hook is never loaded: "+h.flaw+"."
		f.Fix = "Give it the shape that `git viberevert install --" + s.agent.Key + " --dry-run` shows."
	case !slices.Contains(s.agent.Events, h.event):
		f.ID, f.Message = "unknown-event", "The agent has no event of this name, so the hook never fires."
		f.Fix = s.unknownEventFix(h.event)
	case s.agent.Versioned && strings.Contains(h.layer.Path, "hooks") && !h.layer.settings.Get("version").Exists():
		f.ID, f.Message = "version-missing", "The file has no version, and the agent may ignore it."
		f.Level = pack.High
		f.Fix = `Add "version": 1.`
	default:
		return nil
	}
	return f
}

// unknownEventFix suggests the event that a wrong name may stand for, or else the one before a tool call.
func (s *setup) unknownEventFix(name string) string {
	if len(s.agent.Events) == 0 {
		return "Remove it: this agent runs plugins, and no hooks."
	}
	plainNames := make([]string, len(s.agent.Events))
	for i, event := range s.agent.Events {
		plainNames[i] = plainName(event)
	}
	suggestion := s.agent.BeforeTool[0]
	if i := slices.Index(plainNames, spelling.Nearest(plainName(name), plainNames)); i >= 0 {
		suggestion = s.agent.Events[i]
	}
	return "Use the agent's name for it, such as " + suggestion + "."
}

func (s *setup) checkCommand(h *hook) *Finding {
	if h.trace.problem == "" {
		return nil
	}
	return &Finding{
		ID: "hook-dead", Level: s.levelIfDead(h), Dimension: Resilience,
		Message: "The hook's command cannot run: " + h.trace.problem + ".",
		Fix:     "Install or mend what it calls, or remove the hook. Until then it checks nothing.",
	}
}

// checkSkipped finds a gate that exits early because its program is missing. Other hooks may do that on purpose.
func (s *setup) checkSkipped(h *hook) *Finding {
	if h.trace.skippedFor == "" || !s.isGate(h) {
		return nil
	}
	f := &Finding{
		ID: "gate-skipped", Level: pack.Low, Dimension: Enforcement, Fix: "Install it, or remove the hook.",
		Message: "The gate tests for " + h.trace.skippedFor + ", which is missing here, and lets every call pass.",
	}
	if h.trace.gate != "" {
		f.Level = pack.High
	}
	return f
}

// checkHereDoc finds a gate that would not get its payload. It spares Claude Code, whose hooks get a
// here-document only when another agent runs them.
func (s *setup) checkHereDoc(h *hook) *Finding {
	fromAgentItself := s.agent.GetsHereDoc && s.agent.RunsClaudeHooks
	if !fromAgentItself || !h.trace.failsClosed || h.trace.braced {
		return nil
	}
	return &Finding{
		ID: "payload-lost", Level: pack.High, Dimension: Resilience,
		Message: "The agent may append the payload as a here-document, which then goes to `exit` and not to the gate.",
		Fix: "Write the command as `{ GATE || exit 2; }`. " +
			"`git viberevert install --" + s.agent.Key + "` mends ours.",
	}
}

// checkMatcher finds a matcher that is invalid, or that was meant for a tool and misses it.
func (s *setup) checkMatcher(h *hook) *Finding {
	if !slices.Contains(s.agent.BeforeTool, h.event) && !slices.Contains(s.agent.AfterTool, h.event) {
		return nil
	}
	own := slices.Concat(s.agent.ShellTools, s.agent.EditTools)
	f := &Finding{
		ID: "matcher-dead", Level: pack.Critical, Dimension: Resilience,
		Message: fmt.Sprintf("The matcher %q selects no tool, so the hook never fires.", h.matcher),
		Fix:     "Match the agent's tool names, in their letter case: " + strings.Join(own, ", ") + ".",
	}
	if _, err := s.agent.Selects(h.matcher, ""); err != nil && !strings.Contains(h.matcher, "(?") {
		return f
	}
	if slices.ContainsFunc(own, func(tool string) bool { return s.selects(h, tool) }) {
		return nil
	}
	for name := range strings.SplitSeq(h.matcher, "|") {
		name, _, _ = strings.Cut(strings.Trim(name, "^$() "), "(") // a permission rule, such as Bash(git *)
		for _, agent := range agents.All() {
			isNamed := func(tool string) bool { return strings.EqualFold(tool, name) }
			if slices.ContainsFunc(slices.Concat(agent.ShellTools, agent.EditTools), isNamed) {
				return f
			}
		}
	}
	return nil
}

// selects gives a matcher the benefit of the doubt if it uses look-around, which Go cannot compile.
func (s *setup) selects(h *hook, tool string) bool {
	selected, err := s.agent.Selects(h.matcher, tool)
	looksAround := err != nil && strings.Contains(h.matcher, "(?")
	return selected || looksAround
}

// checkTimeout finds a time-out that was written in the wrong unit.
func (s *setup) checkTimeout(h *hook) *Finding {
	const mostSecondsMeant = 300
	limit := h.handler.Get(s.agent.TimeoutKey).Int()
	f := &Finding{ID: "timeout-unit", Dimension: Resilience}
	switch {
	case s.agent.TimeoutUnit == time.Millisecond && limit > 0 && limit <= mostSecondsMeant:
		f.Level, f.Fix = s.levelIfDead(h), fmt.Sprintf("Write %d for %d seconds.", limit*1000, limit)
		f.Message = fmt.Sprintf(
			"The time-out is in milliseconds: after %d ms the hook is killed, and the action goes ahead.", limit)
	case s.agent.TimeoutUnit == time.Second && limit >= 1000 && limit%1000 == 0:
		f.Level, f.Fix = pack.Medium, fmt.Sprintf("Write %d for %d ms.", limit/1000, limit)
		f.Message = fmt.Sprintf("The time-out is in seconds: a hook that hangs holds the agent for %s.",
			time.Duration(limit)*time.Second)
	default:
		return nil
	}
	return f
}

// checkVerdict finds a gate that tries to block in a way that the agent ignores.
func (s *setup) checkVerdict(h *hook) *Finding {
	if !s.isGate(h) {
		return nil
	}
	f := &Finding{Level: pack.High, Dimension: Enforcement}
	if h.trace.gate != "" || h.trace.exitsTwo || h.trace.printsRefusal {
		f.Level = pack.Critical
	}
	mayBeGate := h.trace.opaque || f.Level == pack.Critical
	switch {
	case h.isAsync() && mayBeGate:
		f.ID, f.Message = "gate-async", "The gate is asynchronous: the tool runs without waiting for its verdict."
		f.Fix = `Remove "async".`
	case h.trace.statusLost && !h.trace.printsRefusal && f.Level == pack.Critical:
		f.ID, f.Message = "gate-status-lost", "The command discards the gate's exit status, so a block is never heard."
		f.Fix = "Let the gate be the last thing that runs, without `|| true`, a pipe or `&`."
	case h.trace.exitsOne && !s.canBlock(h):
		f.ID, f.Message = "gate-exits-1", "The gate refuses with exit status 1, which lets the tool run."
		f.Fix =
			"Exit with 2, and print the reason to stderr."
	default:
		return nil
	}
	return f
}

func (h *hook) isAsync() bool {
	return h.handler.Get("async").Bool() || h.handler.Get("asyncRewake").Bool()
}

func (s *setup) hasFailClosedOption(h *hook) bool {
	option := s.agent.FailClosed
	return option.Key != "" && h.handler.Get(option.Key).Raw == option.Value
}

// canBlock is false only for a gate that was read in full and has no way to say no.
func (s *setup) canBlock(h *hook) bool {
	t := h.trace
	if t.skippedFor != "" {
		return false
	}
	if h.isAsync() || t.statusLost {
		return t.printsRefusal && !h.isAsync()
	}
	anyFailureBlocks := s.hasFailClosedOption(h) || s.agent.AnyStatusBlocks
	blocksByFailing := t.exitsOne && anyFailureBlocks
	return t.opaque || t.printsRefusal || t.exitsTwo || blocksByFailing
}

// checkFailClosed finds a gate whose own failure lets a tool call pass.
func (s *setup) checkFailClosed(h *hook) *Finding {
	option := s.agent.FailClosed
	failsClosed := s.agent.FailureBlocks || h.trace.failsClosed
	needsNoOption := option.Key == "" && failsClosed
	isSafe := needsNoOption || s.hasFailClosedOption(h)
	if isSafe || !s.isGate(h) || !s.canBlock(h) {
		return nil
	}
	f := &Finding{
		ID: "gate-fails-open", Level: pack.Medium, Dimension: Resilience,
		Message: "If the gate goes missing or crashes, every tool call passes without a word.",
		Fix:     "End its command with `|| exit 2`.",
	}
	if option.Key != "" {
		f.Fix = fmt.Sprintf("Add %q: %s to the handler.", option.Key, option.Value)
	}
	if h.trace.failsClosed {
		f.Level, f.Message = pack.Low, "If the gate times out, the tool call passes."
	}
	return f
}
