package test

import (
	"bufio"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// Wherever a watch happens to cut random damage into steps, they add up to all of it.
func TestWatchedDamageGoesBackExactly(t *testing.T) {
	forEachSeed(t, max(*seedCount/10, 1), func(m mischief) {
		m.live()
		before := m.state()
		watch := m.command("git-viberevert", "watch", "--settle", "100ms")
		stderr, err := watch.StderrPipe()
		m.check(err)
		m.check(watch.Start())
		m.t.Cleanup(func() { _ = watch.Process.Kill() }) // it may have ended
		greeting := bufio.NewReader(stderr)
		_, err = greeting.ReadString('\n')
		m.check(err)
		for range 3 {
			m.wreck()
			time.Sleep(time.Duration(m.random.IntN(600)) * time.Millisecond)
		}
		m.check(watch.Process.Signal(os.Interrupt))
		m.check(watch.Wait())
		damaged := m.state()
		m.viberevert("rollback", "@", "--apply")
		m.expectState("after the rollback", before)
		m.viberevert("undo")
		m.expectState("after the undo", damaged)
		m.expectSound()
	})
}

// awaitPatience only keeps a broken test from hanging.
const awaitPatience = time.Minute

// scriptAwait is `await FILE REGEXP`: it waits until another process has written a match into the file.
func scriptAwait(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: await FILE REGEXP")
	}
	pattern := regexp.MustCompile("(?m)" + args[1])
	for deadline := time.Now().Add(awaitPatience); ; time.Sleep(20 * time.Millisecond) {
		text, _ := os.ReadFile(ts.MkAbs(args[0]))
		if pattern.Match(text) {
			return
		}
		if time.Now().After(deadline) {
			ts.Fatalf("%s has no match for %s:\n%s", args[0], args[1], text)
		}
	}
}

// scriptWatch is `watch`: it starts a quick watch, whose process id is $WATCH. All
// that it prints goes to the file $OUT, followed at its end by a line "exit STATUS".
func scriptWatch(ts *testscript.TestScript, _ bool, _ []string) {
	out, err := os.CreateTemp(ts.Getenv("WORK"), "watch")
	ts.Check(err)
	ts.Check(ts.Exec("env"))
	process := exec.Command("env", "git-viberevert", "watch", "--settle", "300ms")
	process.Env = strings.Split(strings.TrimSpace(ts.ReadFile("stdout")), "\n")
	process.Dir, process.Stdout, process.Stderr = ts.MkAbs("."), out, out
	ts.Check(process.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = process.Wait() // the status tells
		_, _ = out.WriteString("exit " + strconv.Itoa(process.ProcessState.ExitCode()) + "\n")
		_ = out.Close()
	}()
	ts.Defer(func() {
		_ = process.Process.Kill() // it may have ended
		<-ended
	})
	ts.Setenv("WATCH", strconv.Itoa(process.Process.Pid))
	ts.Setenv("OUT", out.Name())
	scriptAwait(ts, false, []string{out.Name(), "cannot tell your typing"})
}
