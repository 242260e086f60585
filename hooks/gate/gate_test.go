package gate

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"viberevert/hooks/agents"
	"viberevert/hooks/notice"
	"viberevert/rules/config"
	"viberevert/rules/policy"
	"viberevert/rules/stake"
)

func enterRepository(t testing.TB) string {
	root := policy.Resolve(t.TempDir())
	t.Setenv("HOME", t.TempDir())
	for _, name := range []string{"CLAUDE_PROJECT_DIR", "XDG_STATE_HOME", "CODEX_HOME", "CI", "GITHUB_ACTIONS"} {
		t.Setenv(name, "")
	}
	t.Chdir(root)
	if err := exec.Command("git", "init", "--quiet").Run(); err != nil {
		t.Fatal(err)
	}
	return root
}

func write(t testing.TB, path, text string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func bash(command string) string {
	text, _ := json.Marshal(command)
	return `{"session_id":"s","tool_use_id":"c","tool_name":"Bash","tool_input":{"command":` + string(text) + `}}`
}

func send(event agents.Event, payload string, record notice.Recorder) agents.Answer {
	return answerWithin(timeLimit, event, strings.NewReader(payload), record)
}

func replying(reply notice.Reply) notice.Recorder {
	return func(notice.Notice) (notice.Reply, error) { return reply, nil }
}

func isQuestion(n notice.Notice) bool { return n.Kind == notice.Weigh || n.Kind == notice.Blocked }

func TestOnlyAMatchedCommandPaysForALook(t *testing.T) {
	root := enterRepository(t)
	write(t, root+"/a.js", "const token = nextToken(lexer)\n")
	write(t, root+"/package.json", `{"dependencies": {"jsonwebtoken": "^9.0.2"}}`)
	write(t, root+"/node_modules/a/index.js", "")
	for command, want := range map[string]int{
		"cat a.js package.json": 0, "make": 0, "rm -rf node_modules dist": 0, "rm gone.js": 0,
		"rm a.js": 1, "git checkout . && git clean -fd && rm a.js": 1,
	} {
		looks := 0
		send(agents.PreBash, bash(command), func(n notice.Notice) (notice.Reply, error) {
			if n.Kind == notice.Weigh {
				looks++
			}
			return notice.Reply{Stakes: make([]stake.Finding, len(n.Threats))}, nil
		})
		if looks != want {
			t.Errorf("%q: %d looks, want %d", command, looks, want)
		}
	}
}

func TestALookThatFailsBlocks(t *testing.T) {
	enterRepository(t)
	answer := send(agents.PreBash, bash("git restore ."), func(n notice.Notice) (notice.Reply, error) {
		if isQuestion(n) {
			return notice.Reply{}, errors.New("no memory")
		}
		return notice.Reply{}, nil
	})
	if answer.Status != 2 || !strings.Contains(answer.Stderr, "it cannot be told (no memory)") {
		t.Errorf("got %+v", answer)
	}
}

func TestRecordsWhatMayWriteAndIsNotBlocked(t *testing.T) {
	root := enterRepository(t)
	var got []notice.Notice
	record := func(n notice.Notice) (notice.Reply, error) {
		if isQuestion(n) {
			return notice.Reply{Stakes: []stake.Finding{{Level: stake.NotStored}}}, nil
		}
		n.Placeholders = nil
		got = append(got, n)
		return notice.Reply{}, nil
	}
	for _, payload := range []string{
		bash("ls"), bash("git reset --hard"), bash("make"), `{"tool_name":"Grep","tool_input":{}}`,
		`{"tool_name":"mcp__a__b","tool_input":{}}`,
		`{"tool_name":"Write","tool_input":{"file_path":"new/../a","content":""}}`,
	} {
		send(agents.PreTool, payload, record)
	}
	send(agents.TurnStart, `{"prompt":"go"}`, record)
	want := []notice.Notice{
		{Kind: notice.BeforeCall, Agent: "claude", AgentSession: "s", EventID: "c", CallID: "c", Dir: root,
			Tool: "Bash", Command: "make"},
		{Kind: notice.BeforeCall, Agent: "claude", Dir: root, Tool: "mcp__a__b"},
		{Kind: notice.BeforeCall, Agent: "claude", Dir: root, Tool: "Write", Paths: []string{root + "/a"}},
		{Kind: notice.TurnStart, Agent: "claude", Dir: root, Prompt: "go"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestFailureBlocksACallAndNothingElse(t *testing.T) {
	enterRepository(t)
	release := make(chan struct{})
	defer close(release)
	for name, record := range map[string]notice.Recorder{
		"error": func(notice.Notice) (notice.Reply, error) { return notice.Reply{}, errors.New("disk full") },
		"panic": func(notice.Notice) (notice.Reply, error) { panic("hunter2") },
		"hang":  func(notice.Notice) (notice.Reply, error) { <-release; return notice.Reply{}, nil },
	} {
		for event, want := range map[agents.Event]int{
			agents.PreBash: 2, agents.PreTool: 2, agents.TurnStart: 0, agents.Stop: 0, agents.SessionEnd: 0,
		} {
			answer := answerWithin(50*time.Millisecond, event, strings.NewReader(bash("make")), record)
			text := answer.Stdout + answer.Stderr
			saysTooMuch := strings.Contains(text, "hunter2") || strings.Contains(text, `"decision"`)
			if answer.Status != want || text == "" || saysTooMuch {
				t.Errorf("%s at %s: %+v", name, event, answer)
			}
		}
	}
}

func TestFindingsResumeTheAgentOnce(t *testing.T) {
	enterRepository(t)
	for payload, want := range map[string]string{
		`{"hook_event_name":"Stop"}`:                         `{"decision":"block","reason":"viberevert: leak"}`,
		`{"hook_event_name":"Stop","stop_hook_active":true}`: `{"systemMessage":"viberevert: leak"}`,
		`{"hook_event_name":"AfterAgent"}`: `{"decision":"deny","reason":"viberevert: ` +
			`leak","systemMessage":"viberevert: leak"}`,
		`{"conversation_id":"c","loop_count":0}`: `{"followup_message":"viberevert: leak"}`,
		`{"conversation_id":"c","loop_count":1}`: `{}`,
	} {
		answer := send(agents.Stop, payload, replying(notice.Reply{Findings: "leak"}))
		if answer.Stdout != want+"\n" || answer.Status != 0 {
			t.Errorf("%s: %+v", payload, answer)
		}
	}
}

func TestTheStricterOfFrozenAndLiveConfigHolds(t *testing.T) {
	for _, name := range []string{"active", notice.SessionKey("claude", "s")} {
		enterRepository(t)
		frozen, _ := json.Marshal(config.Source{Viberevert: []byte("version: 1\ncommands: {guard: [make old]}")})
		write(t, ".git/viberevert/frozen/"+name+".json", string(frozen))
		for live, statuses := range map[string]map[string]int{
			"version: 1\npacks: []\ncommands: {guard: [make new]}": {"make old": 2, "make new": 2, "git clean -f": 2,
				"make": 0, "rm .viberevert.yml": 2},
			"version: [": {"make old": 2, "make": 0, "rm .viberevert.yml": 0},
		} {
			write(t, config.ViberevertFile, live)
			for command, want := range statuses {
				if answer := send(agents.PreBash, bash(command), replying(notice.Reply{})); answer.Status != want {
					t.Errorf("%q with %q: %+v", command, live, answer)
				}
			}
		}
	}
}

func TestRulesFollowTheAgentOutOfTheProject(t *testing.T) {
	root := enterRepository(t)
	write(t, config.ViberevertFile, "version: 1\ncommands: {guard: [make]}")
	write(t, "module/.git/HEAD", "")
	t.Setenv("CLAUDE_PROJECT_DIR", root)
	for _, dir := range []string{t.TempDir(), root + "/module"} {
		t.Chdir(dir)
		if answer := send(agents.PreBash, bash("make"), replying(notice.Reply{})); answer.Status != 2 {
			t.Errorf("in %s: %+v", dir, answer)
		}
	}
}

func BenchmarkDecide(b *testing.B) {
	enterRepository(b)
	write(b, config.ViberevertFile, "version: 1\ncommands: {guard: [npm publish]}")
	for _, command := range []string{"git status | head", "npm test", "echo a > b"} {
		b.Run(command, func(b *testing.B) {
			for b.Loop() {
				send(agents.PreBash, bash(command), replying(notice.Reply{}))
			}
		})
	}
}
