package test

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

var stepCount = flag.Int("steps", 20, "how many steps are recorded beside a git that cleans")

// stepBesideCleaning writes a few files or a pack's worth, and often content that an earlier step had.
func stepBesideCleaning(step int) string {
	switch step % 10 {
	case 3:
		return fmt.Sprintf("mkdir -p many; cd many; seq -f %d-%%g 40 | split -l1", step)
	case 6:
		return "rm -f many/x*"
	}
	return fmt.Sprintf("echo %d >src/app.txt; echo %d >docs/again", step, step%4)
}

func TestStepsBesideCleaning(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.run("sh", "-ec", projectScript)
	before := s.state()

	var done atomic.Bool
	var loops sync.WaitGroup
	var rounds atomic.Int64
	stop := func() { done.Store(true); loops.Wait() }
	defer stop()
	for _, cleaning := range []string{"repack -adq", "gc -q --prune=now", "prune"} {
		loops.Go(func() {
			for !done.Load() {
				// They may fail on each other's account. The pause lets some steps begin while none runs.
				if s.command("sh", "-c", "git "+cleaning+" && sleep 0.1").Run() == nil {
					rounds.Add(1)
				}
			}
		})
	}
	event := filepath.Join(projectRoot, "test", "testdata", "hook-event")
	s.run(event, "prompt", "go")
	for step := range *stepCount {
		s.run(event, "bash", stepBesideCleaning(step))
	}
	s.run(event, "stop")
	stop()
	t.Logf("%d steps beside %d cleanings", *stepCount, rounds.Load())

	s.expectSound()
	if keeps := s.run("find", ".git/objects", "-name", "*.keep"); keeps != "" {
		t.Errorf("packs are still kept:\n%s", keeps)
	}
	if report, _, _ := s.try("git", "viberevert", "doctor"); strings.Contains(report, "cannot be restored") {
		t.Errorf("doctor finds damage:\n%s", report)
	}
	s.viberevert("rollback", "--apply")
	s.expectState("after the rollback", before)
}
