package test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// notify records an event of an agent's hooks.
func (m mischief) notify(kind string) {
	notice, err := json.Marshal(map[string]string{"kind": kind, "agent": "claude", "dir": m.root, "tool": "Bash"})
	m.check(err)
	record := m.command("git-viberevert", "record")
	record.Stdin = strings.NewReader(string(notice))
	m.check(record.Run())
}

// Turn by turn or several at once, a rollback leads to the state at the turn's prompt.
func TestTurnsAreTakenBackExactly(t *testing.T) {
	forEachSeed(t, *seedCount/4, func(m mischief) {
		m.live()
		var atPrompt []string
		for range 4 {
			atPrompt = append(atPrompt, m.state())
			m.notify("turn-start")
			for range 2 {
				m.notify("before-call")
				m.act(3)
			}
			m.notify("turn-end")
		}
		for turn, want := range slices.Backward(atPrompt) {
			if turn == 0 || m.random.IntN(2) == 0 {
				m.viberevert("rollback", fmt.Sprint("@t", turn+1), "--apply")
				m.expectState(fmt.Sprint("before turn ", turn+1), want)
			}
		}
		m.expectSound()
	})
}

// Agent and user edit their own lines of one file, and the agent also writes old versions over it.
func TestUsersLinesOutliveTheSession(t *testing.T) {
	forEachSeed(t, *seedCount/4, func(m mischief) {
		const turns, gap = 4, 4
		write := func(lines []string) {
			m.check(os.WriteFile(m.at("shared"), []byte(strings.Join(lines, "\n")), 0o644))
		}
		var lines []string
		for i := range 2 * turns * gap {
			lines = append(lines, fmt.Sprint(i))
		}
		write(lines)
		want, versions := slices.Clone(lines), [][]string{slices.Clone(lines)}
		for turn := range turns {
			m.notify("before-call")
			if m.random.IntN(2) == 0 {
				lines = slices.Clone(pick(m, versions...))
			} else {
				lines[2*turn*gap] = "agent"
			}
			write(lines)
			m.notify("turn-end")
			versions = append(versions, slices.Clone(lines))
			if own := (2*turn + 1) * gap; m.random.IntN(3) > 0 {
				lines[own], want[own] = "user", "user"
				write(lines)
			}
		}
		m.viberevert("rollback", "--apply")
		if got := m.run("cat", "shared"); got != strings.Join(want, "\n") {
			m.t.Fatal(difference(strings.Join(want, "\n"), got))
		}
	})
}

// The disk's clock lags behind the system's, so a file that is written right after a hook can seem older than the step.
func TestFileWrittenRightAfterTheHookIsTheAgents(t *testing.T) {
	forEachSeed(t, 1, func(m mischief) {
		m.git("commit", "-qm", "start", "--allow-empty")
		before := m.state()
		for i := range 20 {
			m.notify("before-call")
			m.notify("before-call") // with nothing to store, this one returns at once
			file := m.clear(fmt.Sprint("new", i, "/file"))
			m.check(os.WriteFile(file, []byte(fmt.Sprint(i)), 0o644))
			time.Sleep(5 * time.Millisecond) // the chmod then looks like a later move
			m.check(os.Chmod(file, 0o755))
		}
		m.notify("turn-end")
		m.viberevert("rollback", "--apply")
		m.expectState("after the rollback", before)
	})
}
