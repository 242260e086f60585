package check

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"viberevert/plumbing/restore"
	"viberevert/plumbing/session"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/rules/report"
)

// conversation is an agent and its user in a repository with a private HOME.
type conversation struct {
	*testing.T
	w      *workspace.Workspace
	s      *session.Session
	random *rand.Rand
	calls  int
}

func newConversation(t *testing.T, seed int, files map[string]string) *conversation {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("XDG_STATE_HOME", "")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	c, root := &conversation{T: t, random: rand.New(rand.NewPCG(uint64(seed), 1))}, t.TempDir()
	c.check(exec.Command("git", "init", "-q", root).Run())
	var err error
	c.w, err = workspace.Open(root)
	c.check(err)
	t.Cleanup(c.w.Close)
	for name, text := range files {
		c.write(name, text)
	}
	c.commit()
	c.event(session.Mark{Kind: session.TurnMark, Prompt: "tidy the notes page"})
	return c
}

func (c *conversation) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *conversation) path(name string) string { return filepath.Join(c.w.Repo.Root, name) }

func (c *conversation) write(name, text string) {
	c.check(os.MkdirAll(filepath.Dir(c.path(name)), 0o755))
	c.check(os.WriteFile(c.path(name), []byte(text), 0o644))
}

func (c *conversation) remove(name string) { c.check(os.RemoveAll(c.path(name))) }

func (c *conversation) commit() {
	c.check(c.w.Repo.Command("add", "-A").Run())
	c.check(c.w.Repo.Command("-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "gc.auto=0",
		"-c", "maintenance.auto=false", "commit", "-qm", "work", "--allow-empty").Run())
}

func (c *conversation) event(mark session.Mark) {
	c.Helper()
	mark.Agent = "claude-test"
	recorded, err := session.Record(c.w, session.Event{Mark: mark, AgentName: "claude"})
	c.check(err)
	c.s = recorded.Session
}

// call does work during a call of the agent: an edit of the named files, or else a command.
func (c *conversation) call(work func(), paths ...string) {
	c.calls++
	mark := session.Mark{Kind: session.StepMark, CallID: fmt.Sprint(c.calls), Tool: "tool", Paths: paths}
	c.event(mark)
	work()
	mark.Kind = session.AfterMark
	c.event(mark)
}

// stop ends the turn, and fails unless the check of a stop finds what a full one does.
func (c *conversation) stop() []report.Finding {
	c.Helper()
	c.event(session.Mark{Kind: session.PauseMark})
	found, err := blockingFindings(c.w, c.s, 1)
	c.check(err)
	full, err := OwnWork(c.w, c.s)
	c.check(err)
	want := slices.DeleteFunc(full.Report.Findings(), func(finding report.Finding) bool {
		return finding.Level.Rank() < full.Settings.Risk.BlockOn.Rank()
	})
	report.Sort(want)
	if len(found)+len(want) > 0 && !reflect.DeepEqual(found, want) {
		c.Fatalf("only the stop finds:\n%s\nonly a full check finds:\n%s", lacking(found, want), lacking(want, found))
	}
	return found
}

func lacking(these, others []report.Finding) (text string) {
	for _, finding := range these {
		if !slices.ContainsFunc(others, func(other report.Finding) bool { return reflect.DeepEqual(finding, other) }) {
			text += fmt.Sprintln(finding.ID, finding.Level, finding.Message, finding.Evidence)
		}
	}
	return text
}

func (c *conversation) prompt() { c.event(session.Mark{Kind: session.TurnMark, Prompt: "go on"}) }

func (c *conversation) rollBack() {
	to, err := target.OfSession(c.w, c.s)
	c.check(err)
	to, err = to.At(c.w, 0, 1+c.random.IntN(c.lastMark().Turn))
	c.check(err)
	_, _ = restore.Rollback(c.w, to, restore.Options{Apply: true}) // a conflict is refused, which is as good a case
	c.check(c.s.Reload())
}

func (c *conversation) lastMark() session.Mark {
	last, err := c.s.LastMark()
	c.check(err)
	return last
}

func (c *conversation) set(name, text string) {
	if text == "" {
		c.remove(name)
	} else {
		c.write(name, text)
	}
}
