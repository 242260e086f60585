package agents

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"viberevert/hooks/notice"
)

func copilot() *Agent {
	return &Agent{
		Key: "copilot", Name: "Copilot CLI",
		Markers:   []string{".github/hooks", ".github/copilot", ".github/copilot-instructions.md", ".github/mcp.json"},
		Programs:  []string{"copilot"},
		HooksFile: ".github/hooks/viberevert.json",
		MCPFiles:  []string{".github/mcp.json"}, MCPKey: "mcpServers",
		MCPEntry: `{"type":"stdio","command":"viberevert","args":["mcp","serve"],"tools":["*"]}`,
		Trust: "Trust this folder in Copilot CLI. Its cloud agent reads the same hooks, " +
			"and is blocked until its set-up steps install viberevert.",

		UserHooksFile: "hooks/viberevert.json", TrustFile: "config.json", UserMCPFiles: []string{"mcp-config.json"},
		UserTrust: "Start Copilot CLI again.",

		UserFolder: ".copilot", UserFolderEnv: "COPILOT_HOME",
		Settings: []Location{
			{User, "hooks/*.json"}, {User, "settings.json"}, {Project, ".github/hooks/*.json"},
			{Project, ".github/copilot/settings.json"}, {Project, ".github/copilot/settings.local.json"},
		},
		HooksAtTop: true, ExtensionRoot: []string{"PLUGIN_ROOT", "COPILOT_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"},
		Instructions:   []string{".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md"},
		AllowsComments: true, RunsClaudeHooks: true, OwnHooksFirst: true,

		Versioned: true, Typed: true, CommandKey: "bash", TimeoutKey: "timeoutSec", TimeoutUnit: time.Second,
		FailureBlocks: true, AnyStatusBlocks: true, HidesStderr: true,

		Events: strings.Fields(`preToolUse postToolUse postToolUseFailure permissionRequest userPromptSubmitted
			userPromptTransformed sessionStart sessionEnd agentStop subagentStart subagentStop preCompact
			errorOccurred notification
			PreToolUse PostToolUse PostToolUseFailure PermissionRequest UserPromptSubmit
			SessionStart SessionEnd Stop SubagentStart SubagentStop PreCompact ErrorOccurred Notification`),
		BeforeTool: []string{"preToolUse", "PreToolUse"}, AfterTool: []string{"postToolUse", "PostToolUse"},
		Wiring: []Wire{
			{"preToolUse", "", PreTool},
			{"notification", "permission_prompt", Approval},
			{"postToolUse", "", PostTool},
			{"postToolUseFailure", "", ToolFailed},
			{"sessionStart", "", SessionStart},
			{"userPromptSubmitted", "", TurnStart},
			{"errorOccurred", "", Interrupt},
			{"agentStop", "", Stop}, // also a subagent's
			{"sessionEnd", "", SessionEnd},
		},
		Matching:   RegexpWhole,
		ShellTools: []string{"bash"}, rareShells: []string{"run_in_terminal"},
		EditTools: []string{"create", "edit", "apply_patch"},
		ToolAliases: map[string][]string{
			"bash": {"Bash"}, "create": {"Write"}, "edit": {"Edit"}, "apply_patch": {"Edit"},
		},
		quietTools: strings.Fields(`view glob grep rg web_fetch web_search skill sql session_store_sql ask_user
			report_intent update_todo task_complete exit_plan_mode fetch_copilot_cli_documentation
			task read_agent write_agent list_agents read_bash list_bash stop_bash read_powershell list_powershell`),
		ownToolPrefix: ServerName + "-",

		OffSwitches: []Setting{{"disableAllHooks", "true"}},

		NestsSessions: true,

		readPayload: readCopilotPayload, readCall: readCopilotCall, answer: answerCopilot, shareOf: copilotShare,
		distrust: copilotDistrust, extensions: copilotPlugins,
	}
}

func isCopilot(fields object) bool {
	if fields.has("toolName", "toolArgs", "sessionId") {
		return true
	}
	return fields.has("timestamp") && !fields.has("turn_id")
}

// readCopilotPayload reads both forms of payload: Copilot's own, and the one that it sends to the hooks in
// Claude Code's settings.
func readCopilotPayload(p *Payload) {
	p.setEventIDIfTimed()
	p.CanAsk = true
	p.Imported = p.EventName != "" && !p.fields.has("sessionId")
	p.Session = cmp.Or(p.fields.text("sessionId"), p.Session)
	p.Continued = p.Continued || p.fields.isTrue("stopHookActive")
	if parent := p.fields.text("parentAgentId", "parent_agent_id"); parent != "" {
		p.Session, p.Subagent = parent, p.Session
	}
	if p.Automatic = startsWithElement(p.Prompt, "system_notification"); p.Automatic {
		p.EndedCalls = endedCopilotShells(p.Prompt)
	}
	if shell := shellSeenToEnd(*p); shell != "" {
		p.EndedCalls = []string{shell}
	}
	switch p.Event {
	case Approval: // we use the notification, since PermissionRequest also comes for calls that need no consent
		p.Irrelevant = p.fields.text("notification_type") != "permission_prompt"
	case Interrupt:
		p.Irrelevant = p.fields.isTrue("recoverable")
	case SubagentStop: // it follows the subagent's own stop
		p.Irrelevant = true
	}
}

func readCopilotCall(p Payload, call *Call) {
	result := p.fields.child("toolResult", "tool_result")
	switch result.text("resultType", "result_type") {
	case "failure", "timeout":
		call.Outcome = notice.Failed
	case "denied", "rejected":
		call.Outcome = notice.NotRun
	}
	if call.Kind == Shell {
		last := copilotStatusLine(p)
		outlastedWait := strings.HasPrefix(last, "<command ") && strings.Contains(last, "still running")
		startedInBackground := slices.Contains([]string{"async", "background"}, call.input.text("mode"))
		call.Background = outlastedWait || startedInBackground || call.input.isTrue("detach")
		if call.Background && strings.HasPrefix(last, "<command ") {
			call.Task, _ = cutCopilotShell(last)
		}
	}
}

// copilotStatusLine is the last line of a shell tool's result, which is Copilot's own.
func copilotStatusLine(p Payload) string {
	result := p.fields.child("toolResult", "tool_result")
	text := strings.TrimSpace(result.text("textResultForLlm", "text_result_for_llm"))
	return text[strings.LastIndexByte(text, '\n')+1:]
}

// shellSeenToEnd names a background shell that the model has waited for or stopped. Copilot sends no
// notification of such an end.
func shellSeenToEnd(p Payload) string {
	shell, status := p.fields.child("toolArgs").text("shellId"), copilotStatusLine(p)
	if strings.HasPrefix(status, "<shellId: "+shell+" completed") || status == "<command with id: "+shell+" stopped>" {
		return shell
	}
	return ""
}

// cutCopilotShell returns the first shell that a text names, and what follows its name.
func cutCopilotShell(text string) (shell, rest string) {
	_, text, _ = strings.Cut(text, "shellId: ")
	end := max(strings.IndexAny(text, " )>"), 0)
	return text[:end], text[end:]
}

func endedCopilotShells(notification string) (shells []string) {
	for shell, rest := cutCopilotShell(notification); shell != ""; shell, rest = cutCopilotShell(rest) {
		if strings.HasPrefix(rest, ") has completed") || strings.HasPrefix(rest, ") has exited") {
			shells = append(shells, shell)
		}
	}
	return shells
}

// copilotShare leaves an event that came through Claude Code's settings to Copilot's own hooks, which have run first.
func copilotShare(p Payload, root string) Share {
	if !p.Imported {
		return Share{}
	}
	tool := p.fields.text("tool_name")
	for own, aliases := range p.Agent.ToolAliases {
		if slices.Contains(aliases, tool) {
			tool = own
		}
	}
	doubled := p.Agent.hasOwnHookFor(root, p.Event, tool)
	return Share{RecordedElsewhere: doubled, AskedElsewhere: doubled}
}

func answerCopilot(_ Payload, act Act, text string) Answer {
	switch act {
	case Deny:
		return jsonAnswer(object{"permissionDecision": "deny", "permissionDecisionReason": text}).asRefusal(text)
	case Ask:
		return jsonAnswer(question{Decision: "ask", ForUser: text, ForModel: text})
	case Inform, Object: // with status 2, Copilot would drop the context
		return jsonAnswer(object{"additionalContext": text})
	case Resume:
		return jsonAnswer(object{"decision": "block", "reason": text})
	case Notify:
		return Answer{}.withStderr(text)
	}
	return Answer{}
}

func copilotDistrust(a *Agent, s Survey) *Distrust {
	file := filepath.Join(a.UserDir(), a.TrustFile)
	config := s.read(file)
	covers := func(entry any) bool {
		folder, _ := entry.(string)
		return isBelow(folder, s.Dir) || isBelow(folder, s.MainRoot)
	}
	optedIn := os.Getenv("GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS") == "true"
	trusted := append(config.list("trustedFolders"), config.list("trusted_folders")...)
	if optedIn || slices.ContainsFunc(trusted, covers) {
		return nil
	}
	return &Distrust{File: file, Fix: "Start Copilot CLI here, and have it remember that you trust the folder."}
}

func copilotPlugins(a *Agent, s Survey) (plugins []Extension) {
	for _, root := range GlobIn(filepath.Join(a.UserDir(), "installed-plugins"), "*/*") {
		name := filepath.Base(root) + "@" + filepath.Base(filepath.Dir(root))
		if s.setting("enabledPlugins", name) != false {
			plugins = append(plugins, s.extensionAt(name, root, "plugin.json", "hooks.json", "hooks/hooks.json"))
		}
	}
	return plugins
}
