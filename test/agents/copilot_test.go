package agents

func copilot() agent {
	bash := func(mode string) func(string) call {
		return func(command string) call {
			return call{tool: "bash", args: object{
				"command": command, "description": "A command", "mode": mode, "initial_wait": patience.Seconds(),
			}}
		}
	}
	delegate := call{tool: "task", delegates: true, args: object{
		"name": "help", "description": "help", "prompt": subagentTask, "agent_type": "general-purpose",
	}}
	return agent{
		name:    "copilot",
		program: []string{packages + "/@github/copilot" + nativeSuffix + "/copilot", "--allow-all-tools"},
		configure: func(p *project) {
			p.env = append(p.env, "COPILOT_OFFLINE=true", "COPILOT_MODEL=claude-sonnet-4.5",
				"COPILOT_PROVIDER_TYPE=anthropic", "COPILOT_PROVIDER_BASE_URL="+p.model.url,
				"COPILOT_PROVIDER_API_KEY="+madeUpKey)
		},
		trust: func(p *project) {
			p.write(p.home+"/.copilot/config.json", toJSON(object{"trustedFolders": []string{p.root}}))
		},
		headless:    func(prompt string) []string { return []string{"-p", prompt} },
		resume:      func(prompt string) []string { return []string{"--continue", "-p", prompt} },
		interactive: func(prompt string) []string { return []string{"-i", prompt} },
		tools: tools{
			shell: bash("sync"), background: bash("async"),
			create: func(path, content string) call {
				return call{tool: "create", args: object{"path": path, "file_text": content}}
			},
			replace: func(path, old, new string) call {
				return call{tool: "edit", args: object{"path": path, "old_str": old, "new_str": new}}
			},
			mcp:      func(tool string, args object) call { return call{tool: "viberevert-" + tool, args: args} },
			delegate: delegate.with("mode", "sync"), delegateAndGoOn: delegate.with("mode", "background"),
		},
		keys: keys{
			interrupt:   func(t terminal) { t.press("C-c") },
			interrupted: "cancelled by user", question: "Do you want to allow this tool call?",
		},
		habits: habits{hearsStop: true, asksForGate: true, goesOnAfterNo: true, announcesEnd: true},
	}
}
