package agents

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

func claude() *Agent {
	const (
		shells = "Bash|Monitor|PowerShell"
		edits  = "Write|Edit|MultiEdit|NotebookEdit"
		others = "mcp__.*|EnterWorktree|ExitWorktree"
		steps  = "^(" + shells + "|" + edits + "|" + others + ")$"
		quiet  = "Read|Glob|Grep|LS|LSP|NotebookRead|WebFetch|WebSearch|ToolSearch|Skill|AskUserQuestion|" +
			"EnterPlanMode|ExitPlanMode|TodoRead|TodoWrite|TaskCreate|TaskUpdate|TaskList|TaskGet|" +
			"Agent|Task|SendMessage|TaskOutput|BashOutput|ListMcpResourcesTool|ReadMcpResourceTool"
	)
	return &Agent{
		Key: "claude", Name: "Claude Code",
		Markers:   []string{".claude", ".mcp.json"},
		Programs:  []string{"claude"},
		HooksFile: ".claude/settings.json", SubfolderHooksFile: ".claude/settings.local.json",
		MCPFiles: []string{".mcp.json"}, MCPKey: "mcpServers", MCPEntry: stdioServer,
		Trust: "Start Claude Code here, trust the folder and approve the viberevert MCP server; " +
			"/hooks lists the gates.",

		UserHooksFile: "settings.json", userMCPPath: claudeStatePath,
		UserTrust: "Start Claude Code again; /hooks lists the gates.",

		UserFolder: ".claude", UserFolderEnv: "CLAUDE_CONFIG_DIR",
		Settings: []Location{
			{User, "settings.json"}, {Project, ".claude/settings.json"}, {Project, ".claude/settings.local.json"},
			{System, "/etc/claude-code/managed-settings.json"},
			{System, "/Library/Application Support/ClaudeCode/managed-settings.json"},
		},
		StartOnly:     []string{".claude/settings.json"},
		ExtensionRoot: []string{"CLAUDE_PLUGIN_ROOT"},
		HookFolders:   []string{".claude/hooks"},
		ProjectDirEnv: []string{"CLAUDE_PROJECT_DIR"},
		Instructions:  []string{"CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"},

		Grouped: true, Typed: true, CommandKey: "command", TimeoutKey: "timeout", TimeoutUnit: time.Second,
		FailClosed:  Setting{"onFailure", `"block"`},
		GetsHereDoc: true, // from Cursor, which runs these hooks too

		Events: strings.Fields(`PreToolUse PostToolUse PostToolUseFailure PostToolBatch PreSkillShellCommand
			PermissionRequest PermissionDenied UserPromptSubmit UserPromptExpansion Setup SessionStart SessionEnd
			Stop StopFailure Interrupt SubagentStart SubagentStop TeammateIdle TaskCreated TaskCompleted
			PreCompact PostCompact PreModelSwitch PostModelSwitch Elicitation ElicitationResult Notification
			MessageDisplay ConfigChange InstructionsLoaded WorktreeCreate WorktreeRemove CwdChanged FileChanged
			DirectoryAdded`),
		BeforeTool: []string{"PreToolUse"}, AfterTool: []string{"PostToolUse"},
		Wiring: []Wire{
			{"PreToolUse", shells, PreBash},
			{"PreToolUse", edits, PreEdit},
			{"PreToolUse", others, PreTool},
			{"PreToolUse", quiet, PreRead},
			{"PreSkillShellCommand", "", PreBash},
			{"PermissionRequest", steps, Approval},
			{"PermissionDenied", steps, ToolRefused},
			{"PostToolUse", steps, PostTool},
			{"PostToolUseFailure", steps, ToolFailed},
			{"PostToolBatch", "", BatchEnd},
			{"SessionStart", "", SessionStart},
			{"UserPromptSubmit", "", TurnStart},
			{"Interrupt", "", Interrupt},
			{"StopFailure", "", Interrupt},
			{"SubagentStop", "", SubagentStop},
			{"Stop", "", Stop},
			{"SessionEnd", "", SessionEnd},
		},
		Matching:   NamesOrRegexp,
		ShellTools: []string{"Bash", "Monitor"}, rareShells: []string{"PowerShell"},
		EditTools: []string{"Write", "Edit", "NotebookEdit"}, rareEditors: []string{"MultiEdit"},
		quietTools: strings.Split(quiet, "|"), ownToolPrefix: "mcp__" + ServerName + "__",

		OffSwitches:    []Setting{{"disableAllHooks", "true"}},
		PolicySwitches: []Setting{{"allowManagedHooksOnly", "true"}, {"strictPluginOnlyCustomization", "true"}},
		OffEnv:         []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"},
		AllowList:      "permissions.allow",
		Unguarded:      []Setting{{"permissions.defaultMode", `"bypassPermissions"`}},

		Placeholders: strings.Fields(`.bashrc .bash_profile .profile .zshrc .zprofile .gitconfig .gitmodules
			.ripgreprc .mcp.json .idea .vscode .claude .claude/agents .claude/commands .claude/hooks .claude/skills
			.claude/workflows .claude/routines .claude/output-styles .claude/launch.json .claude/loop.md
			.claude/scheduled_tasks.json .claude/settings.json .claude/settings.local.json .claude/.cc-writes`),

		readPayload: readClaudePayload, readCall: readClaudeCall, answer: answerClaude,
		distrust: claudeDistrust, extensions: claudePlugins,
	}
}

// claudeStatePath is the file with the user's MCP servers and trusted folders.
func claudeStatePath() string {
	return filepath.Join(cmp.Or(folderIn("CLAUDE_CONFIG_DIR"), os.Getenv("HOME")), ".claude.json")
}

// claudeDistrust marks missing trust as harmless. At a terminal Claude Code asks for it before any work, and
// with -p it runs the hooks anyway.
func claudeDistrust(_ *Agent, s Survey) *Distrust {
	projects := s.read(claudeStatePath()).child("projects")
	for folder := range projects {
		covers := isBelow(folder, s.Dir) || isBelow(folder, s.MainRoot)
		if covers && projects.child(folder).isTrue("hasTrustDialogAccepted") {
			return nil
		}
	}
	return &Distrust{File: claudeStatePath(), Harmless: true}
}

func claudePlugins(a *Agent, s Survey) (plugins []Extension) {
	folder := cmp.Or(folderIn("CLAUDE_CODE_PLUGIN_CACHE_DIR"), filepath.Join(a.UserDir(), "plugins"))
	installed := s.read(filepath.Join(folder, "installed_plugins.json")).child("plugins")
	for _, name := range slices.Sorted(maps.Keys(installed)) {
		if s.setting("enabledPlugins", name) != true {
			continue
		}
		// The first version of the list had one install for each plugin.
		for _, install := range append(installed.children(name), installed.child(name)) {
			root, project := install.text("installPath"), install.text("projectPath")
			appliesHere := project == "" || isBelow(project, s.Dir)
			if root != "" && appliesHere {
				plugins = append(plugins, s.extensionAt(name, root, ".claude-plugin/plugin.json", "hooks/hooks.json"))
				break
			}
		}
	}
	return plugins
}

func readClaudePayload(p *Payload) {
	p.CanAsk = p.fields.text("permission_mode") != "dontAsk"
	p.Declined = p.Event == Interrupt && p.fields.text("reason") == "permission_denied"
	if p.Event == TurnStart && p.fields.has("prompt_id") {
		p.setEventID() // a notification repeats the id of the prompt before it
	}
	if p.Automatic = startsWithElement(p.Prompt, "task-notification"); p.Automatic {
		p.EndedCalls = endedClaudeTasks(p.Prompt)
	}
	for _, call := range p.fields.children("tool_calls") {
		p.EndedCalls = append(p.EndedCalls, call.text("tool_use_id"))
	}
	if p.fields.has("background_tasks") {
		p.RunningCommands = new(0)
	}
	for _, task := range p.fields.children("background_tasks") {
		if task.text("type") == "shell" || task.has("command") {
			*p.RunningCommands++
		}
	}
}

// endedClaudeTasks lists the background calls whose end a notification reports. A monitor's lines of output
// have no status, and are left out.
func endedClaudeTasks(prompt string) (calls []string) {
	for {
		notification, rest, found := cutElement(prompt, "task-notification")
		if !found {
			return calls
		}
		call, _, hasCall := cutElement(notification, "tool-use-id")
		status, _, hasStatus := cutElement(notification, "status")
		if hasCall && hasStatus && status != "running" {
			calls = append(calls, call)
		}
		prompt = rest
	}
}

func readClaudeCall(p Payload, call *Call) {
	call.NoReport = p.EventName == "PreSkillShellCommand"
	call.RanMillis = p.fields.number("duration_ms")
	if call.Kind == Shell {
		// The user's Ctrl-B and a time-out also move a command to the background.
		moved := p.fields.child("tool_response").text("backgroundTaskId") != ""
		call.Background = moved || call.Tool == "Monitor" || call.input.isTrue("run_in_background")
	}
}

func answerClaude(p Payload, act Act, text string) Answer {
	specific := func(fields any) Answer { return jsonAnswer(object{"hookSpecificOutput": fields}) }
	switch act {
	case Deny, Object:
		return Answer{}.asRefusal(text)
	case Ask:
		return specific(question{Event: claudeEventName(p), Decision: "ask", ForUser: text, ForModel: text})
	case Inform:
		return specific(object{"hookEventName": claudeEventName(p), "additionalContext": text})
	case Resume:
		return jsonAnswer(object{"decision": "block", "reason": text})
	case Notify:
		return jsonAnswer(object{"systemMessage": text})
	}
	return Answer{}
}

// claudeEventName returns the event's name for an answer. A payload that was typed by hand may name none.
func claudeEventName(p Payload) string {
	if p.EventName != "" {
		return p.EventName
	}
	for _, wire := range claude().Wiring {
		if wire.Gate == p.Event {
			return wire.Event
		}
	}
	return "PostToolUse"
}
