package test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var (
	seedCount = flag.Uint64("seeds", 40, "how many seeds the property tests try")
	firstSeed = flag.Uint64("first-seed", 1, "the seed to begin with")
)

func forEachSeed(t *testing.T, count uint64, property func(m mischief)) {
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			property(newMischief(newSandbox(t), seed))
		})
	}
}

// wreckedSession records a session of random damage, and returns the states around it.
func (m mischief) wreckedSession() (before, damaged string) {
	m.live()
	before = m.state()
	m.viberevert("start")
	m.wreck()
	m.viberevert("end")
	return before, m.state()
}

func TestRollbackAndUndoAreExact(t *testing.T) {
	forEachSeed(t, *seedCount, func(m mischief) {
		before, damaged := m.wreckedSession()
		m.viberevert("rollback", "--apply")
		m.expectState("after the rollback", before)
		m.viberevert("undo")
		m.expectState("after the undo", damaged)
		m.expectSound()
	})
}

// writeLaterWork adds a text to a file that is there, and writes a new one. It returns the text of each path.
func (m mischief) writeLaterWork() map[string]string {
	written := map[string]string{"later.txt": "a new file\n"}
	if path := m.existing(); m.isRegular(path) {
		written[path] = "a later line\n"
	}
	for path, text := range written {
		old, _ := os.ReadFile(m.at(path))
		m.check(os.WriteFile(m.at(path), append(old, text...), 0o644))
	}
	return written
}

// Whatever came later, a rollback keeps it or refuses untouched, can be undone, and is exact with --force.
func TestLaterWorkIsNeverLost(t *testing.T) {
	forEachSeed(t, *seedCount/2, func(m mischief) {
		before, _ := m.wreckedSession()
		m.act(1 + m.random.IntN(5))
		written := m.writeLaterWork()
		later := m.state()
		_, _, _ = m.try("git-viberevert", "rollback", "--apply") // it may refuse
		for path, want := range written {
			if got, err := os.ReadFile(m.at(path)); !strings.Contains(string(got), want) {
				m.t.Fatalf("straight after the rollback, %q has lost the later work: %q, %v", path, got, err)
			}
		}
		if m.state() != later {
			m.viberevert("undo")
		}
		m.expectState("after a refusal or an undo", later)
		m.viberevert("rollback", "--apply", "--force")
		if m.expectState("after the forced rollback", before); later != before {
			m.viberevert("undo")
			m.expectState("after the last undo", later)
		}
		m.expectSound()
	})
}
