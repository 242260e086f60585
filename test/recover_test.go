package test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// withSafeCopy gives a repository a past, and a first safe copy.
func (m mischief) withSafeCopy() {
	m.run(filepath.Join(projectRoot, "test", "testdata", "safe-copies"))
	m.live()
	m.viberevert("checkpoint")
	m.viberevert("recover", "--update")
}

func (m mischief) stateWithRefs() string {
	return m.state() + m.git("for-each-ref") + m.git("stash", "list")
}

func (m mischief) deleteProject() {
	m.run("chmod", "-R", "u+rwx", m.root)
	m.check(os.RemoveAll(m.root))
	m.check(os.Mkdir(m.root, 0o755))
}

// killSafeCopy kills an update, and then the recovery too.
func killSafeCopy(m mischief) {
	m.withSafeCopy()
	var old, latest string
	work := func() {
		old = m.stateWithRefs()
		m.act(6)
		if m.random.IntN(2) == 0 {
			m.viberevert("checkpoint")
		}
		if m.random.IntN(2) == 0 {
			m.git("gc", "-q", "--prune=now")
		}
		latest = m.stateWithRefs()
	}
	work()
	m.kill(work, "recover", "--update")
	m.deleteProject()
	m.kill(m.deleteProject, "recover", ".")
	_, stderr, err := m.try("git-viberevert", "recover", ".")
	if err != nil && !strings.Contains(stderr, "needs no recovery") {
		m.t.Fatalf("the second recovery: %v\n%s", err, stderr)
	}
	if got := m.stateWithRefs(); got != old && got != latest {
		m.t.Fatalf("the recovered state is neither the old one:\n%s\nnor the latest:\n%s",
			difference(old, got), difference(latest, got))
	}
	m.viberevert("recover", "--update")
}

// Each round writes its number into a file, stages it and commits it.
const commitsAndGC = `
for round in $(seq 1 25); do
	echo $round >../next; mv ../next count
	git add count; git commit -qm $round
	if test $((round % 3)) = 0; then git gc -q --prune=now; fi
done`

func TestSafeCopyBesideCommitsAndGC(t *testing.T) {
	forEachSeed(t, max(*killCount/25, 1), func(m mischief) {
		m.run(filepath.Join(projectRoot, "test", "testdata", "safe-copies"))
		m.run("sh", "-ec", "echo 0 >count; git add count; git commit -qm 0; git viberevert run true")
		user := m.command("sh", "-ec", commitsAndGC)
		m.check(user.Start())
		done := make(chan error, 1)
		go func() { done <- user.Wait() }()
		var probes []string
		for len(done) == 0 {
			m.tryToKill([]string{"git-viberevert", "safe-copy", m.root})
			// One that is left to finish may find the repository too busy, but never damaged.
			if m.random.IntN(2) == 0 {
				_, stderr, err := m.try("git-viberevert", "recover", "--update")
				if err != nil && !strings.Contains(stderr, "kept changing") {
					m.t.Errorf("an update beside git failed: %s", stderr)
				}
			}
			probes = append(probes, filepath.Join(m.root, "..", "probe"+strconv.Itoa(len(probes))))
			m.viberevert("recover", ".", "--to", probes[len(probes)-1])
		}
		m.check(<-done)
		for _, probe := range probes {
			(&sandbox{t: m.t, root: probe, env: m.env}).expectMomentOfARound()
		}
	})
}

func (s *sandbox) expectMomentOfARound() {
	s.expectSound()
	number := func(text string) int {
		n, err := strconv.Atoi(strings.TrimSpace(text))
		s.check(err)
		return n
	}
	file := number(s.run("cat", "count"))
	staged, head := number(s.git("show", ":count")), number(s.git("show", "HEAD:count"))
	if file < staged || staged < head || file > head+1 {
		s.t.Fatalf("round %d in the file, %d in the index and %d in HEAD never were together", file, staged, head)
	}
}
