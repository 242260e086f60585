package test

import (
	"strings"
	"syscall"
	"testing"
)

const (
	loopPrompt = "viberevert> "
	// waitingChild prints 42, and then waits for input.
	waitingChild = "echo $((6 * 7)); exec cat"
)

func TestShellConfirmsOnATerminal(t *testing.T) {
	shell := newDesk(t).onTerminal("shell")
	for _, answer := range []string{"yes\r", "\x03", "\x04", "  run anyway \r"} {
		shell.expect(loopPrompt)
		if shell.has("risky") {
			t.Fatal("the command ran without the phrase")
		}
		shell.press("touch risky\r")
		shell.expect(`Type "run anyway"`)
		shell.press(answer)
	}
	shell.expect(loopPrompt)
	shell.leave()
	shell.wantSteps("touch risky")
	shell.wantLog(".: touch risky")
}

func TestShellOutlivesCtrlC(t *testing.T) {
	shell := newDesk(t).onTerminal("shell")
	shell.expect(loopPrompt)
	shell.press("touch half-typed\x03")
	shell.expect(loopPrompt)
	shell.press("sh -c '" + waitingChild + "'\r")
	shell.expect("42")
	shell.press("for the child\r")
	shell.expect("for the child(?s:.*)for the child")
	shell.press("\x03")
	shell.expect(`\[signal: SIGINT\]\r\n` + loopPrompt)
	shell.press("expr 40 + 3\r")
	shell.expect("43\r\n" + loopPrompt)
	shell.check(shell.process.Process.Signal(syscall.SIGTERM))
	shell.expect("Session: ")
	shell.wantExit(143)
	shell.wantLog(".: sh -c "+waitingChild, ".: expr 40 + 3")
}

func TestRunConfirmsOnATerminal(t *testing.T) {
	for answer, status := range map[string]int{"y\r": 2, "\x04": 2, " run anyway\r": 0} {
		run := newDesk(t).onTerminal("run", "touch", "risky")
		run.expect(`Type "run anyway" to go ahead: `)
		run.press(answer)
		run.expect(`\n(viberevert: not confirmed|Session: )`)
		run.wantExit(status)
		if ran := status == 0; run.has("risky") != ran || run.has(".git/viberevert/sessions") != ran {
			t.Errorf("after %q, the command and its session should exist: %v", answer, ran)
		}
	}
}

func TestRunClosesItsSessionAfterCtrlC(t *testing.T) {
	run := newDesk(t).onTerminal("run", "sh", "-c", "touch made; "+waitingChild)
	run.expect("42")
	run.press("\x03")
	run.expect("Session: ")
	run.wantExit(130)
	if got := run.git("viberevert", "diff", "--name-status"); got != "A\tmade\n" {
		t.Errorf("the session's changes are %q", got)
	}
}

func TestProgressShowsAndIsErased(t *testing.T) {
	d := newDesk(t)
	// The filter holds the checkpoint until the test has seen the line.
	d.write(".gitattributes", "slow filter=slow\n")
	d.write("slow", "text\n")
	d.git("config", "filter.slow.clean", `until [ -e "$HOME/go" ]; do sleep 0.05; done; cat`)
	start := d.onTerminal("start")
	start.expect(`\r\x1b\[KTaking a checkpoint: \d+ paths seen`)
	d.write("../home/go", "")
	start.expect(`\r\x1b\[KSession started`)
	start.wantExit(0)
}

func TestDiffOnATerminal(t *testing.T) {
	d := newDesk(t)
	d.git("viberevert", "start")
	d.write("sub/notes.txt", "\x1b]0;title\a\tover\rwritten\u202e\n")
	d.write("name\x1b[2J", "dos\r\n")
	show := func(args ...string) string {
		diff := d.onTerminal(append([]string{"diff"}, args...)...)
		defer diff.wantExit(0)
		return diff.expect("paged to the end")
	}
	d.git("config", "core.pager", `cat; echo "paged to the end"`)
	d.git("config", "color.diff.new", "blue")
	patch := show()
	for _, want := range []string{
		"\x1b[31m-first\x1b[m", "\x1b[34m+" + `\x1b]0;title\a` + "\t" + `over\rwritten\u202e`, `"b/name\033[2J"`,
	} {
		if !strings.Contains(patch, want) {
			t.Errorf("no %q in %q", want, patch)
		}
	}
	d.git("config", "color.ui", "never")
	for _, flag := range []string{"--", "--stat", "--name-status"} {
		if plain := show(flag); strings.ContainsAny(plain, "\x1b\a\u202e") {
			t.Errorf("diff %s lets a control character through: %q", flag, plain)
		}
	}
}

func TestDiffLetsItsPagerQuitEarly(t *testing.T) {
	d := newDesk(t)
	d.git("viberevert", "start")
	d.write("long.txt", strings.Repeat("a line of text\n", 50_000))
	d.git("config", "core.pager", `trap '' INT; head -n 1; read key </dev/tty`)
	diff := d.onTerminal("diff")
	diff.expect("diff --git")
	diff.press("\x03q\r")
	diff.wantExit(0)
}

func TestRollbackAsksAboutUnsureChanges(t *testing.T) {
	for answer, want := range map[string]struct {
		status int
		stays  bool
	}{"t\r": {0, false}, "\r": {0, true}, "what\rKeep\r": {0, true}, "\x04": {2, true}} {
		desk := newDesk(t)
		_, _, _ = desk.try("git-viberevert", "run", "sh", "-c", "touch whose; kill -KILL $PPID")
		rollback := desk.onTerminal("rollback", "--apply")
		rollback.expect(`whose .*(?s:.*)\[t/K\] `)
		rollback.press(answer)
		rollback.expect("(?i)roll(ed )?back")
		rollback.wantExit(want.status)
		if rollback.has("whose") != want.stays {
			t.Errorf("after %q, the file should stay: %v", answer, want.stays)
		}
	}
}
