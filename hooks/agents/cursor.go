package agents

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"viberevert/hooks/notice"
)

const cursorBeforeShell = "beforeShellExecution"

func cursor() *Agent {
	return &Agent{
		Key: "cursor", Name: "Cursor",
		Markers:   []string{".cursor"},
		Programs:  []string{"cursor", "cursor-agent"},
		HooksFile: ".cursor/hooks.json",
		MCPFiles:  []string{".cursor/mcp.json"}, MCPKey: "mcpServers", MCPEntry: stdioServer,
		Trust: "Open the top of the project in Cursor, trust it, and enable the viberevert server " +
			"in the MCP settings. A subfolder gets only the hooks of `install --user`.",

		UserHooksFile: "hooks.json", UserMCPFiles: []string{"mcp.json"},
		UserTrust: "Start Cursor again, and enable the viberevert server in its MCP settings.",

		UserFolder: ".cursor", UserHooksAtHome: true,
		Settings: []Location{
			{User, "hooks.json"}, {User, "cli-config.json"},
			{Project, ".cursor/hooks.json"}, {Project, ".cursor/cli.json"},
			{System, "/etc/cursor/hooks.json"},
		},
		StartOnly:      []string{".cursor/hooks.json", ".cursor/cli.json"},
		ExtensionRoot:  []string{"CURSOR_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"},
		HookFolders:    []string{".cursor/hooks"},
		ProjectDirEnv:  []string{"CURSOR_PROJECT_DIR", "CLAUDE_PROJECT_DIR"},
		Instructions:   []string{"AGENTS.md", "CLAUDE.md", ".cursorrules", ".cursor/rules"},
		AllowsComments: true, RunsClaudeHooks: true,

		Versioned: true, CommandKey: "command", TimeoutKey: "timeout", TimeoutUnit: time.Second,
		FailClosed: Setting{"failClosed", "true"}, GetsHereDoc: true, HidesStderr: true,

		Events: strings.Fields(`preToolUse postToolUse postToolUseFailure beforeShellExecution afterShellExecution
			beforeMCPExecution afterMCPExecution beforeReadFile afterFileEdit beforeTabFileRead afterTabFileEdit
			beforeSubmitPrompt afterAgentResponse afterAgentThought subagentStart subagentStop
			sessionStart sessionEnd stop preCompact workspaceOpen`),
		BeforeTool: []string{"preToolUse"}, BeforeShell: []string{cursorBeforeShell},
		AfterTool: []string{"postToolUse", "afterFileEdit"},
		Wiring: []Wire{
			{"preToolUse", "", PreTool},
			{cursorBeforeShell, "", PreBash}, // the only event at which Cursor can ask the user
			{"postToolUse", "", PostTool},
			{"postToolUseFailure", "", ToolFailed},
			{"sessionStart", "", SessionStart},
			{"beforeSubmitPrompt", "", TurnStart},
			{"subagentStop", "", SubagentStop},
			{"stop", "", Stop},
			{"sessionEnd", "", SessionEnd},
		},
		ShellTools: []string{"Shell"}, rareShells: []string{"run_terminal_cmd"},
		EditTools: []string{"Write", "Delete"}, rareEditors: []string{"StrReplace", "EditNotebook", "ApplyPatch"},
		quietTools: strings.Fields(`List Fetch ListMcpResources ReadLints SemanticSearch AskQuestion Await
			SwitchMode CreatePlan`),
		ownToolPrefix: "mcp__" + ServerName + "__",

		AllowList: "permissions.allow", AllowsByPrefix: true,

		readPayload: readCursorPayload, readCall: readCursorCall, answer: answerCursor, shareOf: cursorShare,
		extensions: cursorPlugins,
	}
}

func isCursor(fields object) bool {
	event := fields.text("hook_event_name")
	return fields.has("cursor_version", "conversation_id", "workspace_roots") ||
		strings.HasPrefix(event, "before") || strings.HasPrefix(event, "after")
}

func readCursorPayload(p *Payload) {
	p.Session = cmp.Or(p.fields.text("conversation_id"), p.Session)
	p.Subagent = p.fields.text("subagent_id")
	if parent := p.fields.text("parent_conversation_id"); parent != "" && parent != p.Session {
		p.Session, p.Subagent = parent, cmp.Or(p.Subagent, p.Session)
	}
	if roots := p.fields.list("workspace_roots"); len(roots) > 0 {
		p.Workspace, _ = roots[0].(string)
	}
	// Our file for Cursor has only pre-tool at preToolUse, and no event with a capital letter. So anything
	// else came through Claude Code's settings.
	narrowGate := p.EventName == "preToolUse" && p.Event != PreTool
	p.Imported = narrowGate || strings.IndexFunc(p.EventName, unicode.IsUpper) == 0
	p.CanAsk = p.EventName == cursorBeforeShell || p.EventName == "beforeMCPExecution"
	if loops := p.fields.number("loop_count"); loops != nil && *loops > 0 {
		p.Continued = true
	}
	if status := p.fields.text("status"); p.Event == Stop {
		p.Interrupted = status == "aborted" || status == "error"
	}
	onceInTurn := p.Event == TurnStart || p.Event == Stop
	if onceInTurn && p.fields.has("generation_id") {
		p.setEventID()
	}
}

func readCursorCall(p Payload, call *Call) {
	call.RanMillis = p.fields.number("duration")
	call.Background = call.Kind == Shell && call.input.isTrue("is_background")
	if p.fields.text("failure_type") == "permission_denied" {
		call.Outcome = notice.NotRun
	}
	switch {
	case p.EventName == "beforeReadFile": // its path and content look like a write
		*call = Call{Kind: Quiet, input: object{"file_path": p.fields.text("file_path")}}
	case call.Tool == "MCP:start_session": // it names no server
		call.Kind, call.StartsSession = Quiet, true
	case call.Kind == Shell:
		call.Dir = cmp.Or(call.Dir, call.input.text("cwd"))
	}
}

// cursorShare divides the work for a shell call between two events. preToolUse has the call's id, so it
// records. beforeShellExecution can ask the user, so it asks. A hook in Claude Code's settings yields to
// Cursor's own.
func cursorShare(p Payload, root string) Share {
	own := p.Agent
	tool := p.fields.text("tool_name")
	if p.EventName == cursorBeforeShell {
		return Share{RecordedElsewhere: own.callsGate(root, "preToolUse", "Shell")}
	}
	var share Share
	if p.Imported {
		share.RecordedElsewhere = own.hasOwnHookFor(root, p.Event, tool)
	}
	if p.Event.Guards() && tool == "Shell" {
		command := p.fields.child("tool_input").text("command") // at that event, a matcher selects commands
		share.AskedElsewhere = own.callsGate(root, cursorBeforeShell, command)
	}
	return share
}

func answerCursor(p Payload, act Act, text string) Answer {
	permission := func(verdict string) Answer {
		return jsonAnswer(object{"permission": verdict, "user_message": text, "agent_message": text})
	}
	noOpinion := jsonAnswer(object{}) // with failClosed, Cursor takes silence for a failure
	switch act {
	case Deny:
		return permission("deny").asRefusal(text)
	case Ask:
		return permission("ask")
	case Inform, Object: // after a call, Cursor drops an answer with status 2
		if p.Event == TurnStart {
			return jsonAnswer(object{"user_message": text})
		}
		return jsonAnswer(object{"additional_context": text})
	case Resume:
		return jsonAnswer(object{"followup_message": text})
	case Notify:
		return noOpinion.withStderr(text)
	}
	return noOpinion
}

// cursorPlugins lists the local plugins. Whether a marketplace's plugin is on is kept in the user's account,
// where we cannot see it.
func cursorPlugins(a *Agent, s Survey) (plugins []Extension) {
	for _, root := range GlobIn(filepath.Join(a.UserDir(), "plugins", "local"), "*") {
		plugin := s.extensionAt(filepath.Base(root), root, ".cursor-plugin/plugin.json", "hooks/hooks.json")
		plugins = append(plugins, plugin)
	}
	return plugins
}
