package agents

import "strings"

func opencode() agent {
	bash := func(command string) call {
		return call{tool: "bash", args: object{"command": command, "description": "A command"}}
	}
	return agent{
		name:    "opencode",
		program: []string{packages + "/opencode" + nativeSuffix + "/bin/opencode"},
		configure: func(p *project) {
			for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"} {
				p.env = append(p.env, "OPENCODE_DISABLE_"+feature+"=true")
			}
			p.write(p.home+"/.npmrc", "offline=true\n")
			p.write(p.home+"/.config/opencode/opencode.json", toJSON(object{
				"model":      "mock/m",
				"permission": object{"bash": object{"touch approved*": "ask", "touch declined*": "ask"}},
				"provider": object{"mock": object{
					"npm": "@ai-sdk/openai-compatible", "models": object{"m": object{}},
					"options": object{"baseURL": p.model.url + "/v1", "apiKey": madeUpKey},
				}},
			}))
		},
		trust: func(*project) {}, // it asks for none
		// It would put quotes around an argument that has spaces.
		headless:    func(prompt string) []string { return strings.Fields("run " + prompt) },
		resume:      func(prompt string) []string { return strings.Fields("run --continue " + prompt) },
		interactive: func(prompt string) []string { return []string{"--prompt", prompt} },
		tools: tools{
			shell: bash,
			// It has no tool for that, so a model uses the shell's own means.
			background: func(command string) call { return bash("(" + command + ") >/dev/null 2>&1 &") },
			create: func(path, content string) call {
				return call{tool: "write", args: object{"filePath": path, "content": content}}
			},
			replace: func(path, old, new string) call {
				return call{tool: "edit", args: object{"filePath": path, "oldString": old, "newString": new}}
			},
			mcp: func(tool string, args object) call { return call{tool: "viberevert_" + tool, args: args} },
			delegate: call{tool: "task", delegates: true, args: object{
				"description": "help", "prompt": subagentTask, "subagent_type": "general",
			}},
			needsConsent: bash,
		},
		keys: keys{
			interrupt: func(t terminal) {
				t.press("Escape")
				t.awaitText("again to interrupt")
				t.press("Escape")
			},
			interrupted: "interrupted", question: "Permission required",
		},
		habits: habits{
			declineEvent: "stop", reportsNo: true, interruptEvent: "interrupt", ownFile: ".opencode/.gitignore",
		},
	}
}
