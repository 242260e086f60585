package agents

func claude() agent {
	allowed := []string{"--permission-mode", "acceptEdits", "--allowedTools", "Bash,Write,Edit,Agent,mcp__viberevert"}
	configure := func(p *project) {
		p.write(p.home+"/.claude.json", toJSON(object{
			"hasCompletedOnboarding": true,
			"customApiKeyResponses":  object{"approved": []string{madeUpKey[len(madeUpKey)-20:]}},
		}))
	}
	delegate := call{tool: "Agent", delegates: true, args: object{
		"description": "help", "prompt": subagentTask, "subagent_type": "general-purpose",
	}}
	return agent{
		name:    "claude",
		program: []string{packages + "/@anthropic-ai/claude-code" + nativeSuffix + "/claude"},
		configure: func(p *project) {
			p.env = append(p.env, "ANTHROPIC_BASE_URL="+p.model.url, "ANTHROPIC_API_KEY="+madeUpKey,
				"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=false")
			configure(p)
		},
		trust: func(p *project) {
			p.set(p.home+"/.claude.json", "projects", object{p.root: object{"hasTrustDialogAccepted": true}})
			p.set(p.home+"/.claude/settings.json", "enabledMcpjsonServers", []string{"viberevert"})
		},
		headless:    func(prompt string) []string { return append([]string{"-p", prompt}, allowed...) },
		resume:      func(prompt string) []string { return append([]string{"--continue", "-p", prompt}, allowed...) },
		interactive: func(prompt string) []string { return append([]string{prompt}, allowed...) },
		tools: tools{
			shell: func(command string) call { return call{tool: "Bash", args: object{"command": command}} },
			background: func(command string) call {
				return call{tool: "Bash", args: object{"command": command, "run_in_background": true}}
			},
			create: func(path, content string) call {
				return call{tool: "Write", args: object{"file_path": path, "content": content}}
			},
			read: func(path string) call { return call{tool: "Read", args: object{"file_path": path}} },
			replace: func(path, old, new string) call {
				return call{tool: "Edit", args: object{"file_path": path, "old_string": old, "new_string": new}}
			},
			mcp:      func(tool string, args object) call { return call{tool: "mcp__viberevert__" + tool, args: args} },
			delegate: delegate.with("run_in_background", false), delegateAndGoOn: delegate,
		},
		keys: keys{interrupt: pressEscape, interrupted: "Interrupted", question: "Do you want to proceed?"},
		habits: habits{
			hearsStop: true, asksForGate: true, declineEvent: "interrupt", reportsNo: true,
			announcesEnd: true, interruptEvent: "interrupt",
		},
	}
}
