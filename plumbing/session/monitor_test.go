package session

import (
	"os"
	"os/exec"
	"testing"
	"time"

	"viberevert/plumbing/workspace"
)

func TestTheMonitorOfASilentAgentIsStopped(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	root := t.TempDir()
	check(exec.Command("git", "init", "-q", root).Run())
	w, err := workspace.Open(root)
	check(err)
	defer w.Close()
	_, err = Record(w, Event{Mark: Mark{Kind: TurnMark, Agent: "agent"}})
	check(err)
	started := w.OwnPath("started-monitor")
	check(os.WriteFile(started, nil, 0o600))
	for _, c := range []struct {
		silence time.Duration
		stays   bool
	}{{time.Hour, true}, {0, false}} {
		check(StopUnusedMonitor(w, c.silence))
		if _, err := os.Stat(started); (err == nil) != c.stays {
			t.Errorf("with a limit of %v: %v", c.silence, err)
		}
	}
}
