package agents

import (
	"cmp"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"viberevert/hooks/notice"
	"viberevert/rules/policy"
)

func gemini() *Agent {
	const quiet = "read_file|read_many_files|list_directory|glob|grep_search|search_file_content|web_fetch|" +
		"google_web_search|write_todos|ask_user|activate_skill|enter_plan_mode|exit_plan_mode|invoke_agent|" +
		"read_background_output|list_background_processes"
	return &Agent{
		Key: "gemini", Name: "Gemini CLI",
		Markers:   []string{".gemini"},
		Programs:  []string{"gemini"},
		HooksFile: ".gemini/settings.json",
		MCPFiles:  []string{".gemini/settings.json"}, MCPKey: "mcpServers",
		MCPEntry: `{"command":"viberevert","args":["mcp","serve"]}`,
		Trust: "Trust this folder in Gemini CLI, and start it at the top of the project: " +
			"in a subfolder it runs only the hooks of `install --user`.",

		UserHooksFile: "settings.json", TrustFile: "trustedFolders.json", UserMCPFiles: []string{"settings.json"},
		UserTrust: "Start Gemini CLI again. It runs hooks only in the folders that you trust.",

		UserFolder: ".gemini", UserParentEnv: "GEMINI_CLI_HOME",
		Settings: []Location{
			{User, "settings.json"}, {Project, ".gemini/settings.json"}, {System, "/etc/gemini-cli/settings.json"},
		},
		StartOnly:      []string{".gemini/settings.json"},
		HookFolders:    []string{".gemini/hooks"},
		ProjectDirEnv:  []string{"GEMINI_PROJECT_DIR", "GEMINI_CWD", "CLAUDE_PROJECT_DIR"},
		Instructions:   []string{"GEMINI.md", "AGENTS.md"},
		AllowsComments: true,

		Grouped: true, Typed: true, CommandKey: "command", TimeoutKey: "timeout", TimeoutUnit: time.Millisecond,
		Named: true, FailureBlocks: true, HidesStderr: true,

		Events: strings.Fields(`BeforeTool AfterTool BeforeAgent AfterAgent BeforeModel AfterModel BeforeToolSelection
			SessionStart SessionEnd PreCompress Notification`),
		BeforeTool: []string{"BeforeTool"}, AfterTool: []string{"AfterTool"},
		Wiring: []Wire{
			{"BeforeTool", "^run_shell_command$", PreBash},
			{"BeforeTool", "^(write_file|replace)$", PreEdit},
			{"BeforeTool", "^mcp_", PreTool},
			{"BeforeTool", "^(" + quiet + ")$", PreRead},
			{"Notification", "", Approval},
			{"AfterTool", "^(run_shell_command|write_file|replace|mcp_.*)$", PostTool},
			{"SessionStart", "", SessionStart},
			{"BeforeAgent", "", TurnStart},
			{"AfterAgent", "", Stop},
			{"SessionEnd", "", SessionEnd},
		},
		ShellTools: []string{"run_shell_command"}, EditTools: []string{"write_file", "replace"},
		quietTools: strings.Split(quiet, "|"), ownToolPrefix: "mcp_" + ServerName + "_",

		OffSwitches:  []Setting{{"hooksConfig.enabled", "false"}},
		DisabledList: "hooksConfig.disabled",
		AllowList:    "tools.allowed", AllowsByPrefix: true,

		WarnsAfterCall: true,

		readPayload: readGeminiPayload, readCall: readGeminiCall, answer: answerGemini,
		distrust: geminiDistrust, extensions: geminiExtensions,
	}
}

func isGemini(fields object) bool {
	event := fields.text("hook_event_name")
	switch {
	case strings.HasPrefix(event, "Before"), strings.HasPrefix(event, "After"):
		return true
	case strings.HasPrefix(event, "Session"), event == "Notification":
		return fields.has("timestamp") && fields.has("transcript_path")
	}
	return slices.Contains([]string{"run_shell_command", "write_file", "replace"}, fields.text("tool_name"))
}

func readGeminiPayload(p *Payload) {
	p.setEventIDIfTimed()
	// Without a user, Gemini waits for ever for the answer to a question.
	p.CanAsk = os.Getenv("CI") != "true" && os.Getenv("GITHUB_ACTIONS") != "true"
	for startsWithElement(p.Prompt, "hook_context") {
		_, rest, closed := cutElement(p.Prompt, "hook_context")
		if !closed {
			break
		}
		// Only a non-interactive run puts our briefing into the prompt.
		p.Prompt = strings.TrimSpace(rest)
		p.Unattended = true
	}
	p.Irrelevant = p.Event == Approval && p.fields.text("notification_type") != "ToolPermission"
	p.Interrupted = strings.HasPrefix(geminiOutput(*p), "Command was cancelled by user")
}

// geminiOutput is what the model reads of a call that is over.
func geminiOutput(p Payload) string {
	text := p.fields.child("tool_response").text("llmContent")
	return strings.TrimSpace(strings.TrimPrefix(text, "<untrusted_context>"))
}

func readGeminiCall(p Payload, call *Call) {
	if p.Event == Approval {
		readGeminiApproval(p.fields.child("details"), call)
		return
	}
	if p.Interrupted || p.fields.child("tool_response")["error"] != nil {
		call.Outcome = notice.Failed
	}
	switch {
	case call.Kind == Shell:
		moved := strings.HasPrefix(geminiOutput(p), "Command moved to background")
		call.Background = moved || call.input.isTrue("is_background")
	case call.OnlyEdits && len(call.Edits) == 1:
		correctGeminiPath(p.Dir, call)
	}
}

// readGeminiApproval reads the call from the question that the user is shown. Gemini sends no more of the
// call than that.
func readGeminiApproval(details object, call *Call) {
	switch details.text("type") {
	case "exec":
		call.Kind, call.Command = Shell, details.text("command")
	case "edit":
		call.Kind, call.OnlyEdits, call.Edits = Editor, true, []policy.Edit{{Path: details.text("filePath")}}
	case "mcp":
		if details.text("serverName") == ServerName {
			call.Kind = Quiet
		}
	case "info", "ask_user", "exit_plan_mode":
		call.Kind = Quiet
	}
}

// correctGeminiPath predicts how Gemini will correct an edit's path after the hook has run.
func correctGeminiPath(dir string, call *Call) {
	exists := func(path string) bool {
		_, err := os.Stat(policy.Absolute(cmp.Or(dir, "."), path))
		return err == nil
	}
	edit := &call.Edits[0]
	edit.Path = strings.ReplaceAll(edit.Path, "\x00", "")
	if mentioned, isMention := strings.CutPrefix(edit.Path, "@"); isMention && !exists(edit.Path) {
		first, _, _ := strings.Cut(mentioned, "/")
		if first == "" || !exists("@"+first) {
			edit.Path = cmp.Or(strings.TrimLeft(mentioned, `/\`), edit.Path)
		}
	}
	if decoded, err := url.PathUnescape(edit.Path); err == nil {
		edit.Path = decoded
	}
	edit.Path = filepath.Clean(edit.Path) // Gemini removes `..` before it follows links
	creates := edit.Whole || edit.Replacements[0].Old == ""
	if creates || filepath.IsAbs(edit.Path) || exists(edit.Path) {
		return
	}
	matches := filesEndingIn(dir, edit.Path)
	if len(matches) == 0 { // the edit fails, or finds its file in another folder of the workspace
		call.OnlyEdits = false
		return
	}
	// Gemini searches fewer folders than we do, so any of our matches may be the one that it edits.
	replacements := edit.Replacements
	call.Edits = nil
	for _, path := range matches {
		call.Edits = append(call.Edits, policy.Edit{Path: path, Replacements: replacements})
	}
}

// filesEndingIn finds the files whose path has this ending. Like Gemini, it skips what git ignores.
func filesEndingIn(dir, ending string) (matches []string) {
	list := exec.Command("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	list.Dir = dir
	paths, _ := list.Output() // it fails outside a repository
	ending = strings.ReplaceAll(ending, `\`, "/")
	for path := range strings.SplitSeq(string(paths), "\x00") {
		sameName := filepath.Base(path) == filepath.Base(ending)
		if sameName && strings.HasSuffix(filepath.Join(dir, path), ending) {
			matches = append(matches, path)
		}
	}
	return slices.Compact(matches)
}

// answerGemini always ends with status 0, since any other shows as a hook that has
// failed. The model reads the reason, and the user the system message.
func answerGemini(p Payload, act Act, text string) Answer {
	switch act {
	case Deny, Resume:
		return jsonAnswer(object{"decision": "deny", "reason": text, "systemMessage": text})
	case Ask:
		return jsonAnswer(object{"decision": "ask", "reason": text, "systemMessage": text})
	case Inform, Object: // a denial after an edit would hide the tool's result
		if p.Event.Guards() {
			return answerGemini(p, Notify, text)
		}
		return answerClaude(p, Inform, text)
	case Notify:
		return jsonAnswer(object{"systemMessage": text})
	}
	return Answer{}
}

// geminiDistrust lets the longest rule that covers the folder decide.
func geminiDistrust(a *Agent, s Survey) *Distrust {
	file := cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(a.UserDir(), a.TrustFile))
	rules := s.read(file)
	longest, trusted := "", false
	for rule := range rules {
		folder := rule
		if rules.text(rule) == "TRUST_PARENT" {
			folder = filepath.Dir(rule)
		}
		if isBelow(folder, s.Dir) && len(rule) > len(longest) {
			longest, trusted = rule, rules.text(rule) != "DO_NOT_TRUST"
		}
	}
	trusted = trusted || s.setting("security", "folderTrust", "enabled") == false
	if forced := os.Getenv("GEMINI_CLI_TRUST_WORKSPACE"); forced == "true" || forced == "false" {
		trusted = forced == "true"
	}
	if trusted {
		return nil
	}
	// Gemini asks about a new folder before any work. That is worth a finding only if the project is set up
	// for Gemini.
	undecided := longest == "" && os.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == ""
	return &Distrust{
		File: file, UserHooks: true, Harmless: undecided && !a.UsedIn(s.Root),
		Fix: "Start Gemini CLI here, and trust the folder with /permissions.",
	}
}

func geminiExtensions(a *Agent, s Survey) (extensions []Extension) {
	const manifest = "gemini-extension.json"
	folder := filepath.Join(a.UserDir(), "extensions")
	enablement := s.read(filepath.Join(folder, "extension-enablement.json"))
	for _, root := range GlobIn(folder, "*") {
		if origin := s.read(filepath.Join(root, ".gemini-extension-install.json")); origin.text("type") == "link" {
			root = origin.text("source")
		}
		name := s.read(filepath.Join(root, manifest)).text("name")
		if name != "" && geminiEnables(enablement.child(name).list("overrides"), s.Dir) {
			extensions = append(extensions, Extension{Name: name, Root: root, Files: []string{"hooks/hooks.json"}})
		}
	}
	return extensions
}

// geminiEnables applies rules such as "!/home/me/*", of which the last that matches decides.
func geminiEnables(rules []any, dir string) bool {
	enabled := true
	for _, entry := range rules {
		rule, _ := entry.(string)
		rule, disables := strings.CutPrefix(rule, "!")
		folder, withSubfolders := strings.CutSuffix(rule, "*")
		coversBelow := withSubfolders && isBelow(folder, dir)
		if coversBelow || filepath.Clean(folder) == dir {
			enabled = !disables
		}
	}
	return enabled
}
