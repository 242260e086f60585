package gate

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"viberevert/hooks/agents"
	"viberevert/hooks/notice"
)

// What each agent puts into every payload, as far as it tells them apart.
const (
	claude    = `"session_id":"s","transcript_path":"/t"`
	codex     = `"session_id":"s","turn_id":"t1"`
	gemini    = `"session_id":"s","transcript_path":"/t","timestamp":"2030-01-01T00:00:00Z"`
	copilot   = `"sessionId":"s","timestamp":1`
	viaClaude = `"session_id":"s","timestamp":"2030-01-01T00:00:00Z"` // Copilot again
	cursor    = `"conversation_id":"s"`
	opencode  = `"agent":"opencode","session_id":"s"`
)

// conversation sends payloads to the gate in a repository, and keeps the notices.
type conversation struct {
	*testing.T
	root    string
	notices []notice.Notice
}

func converse(t *testing.T) *conversation { return &conversation{T: t, root: enterRepository(t)} }

func (c *conversation) send(event agents.Event, fields ...string) agents.Answer {
	c.notices = nil
	return send(event, "{"+strings.Join(fields, ",")+"}", func(n notice.Notice) (notice.Reply, error) {
		if !isQuestion(n) {
			c.notices = append(c.notices, n)
		}
		return notice.Reply{}, nil
	})
}

// want compares the notices of the last payload, each written as its kind and the fields that it has.
func (c *conversation) want(wanted ...string) {
	c.Helper()
	var got []string
	for _, n := range c.notices {
		kind := n.Kind
		if n.AgentSession != "s" || n.Dir != c.root {
			c.Errorf("conversation %q in %s", n.AgentSession, n.Dir)
		}
		n.Kind, n.Agent, n.AgentSession, n.Dir, n.Placeholders, n.EventID = "", "", "", "", nil, ""
		text, _ := json.Marshal(n)
		plain := strings.NewReplacer(`{"kind":"","agent":""`, "", `,"dir":""`, "",
			c.root+"/", "/", `"`, "", "}", "", `\u0026`, "&", `\u003c`, "<")
		got = append(got, string(kind)+plain.Replace(string(text)))
	}
	if !reflect.DeepEqual(got, wanted) {
		c.Errorf("got  %q\nwant %q", got, wanted)
	}
}

func named(event string) string { return `"hook_event_name":"` + event + `"` }

func tool(name, input string) string {
	return fmt.Sprintf(`"tool_name":%q,"tool_input":{%s}`, name, input)
}

func shell(name, command string) string { return tool(name, fmt.Sprintf(`"command":%q`, command)) }

func prompt(text string) string { return fmt.Sprintf(`"prompt":%q`, text) }

type list = []string

func TestNotices(t *testing.T) {
	const (
		id       = `"tool_use_id":"c"`
		patch    = "*** Begin Patch\n*** Add File: a\n+x\n*** End Patch"
		feedback = "viberevert: This session's changes have 1 new blocking finding. Fix each.\n- [HIGH] x"
		task     = "<task-notification>\n<tool-use-id>%s</tool-use-id>\n%s</task-notification>"
		done     = "<status>completed</status>"
	)
	build, create := shell("Bash", "make"), tool("Write", `"file_path":"a","content":""`)
	copilotMake := `"toolName":"bash","toolArgs":{"command":"make"}`
	for name, test := range map[string]struct {
		event   agents.Event
		payload list
		want    list
	}{
		"a command's end": {
			agents.PostTool, list{claude, id, build, `"duration_ms":7`},
			list{"after-call,call_id:c,tool:Bash,command:make,ran_millis:7"},
		},
		"any tool at post-edit": {
			agents.PostEdit, list{claude, build},
			list{"after-call,tool:Bash,command:make"},
		},
		"an edit's end": {
			agents.PostEdit, list{claude, create},
			list{"after-call,tool:Write,paths:[/a]"},
		},
		"a failure": {
			agents.ToolFailed, list{claude, build},
			list{"after-call,tool:Bash,command:make,outcome:failed"},
		},
		"a refusal": {
			agents.ToolRefused, list{claude, create},
			list{"after-call,tool:Write,paths:[/a],outcome:not-run"},
		},
		"a wait for consent": {
			agents.Approval, list{codex, build},
			list{"approval,tool:Bash,command:make"},
		},
		"reading": {
			agents.PostTool, list{claude, shell("Bash", "git status")},
			nil,
		},
		"consent to read": {
			agents.Approval, list{claude, shell("Bash", "cat /etc/hosts")},
			nil,
		},
		"a skill's command": {
			agents.PreBash, list{claude, named("PreSkillShellCommand"), build},
			list{"before-call,tool:Bash,command:make,no_report:true"},
		},
		"a subagent's start": {
			agents.PreTool, list{copilot, `"toolName":"task","toolArgs":{}`},
			nil,
		},
		"output of a shell": {
			agents.PreTool, list{copilot, `"toolName":"read_bash","toolArgs":{}`},
			nil,
		},
		"input to a shell": {
			agents.PreTool, list{copilot, `"toolName":"write_bash","toolArgs":{"input":"y"}`},
			list{"before-call,tool:write_bash"},
		},
		"another agent's reader": {
			agents.PreTool, list{opencode, tool("sql", "")},
			list{"before-call,tool:sql"},
		},
		"leaving a worktree": {
			agents.PreTool, list{claude, tool("ExitWorktree", "")},
			list{"before-call,tool:ExitWorktree"},
		},
		"our own tool": {
			agents.PreTool, list{gemini, named("BeforeTool"), tool("mcp_viberevert_check_repo", "")},
			nil,
		},
		"start_session": {
			agents.PreTool, list{opencode, tool("viberevert_start_session", "")},
			list{"activity,tool:viberevert_start_session"},
		},
		"after start_session": {
			agents.PostTool, list{opencode, tool("viberevert_start_session", "")},
			nil,
		},
		"a server's editor may write more": {
			agents.PreTool, list{claude, tool("mcp__fs__edit_file", `"path":"a"`)},
			list{"before-call,tool:mcp__fs__edit_file"},
		},
		"a command that is only a patch": {
			agents.PreBash, list{codex, id, shell("Bash", "apply_patch <<'E'\n"+patch+"\nE\n")},
			list{"before-call,call_id:c,tool:Bash,paths:[/a]"},
		},
		"and its end": {
			agents.PostEdit, list{codex, `"tool_use_id":"in","parent_tool_use_id":"c"`, shell("apply_patch", patch)},
			list{"after-call,call_id:c,tool:apply_patch,paths:[/a]"},
		},
		"a patch and more": {
			agents.PreBash, list{codex, shell("Bash", "apply_patch <<'E'\n"+patch+"\nE\nmake\nE")},
			list{
				`before-call,tool:Bash,command:apply_patch <<'E'\n` + strings.ReplaceAll(patch, "\n", `\n`) +
					`\nE\nmake\nE`,
			},
		},
		"the flag for the background": {
			agents.PreBash, list{claude, tool("Bash", `"command":"make","run_in_background":true`)},
			list{"before-call,tool:Bash,command:make,background:true"},
		},
		"Claude moves a command": {
			agents.PostTool, list{claude, build, `"tool_response":{"backgroundTaskId":"b"}`},
			list{"after-call,tool:Bash,command:make,background:true"},
		},
		"Copilot stops waiting": {
			agents.PostTool,
			list{
				copilot,
				copilotMake,
				`"toolResult":{"textResultForLlm":"cc\n<command with shellId: 1 is still running.>"}`,
			},
			list{"after-call,tool:bash,command:make,background:true,task:1"},
		},
		"and tells of the end": {
			agents.TurnStart,
			list{copilot, `"prompt":"<system_notification>\n(shellId: 1) has completed.\n</system_notification>"`},
			list{"activity,call_id:1"},
		},
		"no in Claude Code": {
			agents.Interrupt, list{claude, `"reason":"permission_denied"`},
			list{"interrupt,outcome:not-run"},
		},
		"the model waits a shell out": {
			agents.PostTool, list{
				copilot, `"toolName":"read_bash","toolArgs":{"shellId":"1"}`,
				`"toolResult":{"textResultForLlm":"ok\n<shellId: 1 completed with exit code 0>"}`,
			},
			list{"activity,call_id:1"},
		},
		"or stops it": {
			agents.PostTool, list{
				copilot, `"toolName":"stop_bash","toolArgs":{"shellId":"1"}`,
				`"toolResult":{"textResultForLlm":"<command with id: 1 stopped>"}`,
			},
			list{"activity,call_id:1"},
		},
		"or only looks": {
			agents.PostTool, list{
				copilot, `"toolName":"read_bash","toolArgs":{"shellId":"1"}`,
				`"toolResult":{"textResultForLlm":"<command with shellId: 1 is still running.>"}`,
			},
			nil,
		},
		"a job": {
			agents.PostTool, list{opencode, shell("bash", "make &")},
			list{"after-call,tool:bash,command:make &,background:true,detached:true"},
		},
		"Gemini's question": {
			agents.Approval,
			list{
				gemini,
				named("Notification"),
				`"notification_type":"ToolPermission","details":{"type":"edit","filePath":"a"}`,
			},
			list{"approval,paths:[/a]"},
		},
		"Gemini's other news": {
			agents.Approval, list{gemini, named("Notification"), `"notification_type":"Idle"`},
			nil,
		},
		"Escape in Gemini": {
			agents.PostTool,
			list{
				gemini,
				shell("run_shell_command", "make"),
				`"tool_response":{"llmContent":"Command was cancelled by user."}`,
			},
			list{"after-call,tool:run_shell_command,command:make,outcome:failed", "interrupt"},
		},
		"Copilot's question": {
			agents.Approval, list{copilot, `"notification_type":"permission_prompt"`},
			list{"approval"},
		},
		"Copilot's look at a call": {
			agents.Approval, list{copilot, copilotMake},
			nil,
		},
		"an error that is got over": {
			agents.Interrupt, list{copilot, `"recoverable":true`},
			nil,
		},
		"an error": {
			agents.Interrupt, list{copilot, `"recoverable":false`},
			list{"interrupt"},
		},
		"an interrupt at the hook for a stop": {
			agents.Stop, list{claude, named("StopFailure")},
			list{"interrupt"},
		},
		"Cursor is stopped": {
			agents.Stop, list{cursor, `"status":"aborted"`},
			list{"interrupt"},
		},
		"a briefing before the prompt": {
			agents.TurnStart,
			list{gemini, named("BeforeAgent"), prompt("<hook_context>viberevert: x</hook_context>\n\ngo")},
			list{"turn-start,prompt:go"},
		},
		"our feedback": {
			agents.TurnStart, list{copilot, prompt(feedback)},
			list{"activity"},
		},
		"a question about it": {
			agents.TurnStart, list{copilot, prompt("viberevert: why does it block?")},
			list{"turn-start,prompt:viberevert: why does it block?"},
		},
		"two tasks end": {
			agents.TurnStart, list{claude, prompt(fmt.Sprintf(task+task, "a", done, "b", done))},
			list{"activity,call_id:a", "activity,call_id:b"},
		},
		"a monitor's line": {
			agents.TurnStart, list{claude, prompt(fmt.Sprintf(task, "a", ""))},
			list{"activity"},
		},
		"a subagent's prompt": {
			agents.TurnStart, list{opencode, `"agent_id":"k"`, prompt("go")},
			list{"activity,subagent:k"},
		},
		"a subagent's end": {
			agents.SubagentStop, list{codex, `"agent_id":"k"`},
			list{"subagent-end,subagent:k"},
		},
		"tasks at a stop": {
			agents.Stop, list{claude, `"background_tasks":[{"type":"shell"},{"type":"subagent"}]`},
			list{"turn-end,running_commands:1"},
		},
		"no feedback for OpenCode": {
			agents.Stop, list{opencode},
			list{"turn-end,continued:true"},
		},
		"a session's start": {
			agents.SessionStart, list{claude},
			nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := converse(t)
			if answer := c.send(test.event, test.payload...); answer.Status != 0 || answer.Stderr != "" {
				t.Errorf("%+v", answer)
			}
			c.want(test.want...)
		})
	}
}

func TestCommandsThatLeaveAProcess(t *testing.T) {
	c := converse(t)
	for command, want := range map[string]bool{
		"make &": true, "(make; wait) >log 2>&1 &": true, "sh -c 'make &'": true, "nohup make": true,
		"make & wait; make &": true, "make & disown; wait": true,
		"docker compose up -d": true, "tmux new -d make": true,
		"make && make": false, "make 2>&1": false, "make a & make b & wait": false, "nohup make & wait $!": false,
		"make 'a &'": false, "docker compose up": false,
	} {
		for _, event := range []agents.Event{agents.PreBash, agents.PostTool} {
			if c.send(event, claude, shell("Bash", command)); len(c.notices) != 1 || c.notices[0].Background != want {
				t.Errorf("%s at %s: %+v", command, event, c.notices)
			}
		}
	}
}

func TestReadingIsHeardOnlyWhileTheRecorderWaitsForIt(t *testing.T) {
	c := converse(t)
	write(t, ".git/viberevert/frozen/"+notice.SessionKey("claude", "s")+".edited", "")
	c.send(agents.PreRead, claude, tool("Read", `"file_path":"a"`))
	c.want("activity")
	c.send(agents.PreBash, claude, shell("Bash", "ls"))
	c.want("activity")
	c.send(agents.PreBash, codex, shell("Bash", "ls"))
	c.want()

	write(t, ".git/viberevert/frozen/active.json", "{}")
	c.send(agents.SessionStart, codex)
	c.want("activity")
}

func TestOnlyOneEventHasAnEventID(t *testing.T) {
	c := converse(t)
	idOf := func(event agents.Event, fields ...string) string {
		c.send(event, fields...)
		return c.notices[0].EventID
	}
	const fine = `"session_id":"s","timestamp":"2030-01-01T00:00:00.%03dZ"`
	build := shell("run_shell_command", "make")
	turn := func(text string) string { return idOf(agents.TurnStart, codex, prompt(text)) }
	call := func(millis int) string { return idOf(agents.PreBash, fmt.Sprintf(fine, millis), build) }
	for _, events := range [][3]string{
		{turn("a"), turn("a"), turn("b")},
		{call(1), call(1), call(2)},
	} {
		if events[0] == "" || events[0] != events[1] || events[0] == events[2] {
			t.Errorf("an event, its double and the next: %q", events)
		}
	}
	if alike := idOf(agents.PreBash, gemini, build) + idOf(agents.Stop, claude, `"prompt_id":"p"`); alike != "" {
		t.Errorf("events that the next may look like have the id %q", alike)
	}
}

func TestTheEndOfABatchClosesRefusedCalls(t *testing.T) {
	c := converse(t)
	call := func(event agents.Event, id string) {
		c.send(event, claude, `"tool_use_id":"`+id+`"`, shell("Bash", "make"))
	}
	const batch = `"tool_calls":[{"tool_use_id":"ran"},{"tool_use_id":"refused"}]`
	call(agents.PreBash, "ran")
	call(agents.PreBash, "refused")
	call(agents.PostTool, "ran")
	c.send(agents.BatchEnd, claude, `"agent_id":"k","tool_calls":[]`)
	c.want()
	c.send(agents.BatchEnd, claude, batch)
	c.want("after-call,call_id:refused,tool:Bash,outcome:not-run")
	call(agents.PreBash, "skill:preamble-0")
	c.send(agents.BatchEnd, claude, batch)
	c.want("after-call,call_id:skill:preamble-0,tool:Bash")
	c.send(agents.BatchEnd, claude, batch)
	c.want()
}

func TestCopilotsNestedSubagentsBelongToTheConversation(t *testing.T) {
	c := converse(t)
	c.send(agents.TurnStart, `"sessionId":"child","parentAgentId":"s"`, prompt("help"))
	c.want("activity,subagent:child")
	c.send(agents.Stop, `"sessionId":"grandchild","parentAgentId":"child"`)
	c.want("subagent-end,subagent:grandchild")
}

const confirmMake = "version: 1\ncommands: {require_confirm: [make]}"

func wantAnswer(t *testing.T, answer agents.Answer, part string) {
	t.Helper()
	isUnwanted := part == "" && answer != agents.Answer{}
	if !strings.Contains(answer.Stdout, part) || isUnwanted {
		t.Errorf("want %q in %+v", part, answer)
	}
}

func TestCopilotAsksAndRecordsOnceWithBothFiles(t *testing.T) {
	c := converse(t)
	write(t, ".viberevert.yml", confirmMake)
	imported := func(command string) agents.Answer {
		return c.send(agents.PreBash, viaClaude, named("PreToolUse"), shell("Bash", command))
	}
	const own = `{"version":1,%s"hooks":{"preToolUse":[{"bash":"viberevert-gate pre-tool"}]}}`
	standsIn := func() {
		t.Helper()
		wantAnswer(t, imported("make"), `"ask"`)
		c.want("before-call,tool:Bash,command:make,asked:true")
	}
	standsIn()
	write(t, ".github/hooks/viberevert.json", fmt.Sprintf(own, ""))
	standsIn() // it has not loaded the new file

	wantAnswer(t, c.send(agents.PreTool, copilot, `"toolName":"bash","toolArgs":{"command":"make"}`), `"ask"`)
	c.want("before-call,tool:bash,command:make,asked:true")
	wantAnswer(t, imported("make"), "")
	c.want()
	wantAnswer(t, imported("git reset --hard"), `"deny"`)
	c.send(agents.PostTool, viaClaude, named("PostToolUse"), shell("Bash", "make"))
	c.want("after-call,tool:Bash,command:make") // its own file has no hook there

	write(t, ".github/hooks/viberevert.json", fmt.Sprintf(own, `"disableAllHooks":true,`))
	standsIn()
}

func TestCursorRecordsAtOneEventAndAsksAtAnother(t *testing.T) {
	c := converse(t)
	write(t, ".viberevert.yml", confirmMake)
	preToolUse := list{cursor, named("preToolUse"), shell("Shell", "make")}
	wantAnswer(t, c.send(agents.PreTool, preToolUse...), `"deny"`)

	write(t, ".cursor/hooks.json", `{"version":1,"hooks":{"preToolUse":[{"command":"viberevert-gate pre-tool"}],
		"beforeShellExecution":[{"command":"viberevert-gate pre-bash"}]}}`)
	wantAnswer(t, c.send(agents.PreTool, preToolUse...), "additional_context")
	c.want("before-call,tool:Shell,command:make,asked:true")
	wantAnswer(t, c.send(agents.PreBash, preToolUse...), "{}") // from Claude Code's settings
	c.want()
	wantAnswer(t, c.send(agents.PreBash, cursor, named("beforeShellExecution"), `"command":"make"`), `"ask"`)
	c.want()

	write(t, ".cursor/hooks.json", `{"version":1,"hooks":{
		"beforeShellExecution":[{"matcher":"^git","command":"viberevert-gate pre-bash"}]}}`)
	wantAnswer(t, c.send(agents.PreTool, preToolUse...), `"deny"`)
}

func TestAQuestionThatNobodyCanAnswerIsABlock(t *testing.T) {
	c := converse(t)
	write(t, ".viberevert.yml", confirmMake)
	ask := func() agents.Answer { return c.send(agents.PreBash, gemini, shell("run_shell_command", "make")) }
	wantAnswer(t, ask(), `"ask"`)
	c.send(agents.TurnStart, gemini, named("BeforeAgent"), prompt("<hook_context>x</hook_context>\n\ngo"))
	wantAnswer(t, ask(), `"deny"`)
	c.want()
	c.send(agents.SessionStart, gemini, named("SessionStart"))
	wantAnswer(t, ask(), `"ask"`)
	t.Setenv("CI", "true")
	wantAnswer(t, ask(), `"deny"`)
}

func TestGeminisEditsHaveTheirRealPaths(t *testing.T) {
	c := converse(t)
	for _, file := range []string{"src/old.txt", "src/bold.txt", "@types/a", ".gemini/settings.json", "out/old.txt"} {
		write(t, file, "x")
	}
	write(t, ".gitignore", "out\n")
	replace := func(path string) string {
		return tool("replace", `"file_path":"`+path+`","old_string":"x","new_string":"y"`)
	}
	create := func(path string) string { return tool("write_file", `"file_path":"`+path+`","content":""`) }
	for call, want := range map[string]string{
		replace("old.txt"):  "replace,paths:[/src/old.txt]",
		replace("@old.txt"): "replace,paths:[/src/old.txt]",
		replace("none.txt"): "replace",
		create("old.txt"):   "write_file,paths:[/old.txt]",
		create("@src/new"):  "write_file,paths:[/src/new]",
		create("src/a%20b"): "write_file,paths:[/src/a b]",
		create("src/100%"):  "write_file,paths:[/src/100%]",
		create("@types/b"):  "write_file,paths:[/@types/b]",
	} {
		c.send(agents.PreEdit, gemini, call)
		c.want("before-call,tool:" + want)
	}
	for _, call := range []string{
		replace("settings.json"), create("@.gemini/settings.json"), create("@/.viberevert.yml"),
	} {
		wantAnswer(t, c.send(agents.PreEdit, gemini, call), `"deny"`)
	}
}

func TestCodexsSilentCallsRunOnlyIfTheirEndWouldBeHeard(t *testing.T) {
	c := converse(t)
	const hooks = `{"hooks":{"PostToolUse":[{"matcher":%q,"hooks":[{"command":"viberevert-gate post-tool"}]}]}}`
	approve := func(events ...string) {
		text := ""
		for _, event := range events {
			text += fmt.Sprintf("[hooks.state.\"%s/.codex/hooks.json:%s:0:0\"]\n", c.root, event)
		}
		write(t, os.Getenv("HOME")+"/.codex/config.toml", text)
		c.send(agents.Stop, codex)
	}
	write(t, ".codex/hooks.json", fmt.Sprintf(hooks, "apply_patch"))
	approve("stop", "post_tool_use")
	c.want("turn-end")
	write(t, ".codex/hooks.json", fmt.Sprintf(hooks, "Bash"))
	approve("stop")
	c.want("turn-end")
	approve("stop", "post_tool_use")
	c.want("turn-end,silent_calls_run:true")
}

func TestAFailureToRecordAfterTheFactIsOnlyReported(t *testing.T) {
	enterRepository(t)
	broken := func(notice.Notice) (notice.Reply, error) { return notice.Reply{}, errors.New("disk full") }
	for _, sender := range []string{claude, codex, copilot, cursor, opencode, gemini + "," + named("AfterTool")} {
		for _, event := range []agents.Event{agents.PostEdit, agents.PostTool, agents.ToolFailed, agents.Interrupt} {
			answer := send(event, "{"+sender+","+tool("Write", `"file_path":"a"`)+"}", broken)
			text := answer.Stdout + answer.Stderr
			if answer.Status != 0 || !strings.Contains(text, "disk full") || strings.Contains(text, "decision") {
				t.Errorf("%s at %s: %+v", sender, event, answer)
			}
		}
	}
}
