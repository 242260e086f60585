package agents

import (
	_ "embed" // the plugin
	"strings"
)

// openCodePlugin starts the gate, since OpenCode runs no commands as hooks. It
// sends Claude Code's field names.
//
//go:embed opencode.js
var openCodePlugin string

func opencode() *Agent {
	return &Agent{
		Key: "opencode", Name: "OpenCode",
		Markers:   []string{".opencode", "opencode.json", "opencode.jsonc"},
		Programs:  []string{"opencode"},
		HooksFile: ".opencode/plugins/viberevert.js", Plugin: openCodePlugin,
		MCPFiles: []string{"opencode.jsonc", "opencode.json"}, MCPKey: "mcp",
		MCPEntry:  `{"type":"local","command":["viberevert","mcp","serve"]}`,
		MCPSchema: "https://opencode.ai/config.json",
		Trust:     "Start OpenCode again: it loads plugins only at its start.",

		UserHooksFile: "plugins/viberevert.js", UserMCPFiles: []string{"opencode.jsonc", "opencode.json"},
		UserTrust: "Start OpenCode again: it loads plugins only at its start.",

		UserFolder: ".config/opencode", UserFolderEnv: "OPENCODE_CONFIG_DIR", UserParentEnv: "XDG_CONFIG_HOME",
		Settings: []Location{
			{User, "opencode.json"}, {User, "opencode.jsonc"}, {Project, "opencode.json"}, {Project, "opencode.jsonc"},
			{Project, ".opencode/opencode.json"}, {Project, ".opencode/opencode.jsonc"},
		},
		HookFolders:    []string{".opencode/plugins", ".opencode/plugin"},
		Instructions:   []string{"AGENTS.md", "CLAUDE.md"},
		AllowsComments: true,

		ShellTools: []string{"bash"}, EditTools: []string{"write", "edit", "multiedit", "apply_patch"},
		quietTools: strings.Fields(`read glob grep list lsp webfetch websearch codesearch todoread todowrite
			question skill task invalid plan_enter plan_exit`),
		ownToolPrefix: ServerName + "_",

		OffEnv: []string{"OPENCODE_PURE"}, ProjectOffEnv: "OPENCODE_DISABLE_PROJECT_CONFIG",

		readPayload: readOpenCodePayload, readCall: readOpenCodeCall, answer: answerOpenCode,
	}
}

func isOpenCode(fields object) bool { return fields.text("agent") == "opencode" }

func readOpenCodePayload(p *Payload) {
	p.Continued = true // a plugin cannot send the agent back to work
	p.Automatic = p.fields.isTrue("synthetic")
	if p.Event == TurnStart {
		p.EventID = p.fields.text("message_id")
	}
}

func readOpenCodeCall(_ Payload, call *Call) {
	call.Background = call.Kind == Shell && call.input.isTrue("background")
}

func answerOpenCode(_ Payload, act Act, text string) Answer {
	switch act {
	case Deny:
		return Answer{}.asRefusal(text)
	case Inform, Object:
		return jsonAnswer(object{"model": text})
	case Notify:
		return jsonAnswer(object{"user": text})
	}
	return Answer{}
}
