package agents

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"github.com/tidwall/gjson"
)

const codexConfig = `model_provider = "mock"
check_for_update_on_startup = false
sandbox_mode = "workspace-write"
analytics.enabled = false
features.plugins = false

[model_providers.mock]
name = "mock"
base_url = "%s/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
`

func codex() agent {
	exec := func(tool string, args any) call {
		const script = "// @exec: {\"yield_time_ms\": %d}\ntext(await tools.%s(%s))"
		return call{tool: "exec", code: fmt.Sprintf(script, patience.Milliseconds(), tool, toJSON(args))}
	}
	patch := func(body string) call { return exec("apply_patch", "*** Begin Patch\n"+body+"\n*** End Patch\n") }
	delegate := call{namespace: "collaboration", tool: "spawn_agent", delegates: true, args: object{
		"task_name": "help", "message": subagentTask, "fork_turns": "none",
	}}
	return agent{
		name:    "codex",
		program: []string{"node", packages + "/@openai/codex/bin/codex.js"},
		configure: func(p *project) {
			p.env = append(p.env, "MOCK_KEY="+madeUpKey)
			p.write(p.home+"/.codex/config.toml", fmt.Sprintf(codexConfig, p.model.url))
		},
		trust: func(p *project) {
			addToCodexConfig(p, "[projects.%q]\ntrust_level = \"trusted\"\n", p.root)
			approveCodexHooks(p)
		},
		headless:    func(prompt string) []string { return []string{"exec", prompt} },
		resume:      func(prompt string) []string { return []string{"exec", "resume", "--last", prompt} },
		interactive: func(prompt string) []string { return []string{prompt} },
		tools: tools{
			shell: func(command string) call {
				return exec("exec_command", object{"cmd": command, "yield_time_ms": patience.Milliseconds()})
			},
			background: func(command string) call {
				return exec("exec_command", object{"cmd": command, "yield_time_ms": 250})
			},
			create: func(path, content string) call {
				return patch("*** Add File: " + path + "\n+" + strings.TrimSuffix(content, "\n"))
			},
			replace: func(path, old, new string) call {
				return patch("*** Update File: " + path + "\n@@\n-" + old + "\n+" + new)
			},
			mcp:      func(tool string, args object) call { return exec("mcp__viberevert__"+tool, args) },
			delegate: delegate, delegateAndGoOn: delegate,
			awaitChild: reply{{namespace: "collaboration", tool: "wait_agent", args: object{}}},
			needsConsent: func(command string) call {
				return exec("exec_command", object{
					"cmd": command, "sandbox_permissions": "require_escalated", "justification": "May I?",
				})
			},
		},
		keys:   keys{interrupt: pressEscape, interrupted: "Conversation interrupted", question: "Yes, proceed"},
		habits: habits{hearsStop: true, declineEvent: "interrupt", interruptEvent: "interrupt", keepsCommand: true},
	}
}

func approveCodexHooks(p *project) {
	for _, hook := range codexHooks(p) {
		addToCodexConfig(p, "[hooks.state.%q]\ntrusted_hash = %q\n", hook.Get("key"), hook.Get("currentHash"))
	}
}

func addToCodexConfig(p *project, format string, args ...any) {
	path := p.home + "/.codex/config.toml"
	config, err := os.ReadFile(path)
	p.check(err)
	p.write(path, string(config)+fmt.Sprintf(format, args...))
}

// codexHooks asks Codex for the keys and hashes with which the user approves hooks.
func codexHooks(p *project) []gjson.Result {
	server := p.command(p.root, append(p.agent.program, "app-server")...)
	in, err := server.StdinPipe()
	p.check(err)
	out, err := server.StdoutPipe()
	p.check(err)
	p.check(server.Start())
	defer server.Wait()
	defer in.Close()
	for _, message := range []object{
		{"id": 1, "method": "initialize", "params": object{"clientInfo": object{"name": "test", "version": "1"}}},
		{"method": "initialized"},
		{"id": 2, "method": "hooks/list", "params": object{"cwds": []string{p.startIn}}},
	} {
		fmt.Fprintln(in, toJSON(message))
	}
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if answer := gjson.Parse(lines.Text()); answer.Get("id").Int() == 2 {
			return answer.Get("result.data.0.hooks").Array()
		}
	}
	p.Fatal("codex app-server did not list the hooks")
	return nil
}
