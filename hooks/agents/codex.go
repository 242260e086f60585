package agents

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"viberevert/rules/policy"
)

func codex() *Agent {
	const quiet = "update_plan|view_image|request_user_input|spawn_agent|wait_agent|send_message|close_agent"
	return &Agent{
		Key: "codex", Name: "Codex",
		Markers:   []string{".codex"},
		Programs:  []string{"codex"},
		HooksFile: ".codex/hooks.json", MCPFiles: []string{".codex/config.toml"}, MCPKey: "mcp_servers",
		Trust: "Trust the project in Codex, then approve each hook in /hooks: " +
			"a new or edited hook stays idle until you do.",

		UserHooksFile: "hooks.json", UserMCPFiles: []string{"config.toml"},
		UserTrust: "Start Codex, and approve each hook in /hooks: a new or edited hook stays idle until you do.",

		UserFolder: ".codex", UserFolderEnv: "CODEX_HOME",
		Settings: []Location{
			{User, "hooks.json"}, {User, "config.toml"},
			{Project, ".codex/hooks.json"}, {Project, ".codex/config.toml"},
			{System, "/etc/codex/requirements.toml"},
		},
		HooksAtStart: true, ReadsUpward: true, UsesMainTree: true,
		ExtensionRoot: []string{"PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"},
		HookFolders:   []string{".codex/hooks"},
		Instructions:  []string{"AGENTS.md"},

		Grouped: true, Typed: true, CommandKey: "command", TimeoutKey: "timeout", TimeoutUnit: time.Second,
		MaxAtExit: 3 * time.Second, CommandsOnly: true,

		Events: strings.Fields(`PreToolUse PermissionRequest PostToolUse UserPromptSubmit SessionStart SessionEnd
			Stop Interrupt SubagentStart SubagentStop PreCompact PostCompact`),
		BeforeTool: []string{"PreToolUse"}, AfterTool: []string{"PostToolUse"},
		// Codex ties the user's approval of a hook to its position and its text. So only append to an event's
		// hooks: any other change makes the user approve them again.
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

		// Codex takes Claude Code's answers, except for a question, on which it lets the call run. So CanAsk
		// stays false.
		readPayload: readCodexPayload, readCall: readCodexCall, answer: answerClaude,
		silentCallsRun: codexReportsCommandEnds,
		distrust:       codexDistrust, unapproved: codexUnapproved, extensions: codexPlugins,
	}
}

func isCodex(fields object) bool {
	transcript, hasTranscript := fields["transcript_path"]
	if hasTranscript && transcript == nil {
		return true
	}
	path := fields.text("transcript_path")
	isCodexPath := strings.Contains(path, "/rollout-") || strings.Contains(path, "/.codex/")
	return isCodexPath || fields.has("turn_id") || fields.text("tool_name") == "apply_patch"
}

// readCodexPayload gives events an id, by which the recorder drops repeats: Codex runs both the user's and
// the project's copy of a hook.
func readCodexPayload(p *Payload) {
	firstStop := p.Event == Stop && !p.Continued && p.fields.has("last_assistant_message")
	onceInTurn := firstStop || p.Event == TurnStart
	if onceInTurn && p.fields.has("turn_id") {
		p.setEventID()
	}
	p.EventID = cmp.Or(p.fields.text("parent_tool_use_id"), p.EventID)
	p.Automatic = startsWithElement(p.Prompt, "subagent_notification")
}

// readCodexCall turns a command that is only a patch into an edit. Codex hands such a command to its edit
// tool under a new id, and never reports the end of the command itself.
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
	// Searching the text for the keys keeps a TOML parser out of the gate.
	approvals := readFile(codexConfig(a))
	return slices.ContainsFunc(a.hooksFiles(root), func(file string) bool {
		position := a.gatePosition(file, "PostToolUse", "Bash")
		waits := strings.Contains(approvals, file+":") && !strings.Contains(approvals, file+":post_tool_use:"+position)
		return position != "" && !waits
	})
}

func codexConfig(a *Agent) string { return filepath.Join(a.UserDir(), "config.toml") }

// codexDistrust looks up the folder, the top of its worktree and the main worktree, in that order. The first
// with an entry decides. Trust in a folder further up does not count.
func codexDistrust(a *Agent, s Survey) *Distrust {
	projects := s.read(codexConfig(a)).child("projects")
	levels := map[string]string{}
	for folder := range projects {
		levels[policy.Resolve(folder)] = projects.child(folder).text("trust_level")
	}
	if cmp.Or(levels[s.Dir], levels[s.Root], levels[s.MainRoot]) == "trusted" {
		return nil
	}
	return &Distrust{File: codexConfig(a), Fix: "Start Codex here, trust the project, and approve each hook in /hooks."}
}

func codexUnapproved(a *Agent, s Survey, h Handler) string {
	approvals := s.read(codexConfig(a)).child("hooks").child("state")
	approved := ""
	for key := range approvals {
		source, isSame := strings.CutSuffix(key, ":"+snakeCase(h.Event)+":"+h.Position)
		sameSource := source == h.Source || policy.Resolve(source) == policy.Resolve(h.Source)
		if isSame && sameSource {
			approved = approvals.child(key).text("trusted_hash")
		}
	}
	switch hash := codexHash(a, h); {
	case approved == "":
		return "you have not approved them"
	case hash != "" && hash != approved:
		return "they have changed or moved since you approved them"
	}
	return ""
}

// codexHash is what Codex stores as the approval of a hook. It is "" for one with options that we do not know.
func codexHash(a *Agent, h Handler) string {
	handler := decode(h.JSON)
	for key := range handler {
		if !slices.Contains([]string{"type", "command", "timeout", "async", "statusMessage"}, key) {
			return ""
		}
	}
	if handler == nil {
		return ""
	}
	// Codex hashes the handler with its defaults filled in, and the time-out clamped.
	seconds, maxSeconds := int64(600), int64(math.MaxInt64)
	if h.Event == "SessionEnd" || h.Event == "Interrupt" {
		seconds, maxSeconds = 1, int64(a.MaxAtExit.Seconds())
	}
	if given := handler.number("timeout"); given != nil {
		seconds = min(max(*given, 1), maxSeconds)
	}
	handler["timeout"] = seconds
	handler["async"] = handler.isTrue("async")
	identity := object{"event_name": snakeCase(h.Event), "hooks": []object{handler}}
	takesMatcher := !slices.Contains([]string{"UserPromptSubmit", "Stop", "Interrupt"}, h.Event)
	if h.HasMatcher && takesMatcher {
		identity["matcher"] = h.Matcher
	}
	var canonical strings.Builder
	encoder := json.NewEncoder(&canonical)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(identity) // it came from JSON
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.TrimSpace(canonical.String()))))
}

func snakeCase(name string) string {
	var snake strings.Builder
	for i, letter := range name {
		if i > 0 && unicode.IsUpper(letter) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(letter))
	}
	return snake.String()
}

func codexPlugins(a *Agent, s Survey) (plugins []Extension) {
	if s.setting("features", "plugins") == false {
		return nil
	}
	listed := s.read(codexConfig(a)).child("plugins")
	for _, id := range slices.Sorted(maps.Keys(listed)) {
		name, market, _ := strings.Cut(id, "@")
		versions := GlobIn(filepath.Join(a.UserDir(), "plugins", "cache", market, name), "*")
		if len(versions) > 0 && listed.child(id)["enabled"] != false {
			root := versions[len(versions)-1]
			plugins = append(plugins, s.extensionAt(id, root, ".codex-plugin/plugin.json", "hooks/hooks.json"))
		}
	}
	return plugins
}
