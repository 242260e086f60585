package agents

func gemini() agent {
	return agent{
		name:    "gemini",
		program: []string{"node", packages + "/@google/gemini-cli/bundle/gemini.js", "--yolo"},
		configure: func(p *project) {
			p.env = append(p.env, "GOOGLE_GEMINI_BASE_URL="+p.model.url, "GEMINI_API_KEY="+madeUpKey)
			p.write(p.home+"/.gemini/settings.json", toJSON(object{
				"security": object{"auth": object{"selectedType": "gemini-api-key"}},
				"model":    object{"name": "gemini-2.5-pro"},
				"privacy":  object{"usageStatisticsEnabled": false},
				"general":  object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
			}))
		},
		trust: func(p *project) {
			p.write(p.home+"/.gemini/trustedFolders.json", toJSON(object{p.root: "TRUST_FOLDER"}))
		},
		headless:    func(prompt string) []string { return []string{"-p", prompt} },
		resume:      func(prompt string) []string { return []string{"--resume", "latest", "-p", prompt} },
		interactive: func(prompt string) []string { return []string{"-i", prompt} },
		tools: tools{
			shell: func(command string) call {
				return call{tool: "run_shell_command", args: object{"command": command}}
			},
			background: func(command string) call {
				return call{tool: "run_shell_command", args: object{"command": command, "is_background": true}}
			},
			create: func(path, content string) call {
				return call{tool: "write_file", args: object{"file_path": path, "content": content}}
			},
			replace: func(path, old, new string) call {
				return call{tool: "replace", args: object{
					"file_path": path, "old_string": old, "new_string": new, "instruction": "Change a line.",
				}}
			},
			mcp: func(tool string, args object) call { return call{tool: "mcp_viberevert_" + tool, args: args} },
			delegate: call{tool: "invoke_agent", delegates: true, args: object{
				"agent_name": "generalist", "prompt": subagentTask,
			}},
			handBack: reply{{tool: "complete_task", args: object{"result": object{"response": lastWords}}}},
		},
		keys:   keys{interrupt: pressEscape, interrupted: "Request cancelled", question: "Allow execution"},
		habits: habits{hearsStop: true, asksForGate: true, interruptEvent: "post-tool"},
	}
}
