package test

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
)

const (
	bashPrompt = `ready\$ `
	bashRC     = `PS1='ready$ '
HISTCONTROL=ignoreboth
alias ll='ls -l' bad='touch forbidden'
deploy() { touch forbidden; touch after; }
`
)

// guardedBash starts `shell --pty` with more lines in ~/.bashrc. $TEST_BASH chooses the Bash.
func guardedBash(t *testing.T, rc string) *terminal {
	d := newDesk(t)
	d.write("../home/.bashrc", bashRC+rc)
	d.env = append(d.env, "SHELL="+cmp.Or(os.Getenv("TEST_BASH"), "bash"))
	bash := d.onTerminal("shell", "--pty")
	bash.expect(bashPrompt)
	return bash
}

// enter types at Bash's prompt, and wants a pattern in the output before the next.
func (t *terminal) enter(line, pattern string) {
	t.Helper()
	t.press(line + "\r")
	if output := t.expect(bashPrompt); !regexp.MustCompile(pattern).MatchString(output) {
		t.Errorf("%.200q gave %q, want %q", line, output, pattern)
	}
}

func (t *terminal) leave() {
	t.Helper()
	t.press("\x04")
	t.expect(`Session: sess_\w+\r\n(?s:.*)Next: `)
	t.wantExit(0)
}

func (t *terminal) wantBlocked(line, reason string) {
	t.Helper()
	t.enter(line, reason)
	for _, name := range []string{"forbidden", "risky", "after"} {
		if t.has(name) {
			t.Fatalf("%q made the file %s", line, name)
		}
	}
}

func TestPTYGuardsEveryShapeOfLine(t *testing.T) {
	for name, rc := range map[string]string{
		"default":        "",
		"no history":     "set +o history\n",
		"strict":         "set -u -o noclobber -o vi; IFS=:; trap 'echo interrupted' INT\n",
		"own debug trap": "trap 'false' DEBUG\n",
	} {
		t.Run(name, func(t *testing.T) {
			bash := guardedBash(t, rc)
			for _, line := range []string{
				"touch forbidden && touch after", "touch forbidden || touch after", " touch forbidden; touch after",
				"/usr/bin/touch forbidden", "sh -c 'touch forbidden'", "eval 'touch forbidden'; touch after",
				"echo | touch forbidden; touch after", "{ touch forbidden; } | cat; touch after",
				"(touch forbidden); touch after", "echo $(touch forbidden); touch after", "cat <(touch forbidden)",
				"touch forbidden & touch after", "while true; do touch forbidden; done; touch after",
				"if true\rthen touch forbidden\rfi; touch after", "bad; touch after", "deploy; touch after",
				"(deploy); touch after", "x=$(deploy); touch after", "while true; do deploy; done",
				"deploy | cat; touch after",
			} {
				bash.wantBlocked(line, `refused by commands.guard: .*"touch forbidden"`)
			}
			bash.wantBlocked("touch risky", "refused by commands.require_confirm")
			bash.enter("echo $((6 * 7))", "42")
			bash.leave()
		})
	}
}

func TestPTYGuardsBackgroundJobsAndPastes(t *testing.T) {
	bash := guardedBash(t, "bind 'set enable-bracketed-paste on'\n")
	bash.wantBlocked("deploy & wait", "refused by commands.guard")
	bash.wantBlocked("c=touch; $c forbidden", "refused by commands.guard")
	bash.press("echo version $((BASH_VERSINFO * 100 + BASH_VERSINFO[1]))\r")
	if older := regexp.MustCompile(`version (4..|500)`); !older.MatchString(bash.expect(bashPrompt)) {
		bash.wantBlocked("\x1b[200~touch forbidden\ntouch after\x1b[201~", "refused by commands.guard")
	}
	bash.wantBlocked("echo $((6 * 7))", "42")
	bash.leave()
}

func TestPTYRecordsOneStepForALineThatMayWrite(t *testing.T) {
	bash := guardedBash(t, "")
	loop, group := "for n in 1 2 3; do echo $n >> count; done", " { echo second; } > notes.txt"
	reader := "for f in *; do case $f in *) wc -l $f;; esac; done"
	lines := []string{
		"ls", "ls", "ll", loop, "cd sub", reader, group, "touch forbidden", "true --password " + "hunter2 > x",
		"git reset --hard",
	}
	for _, line := range lines[:len(lines)-1] {
		bash.enter(line, "")
	}
	bash.enter("git reset --hard", `viberevert: warning: [^\n]*\nHEAD is now`)
	bash.press("exit 3\r")
	bash.wantExit(0)
	masked := "true --password [REDACTED] > x"
	bash.wantSteps(loop, group, masked, "git reset --hard")
	bash.wantLog(".: ls", ".: ls", ".: ll", ".: "+loop, ".: cd sub", "sub: "+reader, "sub: "+group, "sub: "+masked,
		"sub: git reset --hard", "sub: exit 3")
	if before := bash.git("show", bash.steps()[1].Commit+":work/sub/notes.txt"); before != "first\n" {
		t.Errorf("the checkpoint before the redirection has %q", before)
	}
}

func TestPTYBoundsAndCleansWhatItLogs(t *testing.T) {
	bash := guardedBash(t, "bind 'set enable-bracketed-paste on'\n")
	paste := func(text string) string { return "\x1b[200~" + text + "\x1b[201~" }
	bash.enter(": '\x16\x1b[31mred'", "")
	// Readline draws the prompt again for a line that is taller than the screen.
	bash.press(paste(": "+strings.Repeat("é ", 3000)+"; echo $((6 * 7))") + "\r")
	bash.expect("42\r\n.*" + bashPrompt)
	bash.press(paste("touch after #"+strings.Repeat("x", 64<<10)) + "\r")
	bash.expect("longer than 64 KiB(?s:.*)" + bashPrompt)
	bash.leave()
	bash.wantLog(".: : 'red'", ".: : "+strings.Repeat("é ", 2047))
}

func TestPTYKeepsTheUsersBash(t *testing.T) {
	bash := guardedBash(t, `HISTIGNORE=pwd
PROMPT_COMMAND='echo "status $?"; touch ~/prompted'
trap 'last=$BASH_COMMAND' DEBUG
_names() { touch ~/completed; COMPREPLY=(completion); }; complete -F _names echo
exec sh
`)
	bash.enter("false", "status 1")
	bash.enter("echo was $? one", "was 1 one")
	bash.enter("echo got $_", "got one")
	bash.enter(`trap 'echo failed' ERR; echo "<$(false; true)>"; trap - ERR`, "<>")
	bash.enter("false | true", "")
	bash.enter(`echo "${PIPESTATUS[*]}: $last"`, `1 0: echo`)
	bash.enter("echo \t", "completion")
	for _, line := range []string{"echo twice", "echo twice", " echo private", " (echo private)", "pwd"} {
		bash.enter(line, "")
	}
	bash.enter("!!", "twice")
	bash.enter("echo $HISTCONTROL", "ignoreboth")
	bash.enter(". ~/.bashrc", "switch off the guard")
	bash.enter(`PROMPT_COMMAND="echo early; $PROMPT_COMMAND; echo late"`, "")
	bash.enter("true", `early(?s:.*)late`)
	bash.leave()
	history, err := os.ReadFile(filepath.Join(bash.home, ".bash_history"))
	bash.check(err)
	if !strings.Contains(string(history), "completion \necho twice\necho $HISTCONTROL\n") {
		t.Errorf("the history is %q", history)
	}
	if steps := bash.steps(); len(steps) != 2 {
		t.Errorf("the prompt or the completion made a step: %v", steps)
	}
}

func TestPTYBlocksTampering(t *testing.T) {
	bash := guardedBash(t, "off() { trap - DEBUG; }\nset -o ignoreeof\n")
	for _, line := range []string{
		"trap - DEBUG", "builtin trap '' debug", "shopt -u extdebug", "set +T", "off", "eval 'trap : DEBUG'",
		"(trap - DEBUG; deploy)", "exec bash", "__viberevert_running=0", "unset __viberevert_line", "enable -n kill",
	} {
		bash.wantBlocked(line+"; deploy", "switch off the guard")
	}
	// What is not refused is repaired.
	for _, line := range []string{
		"PS0=", "unset PROMPT_COMMAND", "PS0= PROMPT_COMMAND=", "shopt -u promptvars", "t=trap", "$t - DEBUG",
	} {
		bash.enter(line, "")
		bash.wantBlocked("deploy", "refused by commands.guard")
	}
	bash.leave()
}

func TestPTYFailsClosed(t *testing.T) {
	t.Run("folder", func(t *testing.T) {
		bash := guardedBash(t, "")
		bash.wantBlocked("cd .. && touch project/after", "outside the repository")
		bash.wantBlocked("exit", "outside the repository")
		bash.enter("cd project", "")
		bash.wantBlocked(`mkdir 'a\b'; cd 'a\b'; touch ../after`, "backslash")
		bash.leave()
	})
	for name, fault := range map[string]struct{ line, reason string }{
		"log":     {"log=$(echo .git/viberevert/sessions/*/commands.log); rm $log; mkdir $log", "cannot be recorded"},
		"session": {"git viberevert end", "session has ended"},
		"channel": {"rm -r ~/viberevert-shell-*", "does not answer"},
		"silence": {"rm ~/viberevert-shell-*/requests", "does not answer"},
	} {
		t.Run(name, func(t *testing.T) {
			bash := guardedBash(t, "")
			bash.enter(fault.line, "")
			bash.wantBlocked("touch after", fault.reason)
			bash.leave()
		})
	}
}

func TestPTYHasJobControlAndFollowsTheWindow(t *testing.T) {
	bash := guardedBash(t, "")
	bash.press("sh -c 'echo $((6 * 7)); exec cat'\r")
	bash.expect("42")
	bash.press("\x1a")
	bash.expect("Stopped(?s:.*)" + bashPrompt)
	bash.press("fg\r")
	bash.expect("exec cat")
	bash.press("echoed\r")
	bash.expect("echoed(?s:.*)echoed")
	bash.press("\x03")
	bash.expect(bashPrompt)
	bash.enter("stty size", "30 200")
	bash.press(`sh -c 'echo $((6 * 7)); until [ "$(stty size)" = "40 120" ]; do :; done'` + "\r")
	bash.expect("42")
	bash.check(pty.Setsize(bash.master, &pty.Winsize{Rows: 40, Cols: 120}))
	bash.expect(bashPrompt)
	bash.leave()
}

func TestPTYRestoresTheTerminalAfterASignal(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT} {
		bash := guardedBash(t, "")
		bash.press("sh -c 'echo $((6 * 7)); exec cat'\r")
		bash.expect("42")
		bash.check(bash.process.Process.Signal(sig))
		bash.expect("Session: ")
		bash.wantExit(128 + int(sig))
		if left, _ := filepath.Glob(bash.home + "/viberevert-shell-*"); len(left) > 0 {
			t.Errorf("%v is left behind", left)
		}
	}
	bash := guardedBash(t, "")
	bash.press("kill -KILL $$\r")
	bash.wantExit(0)
}

func TestPTYGivesNoPromptWithoutItsHooks(t *testing.T) {
	keysFor := map[string]string{"readonly PROMPT_COMMAND": "", "sh -c 'echo waiting; exec cat'": "\x03", "exit": ""}
	for rc, keys := range keysFor {
		d := newDesk(t)
		d.write("../home/.bashrc", rc+"\n")
		bash := d.onTerminal("shell", "--pty")
		if keys != "" {
			bash.expect("waiting")
			bash.press(keys)
		}
		bash.expect("before its first prompt")
		bash.wantExit(1)
	}
}

func TestPTYEndsWithItsTerminal(t *testing.T) {
	bash := guardedBash(t, "")
	bash.enter("touch made", "")
	bash.check(bash.process.Process.Signal(syscall.SIGHUP))
	bash.expect("Session: ")
	bash.wantExit(129)
	if history, _ := os.ReadFile(bash.home + "/.bash_history"); string(history) != "touch made\n" {
		t.Errorf("the history is %q", history)
	}
}

func TestPTYRefusesAnotherShell(t *testing.T) {
	d := newDesk(t)
	d.env = append(d.env, "SHELL=/usr/bin/true")
	refused := d.onTerminal("shell", "--pty")
	refused.expect("needs Bash")
	refused.wantExit(1)
	if d.has(".git/viberevert/sessions") {
		t.Error("a session was opened")
	}
}
