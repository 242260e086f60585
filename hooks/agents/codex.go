package agents

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"
)

func codex() *Agent {
	const quiet = "update_plan|view_image|request_user_input|spawn_agent|wait_agent|send_message|close_agent"
	return &Agent{
		Key: "codex", Name: "Codex",
		Markers:   []string{".codex"},
		HooksFile: ".codex/hooks.json", MCPFiles: []string{".codex/config.toml"},
		Trust: "Trust the project in Codex, then approve each hook in /hooks: " +
			"a new or edited hook stays idle until you do.",

		UserFolder: ".codex", UserFolderEnv: "CODEX_HOME",
		Settings: []Location{
			{User, "hooks.json"}, {User, "config.toml"},
			{Project, ".codex/hooks.json"}, {Project, ".codex/config.toml"},
			{System, "/etc/codex/requirements.toml"},
		},
		HooksAtStart: true,
		HookFolders:  []string{".codex/hooks"},
		Instructions: []string{"AGENTS.md"},

		Grouped: true, Typed: true, CommandKey: "command", TimeoutKey: "timeout", TimeoutUnit: time.Second,
		MaxAtExit: 3 * time.Second, CommandsOnly: true,

		Events: strings.Fields(`PreToolUse PermissionRequest PostToolUse UserPromptSubmit SessionStart SessionEnd
			Stop Interrupt SubagentStart SubagentStop PreCompact PostCompact`),
		BeforeTool: []string{"PreToolUse"}, AfterTool: []string{"PostToolUse"},
		// The user's approval of a hook holds its position and its text. Add to an event's hooks, and change none.
		Wiring: []Wire{
			{"PreToolUse", "Bash", PreBash},
			{"PreToolUse", "apply_patch", PreEdit},
			{"PreToolUse", "mcp__.*", PreTool},
			{"PreToolUse", quiet, PreRead},
			{"PermissionRequest", "", Approval},
			{"PostToolUse", "apply_patch", PostEdit},
			{"PostToolUse", "^(Bash|mcp__.*)$", PostTool},
			{"SessionStart", "", SessionStart},
			{"UserPromptSubmit", "", TurnStart},
			{"Interrupt", "", Interrupt},
			{"SubagentStop", "", SubagentStop},
			{"Stop", "", Stop},
			{"SessionEnd", "", SessionEnd},
		},
		Matching:   NamesOrRegexp,
		ShellTools: []string{"Bash"}, rareShells: []string{"exec_command", "shell_command", "local_shell"},
		EditTools: []string{"apply_patch"}, ToolAliases: map[string][]string{"apply_patch": {"Edit", "Write"}},
		quietTools: strings.Split(quiet, "|"), ownToolPrefix: "mcp__" + ServerName + "__",

		OffSwitches:    []Setting{{"features.hooks", "false"}, {"features.codex_hooks", "false"}},
		PolicySwitches: []Setting{{"allow_managed_hooks_only", "true"}},
		ApprovalKey:    "hooks.state",
		Unguarded:      []Setting{{"sandbox_mode", `"danger-full-access"`}},

		Placeholders: []string{".agents", ".aws", ".codex"},

		// It takes Claude Code's answers, but for a question, which lets the call run.
		readPayload: readCodexPayload, readCall: readCodexCall, answer: answerClaude,
		silentCallsRun: codexReportsCommandEnds,
	}
}

func isCodex(fields object) bool {
	transcript, hasTranscript := fields["transcript_path"]
	if hasTranscript && transcript == nil {
		return true
	}
	path := fields.text("transcript_path")
	return fields.has("turn_id") || fields.text("tool_name") == "apply_patch" ||
		strings.Contains(path, "/rollout-") || strings.Contains(path, "/.codex/")
}

// readCodexPayload tells doubles apart: Codex runs both the user's and the project's copy of a hook.
func readCodexPayload(p *Payload) {
	firstStop := p.Event == Stop && !p.Continued && p.fields.has("last_assistant_message")
	onceInTurn := firstStop || p.Event == TurnStart
	if onceInTurn && p.fields.has("turn_id") {
		p.identify()
	}
	p.EventID = cmp.Or(p.fields.text("parent_tool_use_id"), p.EventID)
	p.Automatic = startsWithElement(p.Prompt, "subagent_notification")
}

// readCodexCall makes one call of a command that is only a patch. Codex hands that to
// its edit tool, under a new id, and never reports the end of the command.
func readCodexCall(p Payload, call *Call) {
	call.ID = cmp.Or(p.fields.text("parent_tool_use_id"), call.ID)
	if call.Kind == Shell && len(call.Edits) > 0 && isOnlyPatch(call.Command) {
		call.Kind, call.Command, call.OnlyEdits = Editor, "", true
	}
	if call.Tool == "write_stdin" && call.input.text("chars") == "" { // it only fetches output
		call.Kind = Quiet
	}
}

// codexReportsCommandEnds checks that the hook after a command is there, and is not
// left waiting for its approval, as it is after an upgrade.
func codexReportsCommandEnds(a *Agent, root string) bool {
	position := a.gatePosition(root, "PostToolUse", "Bash")
	if position == "" {
		return false
	}
	// A search for the keys spares the gate a parser of TOML.
	approvals, file := readFile(filepath.Join(a.UserDir(), "config.toml")), filepath.Join(root, a.HooksFile)
	return !strings.Contains(approvals, file+":") || strings.Contains(approvals, file+":post_tool_use:"+position)
}
