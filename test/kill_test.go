package test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

var killCount = flag.Uint64("kills", 50, "at how many points the commands are killed, in all")

// killable are the scenarios. Each kills its command once, and checks that running it again gives the exact result.
var killable = map[string]func(m mischief){
	"checkpoint": killCheckpoint,
	"rollback":   killRollback,
	"undo":       killUndo,
	"prune":      killPrune,
	"install":    killInstall,
	"safe copy":  killSafeCopy,
}

func TestKilledCommandsLoseNothing(t *testing.T) {
	need(t, "strace")
	for name, scenario := range killable {
		t.Run(name, func(t *testing.T) {
			forEachSeed(t, (*killCount+uint64(len(killable))-1)/uint64(len(killable)), func(m mischief) {
				scenario(m)
				m.expectSound()
			})
		})
	}
}

// kill runs a command until it dies at a seeded point. After a run that got
// through, again restores the starting position.
func (m mischief) kill(again func(), args ...string) {
	for range 100 {
		if m.tryToKill(append([]string{"git-viberevert"}, args...)) {
			return
		}
		again()
	}
	m.t.Fatal("the command could not be killed")
}

// tryToKill strikes either before one of the program's system calls, or after
// a delay, and then at its git processes too.
func (m mischief) tryToKill(argv []string) (killed bool) {
	delay := time.Hour
	if m.random.IntN(3) == 0 {
		delay = time.Duration(m.random.Int64N(int64(60 * time.Millisecond)))
	} else {
		call := pick(m, "openat", "write", "fsync", "renameat", "renameat", "renameat", "unlinkat", "unlinkat",
			"mkdirat", "fchmod", "fchmodat", "waitid", "symlinkat")
		count := 1 + m.random.IntN(pick(m, 2, 8, 32))
		argv = append([]string{
			"strace", "-f", "-b", "execve", "-o", os.DevNull, "-e",
			fmt.Sprintf("inject=%s:signal=KILL:when=%d", call, count),
		}, argv...)
	}
	process := m.command(argv...)
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	m.check(process.Start())
	timer := time.AfterFunc(delay, func() { _ = syscall.Kill(-process.Process.Pid, syscall.SIGKILL) })
	err := process.Wait()
	timer.Stop()
	exit, failed := errors.AsType[*exec.ExitError](err)
	if failed && !exit.Sys().(syscall.WaitStatus).Signaled() {
		m.t.Fatalf("%s: %v", argv, err)
	}
	return failed
}

func killCheckpoint(m mischief) {
	m.live()
	m.kill(func() { m.act(3) }, "checkpoint")
	before := m.state()
	m.viberevert("checkpoint", "--name", "again")
	m.expectState("after the checkpoint", before)
	m.wreck()
	m.viberevert("rollback", "again", "--apply", "--force")
	m.expectState("after the rollback", before)
}

func killRollback(m mischief) {
	before, damaged := m.wreckedSession()
	m.kill(func() { m.viberevert("undo") }, "rollback", "--apply")
	if _, err := os.Stat(m.at(".git/viberevert/rollback.pending")); err == nil && m.random.IntN(3) == 0 {
		m.viberevert("undo")
		m.expectState("after undoing the half", damaged)
	}
	m.viberevert("rollback", "--apply")
	m.expectState("after the second rollback", before)
	m.viberevert("undo")
	m.expectState("after the undo", damaged)
}

func killUndo(m mischief) {
	before, damaged := m.wreckedSession()
	m.viberevert("rollback", "--apply")
	m.kill(func() { m.viberevert("undo") }, "undo")
	// One that was killed after its last write has finished, and a second would take it back.
	if _, err := os.Stat(m.at(".git/viberevert/rollback.pending")); err == nil || m.state() != damaged {
		m.viberevert("undo")
	}
	m.expectState("after the second undo", damaged)
	m.viberevert("undo")
	m.expectState("after undoing the undo", before)
}

func killPrune(m mischief) {
	m.live()
	m.git("stash", "clear") // a stash that the session drops would not outlast the gc
	m.viberevert("checkpoint", "--name", "kept")
	kept := m.state()
	var previews string
	prepare := func() {
		m.viberevert("checkpoint")
		m.agentSession(2)
		m.dueForThinning()
		m.git("gc", "-q", "--prune=now")
		previews = m.previews()
	}
	prepare()
	m.kill(prepare, "prune", "--apply")
	m.viberevert("prune", "--apply")
	m.git("gc", "-q", "--prune=now")
	if after := m.previews(); after != previews {
		m.t.Fatalf("the rollbacks have changed:\n%s", difference(previews, after))
	}
	if again := m.viberevert("prune"); !strings.Contains(again, "Nothing to prune") {
		m.t.Fatalf("the second prune left work:\n%s", again)
	}
	m.viberevert("rollback", "kept", "--apply", "--force")
	m.expectState("after the rollback", kept)
}

func killInstall(m mischief) {
	m.run("sh", "-ec", `mkdir .claude .cursor; printf '{\r\n\t"model": "x"\r\n}' >.claude/settings.json; `+
		`printf '#!/bin/sh\n' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`)
	// The record has the time of the install.
	state := func() string {
		return m.run("sh", "-c", "find . .git/hooks -name .git -prune -o -name integrations.json -print -o -type f "+
			"-exec cksum {} + -o -print | sort")
	}
	before := state()
	m.viberevert("install", "--all")
	installed := state()
	uninstall := func() {
		if m.viberevert("uninstall", "--all"); state() != before {
			m.t.Fatalf("uninstall left:\n%s", difference(before, state()))
		}
	}
	uninstall()
	m.kill(uninstall, "install", "--all")
	if m.viberevert("install", "--all"); state() != installed {
		m.t.Fatalf("the second install differs:\n%s", difference(installed, state()))
	}
	uninstall()
}
