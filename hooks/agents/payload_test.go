package agents

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"viberevert/rules/policy"
	"viberevert/rules/shell"
)

func parse(t *testing.T, text string) Payload {
	t.Helper()
	p, err := Parse(PreTool, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// All events of one session must give the same agent, or it would fall into several.
func TestRecognisesEachEventOfAnAgent(t *testing.T) {
	for agent, payloads := range map[string][]string{
		"claude": {`{"tool_name":"Bash"}`,
			`{"hook_event_name":"SessionStart","transcript_path":"/h/.claude/a.jsonl","model":"m"}`},
		"codex": {
			`{"hook_event_name":"PreToolUse","turn_id":"1"}`, `{"hook_event_name":"SessionEnd","transcript_path":null}`,
			`{"hook_event_name":"SessionStart","transcript_path":"/h/sessions/rollout-1.jsonl"}`,
		},
		"gemini": {`{"hook_event_name":"BeforeTool","timestamp":"t"}`,
			`{"hook_event_name":"SessionEnd","timestamp":"t","transcript_path":""}`},
		"cursor": {"\ufeff" + `{"hook_event_name":"stop","conversation_id":"c"}`,
			`{"hook_event_name":"PreToolUse","cursor_version":"3"}`},
		"copilot": {`{"toolName":"bash"}`, `{"timestamp":1,"prompt":"p"}`,
			`{"hook_event_name":"Stop","timestamp":"t","transcript_path":"a"}`},
	} {
		for _, text := range payloads {
			if got := parse(t, text).Agent.Key; got != agent {
				t.Errorf("%s: got %s, want %s", text, got, agent)
			}
		}
	}
}

func TestReadsCalls(t *testing.T) {
	edit := func(whole bool, r policy.Replacement) []policy.Edit {
		return []policy.Edit{{Path: "a", Whole: whole, Replacements: []policy.Replacement{r}}}
	}
	replace, write := edit(false, policy.Replacement{Old: "x", New: "y"}), edit(true, policy.Replacement{New: "y"})
	for text, want := range map[string]Call{
		`{"tool_name":"Monitor","tool_input":{"command":"ls"}}`: {
			Kind: Shell, Background: true, Command: "ls",
		},
		`{"tool_name":"run_shell_command","tool_input":{"command":"ls","dir_path":"d"}}`: {Kind: Shell,
			Command: "ls", Dir: "d"},
		`{"tool_name":"shell","tool_input":{"command":["ls","-l"]}}`: {
			Kind: Shell, Command: "ls -l", Argv: []string{"ls", "-l"},
		},
		`{"hook_event_name":"beforeShellExecution","command":"ls"}`: {Kind: Shell, Command: "ls"},
		`{"toolName":"bash","toolArgs":"{\"command\":\"ls\"}"}`: {
			Kind: Shell, Command: "ls",
		},
		`{"toolName":"create","toolArgs":{"path":"a","file_text":"y"}}`: {Kind: Editor, Edits: write},
		`{"toolName":"edit","toolArgs":{"path":"a","old_str":"x","new_str":"y"}}`: {
			Kind: Editor, Edits: replace,
		},
		`{"toolName":"apply_patch","toolArgs":"*** Begin Patch\n*** Add File: a\n+y"}`: {Kind: Editor, Edits: write},
		`{"tool_name":"MultiEdit","tool_input":{"file_path":"a","edits":[{"old_string":"x","new_string":"y"}]}}`: {
			Kind: Editor, Edits: replace,
		},
		`{"hook_event_name":"afterFileEdit","file_path":"a","edits":[{"old_string":"x","new_string":"y"}]}`: {
			Kind: Editor, Edits: replace,
		},
		`{"tool_name":"NotebookEdit","tool_input":{"notebook_path":"a","new_source":"y"}}`: {
			Kind: Editor, Edits: edit(false, policy.Replacement{New: "y"}),
		},
		`{"tool_name":"mcp__fs__write_file","tool_input":{"path":"a","content":"y"}}`: {Kind: Editor, Edits: write},
		`{"tool_name":"mcp__db__query","tool_input":{"sql":"x"}}`: {
			Kind: Other, SQL: "x",
		},
		`{"hook_event_name":"beforeReadFile","file_path":"a","content":"y"}`: {Kind: Quiet,
			Shown: []shell.Shown{{Path: "a"}}},
		`{"tool_name":"Read","tool_input":{"file_path":"a"}}`: {
			Kind: Quiet, Shown: []shell.Shown{{Path: "a"}},
		},
		`{"hook_event_name":"beforeMCPExecution","tool_name":"q","tool_input":"{}","command":"npx some-server"}`: {
			Kind: Other,
		},
	} {
		got, err := parse(t, text).Call()
		if got.Tool, got.input, got.OnlyEdits = "", nil, false; err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

const samplePatch = `*** Begin Patch
*** Update File: a b.go
@@ func f() {
 kept
-old
+new
*** Delete File: c
*** Update File: d
*** Move to: e
@@
+moved
*** End Patch
`

func TestParsesPatches(t *testing.T) {
	want := []policy.Edit{
		{Path: "a b.go", Replacements: []policy.Replacement{{Old: "kept\nold\n", New: "kept\nnew\n"}}},
		{Path: "c", Whole: true, Replacements: []policy.Replacement{{}}},
		{Path: "d", Whole: true, Replacements: []policy.Replacement{{}}},
		{Path: "e", Replacements: []policy.Replacement{{New: "moved\n"}}},
	}
	if got := parsePatch(samplePatch); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func FuzzPatch(f *testing.F) {
	f.Add(samplePatch)
	f.Fuzz(func(t *testing.T, patch string) {
		edits := parsePatch(patch + "\n*** Delete File: last\r\n")
		if len(edits) == 0 || edits[len(edits)-1].Path != "last" {
			t.Errorf("what came before hid a file: %+v", edits)
		}
	})
}

func FuzzPayload(f *testing.F) {
	f.Add(`{"tool_name":"Bash","tool_input":{"command":["a"]},"turn_id":"1"}`)
	f.Add(`{"toolName":"edit","toolArgs":"{\"path\":\"a\",\"edits\":[1]}"}`)
	f.Add(`{"hook_event_name":"stop","workspace_roots":[1],"loop_count":1}`)
	f.Fuzz(func(t *testing.T, text string) {
		p, _ := Parse(PreTool, []byte(text))
		_, _ = p.Call()
		denial := p.Answer(Deny, "why")
		if denial.Status != refusalStatus && !strings.Contains(denial.Stdout, `"deny"`) {
			t.Errorf("not a refusal: %+v", denial)
		}
		answers := []Answer{
			p.Answer(Pass, ""), p.Answer(Inform, "note"), p.Answer(Ask, "why"), p.Answer(Notify, "note"),
		}
		for _, answer := range answers {
			isMalformed := answer.Stdout != "" && !json.Valid([]byte(answer.Stdout))
			grants := strings.Contains(answer.Stdout, `"allow"`) && p.EventName != "allow"
			if isMalformed || grants {
				t.Errorf("malformed, or a grant: %+v", answer)
			}
		}
	})
}
