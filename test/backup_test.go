package test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Whatever a checkpoint holds passes verification, and comes back as stock git sees it.
func TestEveryCheckpointSurvivesABackup(t *testing.T) {
	forEachSeed(t, *seedCount/4, func(m mischief) {
		m.live()
		// Random contents repeat, and a file with the bytes of an ignored one would stay.
		m.run("sh", "-ec", `git ls-files -zoi --exclude-standard | xargs -0 rm -rf --`)
		saved := refIn(m.viberevert("checkpoint", "--name", "saved"))
		vault := filepath.Join(m.root, "..", "vault.git")
		m.git("init", "-q", "--bare", vault)
		m.viberevert("backup", "push", vault)

		fresh := newSandbox(m.t)
		fresh.viberevert("backup", "fetch", vault)
		fresh.viberevert("rollback", "saved", "--apply", "--force")
		// Two checkpoints of equal files have equal trees.
		restored := refIn(fresh.viberevert("checkpoint"))
		for _, part := range []string{"^2^{tree}", "^3^{tree}", "^{tree}"} {
			if changed := fresh.git("diff", "--stat", saved+part, restored+part); changed != "" {
				m.t.Fatalf("%s differs:\n%s", part, changed)
			}
		}
		if want, got := m.git("ls-files", "--stage", "-v"), fresh.git("ls-files", "--stage", "-v"); want != got {
			m.t.Fatalf("wrong index:\n%s", difference(want, got))
		}
		fresh.expectSound()
	})
}

func refIn(checkpointOutput string) string {
	_, ref, _ := strings.Cut(checkpointOutput, "Ref: ")
	return strings.TrimSpace(ref)
}

// agentSession records turns of random steps, with new files of the user's between them.
func (m mischief) agentSession(turns int) {
	for turn := range turns {
		m.notify("turn-start")
		for range 4 {
			m.notify("before-call")
			m.act(2)
			m.check(os.WriteFile(m.clear(".env"), fmt.Append(nil, m.random.Int()), 0o600))
		}
		m.notify("turn-end")
		m.check(os.WriteFile(m.at(fmt.Sprint("mine-", turn)), m.content(), 0o644))
	}
	m.notify("session-end")
}

// dueForThinning moves every timeline ten days back, and protects no session.
func (m mischief) dueForThinning() {
	m.check(os.WriteFile(m.at(".viberevert.yml"), []byte("{version: 1, retention: {keep_sessions: 0}}"), 0o644))
	m.run("sh", "-ec", `. "$0"; age 10`, filepath.Join(projectRoot, "test", "testdata", "shell", "agent.sh"))
}

var ourIDs = regexp.MustCompile(`(rb|cp)_\w+`)

// previews is what a rollback of the latest session, and of its second turn, would do.
func (m mischief) previews() string {
	return ourIDs.ReplaceAllString(m.viberevert("rollback")+m.viberevert("rollback", "@t2"), "ID")
}

func TestThinningChangesNoRollback(t *testing.T) {
	forEachSeed(t, *seedCount/4, func(m mischief) {
		m.live()
		m.agentSession(3)
		m.dueForThinning()
		m.git("gc", "-q", "--prune=now") // a gc alone changes which dropped stashes can come back
		before := m.previews()
		if pruned := m.viberevert("prune", "--apply"); !strings.Contains(pruned, "Thinned") {
			m.t.Fatalf("nothing was thinned:\n%s", pruned)
		}
		m.git("gc", "-q", "--prune=now")
		if after := m.previews(); after != before {
			m.t.Fatalf("the rollbacks have changed:\n%s", difference(before, after))
		}
	})
}

// The first checkpoint packs the private store, so that dropping it has live objects to copy.
func TestKilledDropLosesNothing(t *testing.T) {
	forEachSeed(t, *killCount/4, func(m mischief) {
		m.live()
		for i := range 120 {
			m.check(os.WriteFile(m.at(fmt.Sprint("private/", i)), fmt.Append(nil, "row ", i), 0o600))
		}
		m.viberevert("checkpoint", "--name", "dropped")
		m.check(os.WriteFile(m.at("private/0"), nil, 0o600))
		m.viberevert("checkpoint", "--name", "kept")
		kept := m.state()
		m.tryToKill([]string{"git-viberevert", "drop", "dropped", "--apply"})
		for _, again := range [][]string{{"checkpoints"}, {"prune", "--apply"}} {
			m.viberevert(again...)
			m.check(os.RemoveAll(m.at("private")))
			m.viberevert("rollback", "kept", "--apply")
			m.expectState("after the kill", kept)
		}
		m.expectSound()
	})
}

func TestBackupLetsGitPromptForCredentials(t *testing.T) {
	passwords := make(chan string, 16)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "" {
			passwords <- password
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="vault"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	push := newDesk(t).onTerminal("backup", "push", server.URL+"/vault.git")
	push.expect("Username for")
	push.press("me\n")
	push.expect("Password for")
	push.press("typed\n")
	push.expect("Authentication failed")
	if got := <-passwords; got != "typed" {
		t.Fatalf("the server got the password %q", got)
	}
}
