package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"viberevert/hooks/agents"
)

// traced follows a command in a project that has a fixed set of scripts and programs.
func traced(t *testing.T, command string) trace {
	t.Helper()
	root := filepath.Join(t.TempDir(), "my project")
	files := map[string]string{
		"block.sh":   "#!/usr/bin/env sh\ngrep -q danger && exit 2\n",
		"warn.sh":    "#!/usr/bin/env sh\ngrep -q danger && echo careful\nexit 0\n",
		"plain.txt":  "exit 2\n",
		"crlf.sh":    "#!/usr/bin/env sh\r\nexit 2\r\n",
		"ruby.rb":    "#!/usr/bin/env ruby\n",
		"h/outer.sh": "DIR=\"$(cd \"$(dirname \"${BASH_SOURCE[0]}\")\" && pwd)\"\nexec python3 \"$DIR/inner.py\"\n",
		"needs.sh":   "tool=$(cat | jq -r .tool_name)\n",
		"careful.sh": "say() { echo \"$1\"; }\ncommand -v jq >/dev/null || exit 0\njq .\nsay hi\n" +
			"if true; then absent; fi\n",
		"helper.sh":   "has() { command -v \"$1\"; }\nif ! has absent; then exit 0; fi\nabsent\n",
		"requires.sh": "need() { which \"$1\" || exit 0; }\nneed absent\nabsent\n",
		"cloud.sh":    "case $WHERE in cloud) ;; *) exit ;; esac\nabsent\n",
		"filters.sh":  "input=$(cat)\ncall=$(echo \"$input\")\n[ -n \"$call\" ] || exit 0\nabsent\n",
		"loop.sh":     "sh loop.sh\nsh loop.sh\n",
		"deny.py":     "print(json.dumps({'permissionDecision': 'deny'}))\n",
		"log.py":      "print('seen')\nsys.exit(0)\n",
		"one.py":      "sys.exit(1)\n",
		"lib/main.js": "",
	}
	for _, program := range strings.Fields("sh bash env grep cat dirname git python3 node uv timeout npx") {
		files["bin/"+program] = "\x00"
	}
	for name, text := range files {
		path, mode := filepath.Join(root, name), os.FileMode(0o755)
		if name == "plain.txt" {
			mode = 0o644
		}
		text = strings.Replace(text, "#!/usr/bin/env", "#!bin/env", 1)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), mode); err != nil {
			t.Fatal(err)
		}
	}
	tracer := (&exam{root: root, facts: Facts{Root: root}}).newTracer()
	tracer.vars["PATH"], tracer.vars["HOME"], tracer.vars["CLAUDE_PROJECT_DIR"] = filepath.Join(root, "bin"), root, root
	tracer.commandLine(command)
	return *tracer.trace
}

func TestDeadCommands(t *testing.T) {
	for command, want := range map[string]string{
		`absent hook pre-bash`:              "absent is not on PATH",
		`./plain.txt`:                       "plain.txt is not executable",
		`./crlf.sh`:                         "CRLF",
		`./ruby.rb`:                         "ruby is not on PATH",
		`./h`:                               "h is not a readable file",
		`$CLAUDE_PROJECT_DIR/block.sh`:      "my does not exist",
		`node --no-warnings -r esm gone.js`: "gone.js does not exist",
		`A=1 env B=2 timeout 5s python3 -u gone.py`:         "gone.py does not exist",
		`uv run --with rich gone.py`:                        "gone.py does not exist",
		`uv run python gone.py`:                             "gone.py does not exist",
		`bash -lc 'cd h && python3 log.py'`:                 "h/log.py does not exist",
		`cat | sh "$(git rev-parse --show-toplevel)/no.sh"`: "no.sh does not exist",
		`[ -x ./gone.sh ] && ./gone.sh || true`:             "",
		`command -v absent >/dev/null || exit 0; absent`:    "",
		`if command -v absent; then absent; fi`:             "",
		`command -v absent >/dev/null || exit 2; absent`:    "absent is not on PATH",
		`command -v grep >/dev/null || exit 0; absent`:      "absent is not on PATH",
		`sh helper.sh`:                   "",
		`sh requires.sh`:                 "",
		`sh cloud.sh`:                    "",
		`sh filters.sh`:                  "absent is not on PATH",
		`sh ~/gone.sh`:                   "gone.sh does not exist",
		`bash h/outer.sh`:                "h/inner.py does not exist",
		`sh needs.sh`:                    "jq is not on PATH",
		`echo 'unclosed`:                 "not valid shell",
		`"$CLAUDE_PROJECT_DIR"/block.sh`: "",
		`"${CLAUDE_PROJECT_DIR:-.}/block.sh" || absent`: "",
		`sh plain.txt`:                        "",
		`sh careful.sh`:                       "",
		`sh loop.sh`:                          "",
		`node lib/main`:                       "",
		`python3 -m guard.main`:               "",
		`node -e 'require("./x")'`:            "",
		`"$SET_BY_THE_AGENT"/gate.sh`:         "",
		`cd "$SET_BY_THE_AGENT" && ./gate.sh`: "",
		`if [ -f a.js ]; then node a.js; else node b.js; fi`: "",
	} {
		got := traced(t, command).problem
		isUnwanted := want == "" && got != ""
		if !strings.Contains(got, want) || isUnwanted {
			t.Errorf("%s: problem %q, want %q", command, got, want)
		}
	}
}

func TestWhatCanBlock(t *testing.T) {
	for command, want := range map[string]bool{
		`./block.sh`:                          true,
		`python3 deny.py`:                     true,
		`python3 deny.py || true`:             true,
		`npx some-gate`:                       true,
		`./warn.sh`:                           false,
		`python3 log.py`:                      false,
		`python3 one.py`:                      false,
		`echo careful >&2`:                    false,
		`./block.sh || true`:                  false,
		`./block.sh; exit 0`:                  false,
		`./block.sh | cat`:                    false,
		`command -v absent || exit 0; absent`: false,
		`./block.sh &`:                        false,
	} {
		if got := (&setup{agent: &agents.Agent{}}).canBlock(&hook{trace: traced(t, command)}); got != want {
			t.Errorf("%s: can block is %v", command, got)
		}
	}
}
