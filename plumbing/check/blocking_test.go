package check

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"viberevert/plumbing/restore"
	"viberevert/plumbing/session"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/rules/report"
)

var seeds = flag.Int("seeds", 8, "how many random conversations TestStopsFindWhatAFullCheckFinds plays")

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

const (
	token      = "ghp_" + "k3Zq8Lw1Xv7Rb2Nd9Tc4Hy6Jm0Pf5Gs8Ua1E"
	envValue   = "lighthouse-keeper-7741"
	guard      = "def delete_note(request):\n    if not request.user.is_admin:\n        raise PermissionDenied()\n"
	deleteNote = "    note = load(request)\n    note.remove()\n"
	twoTests   = "def test_total():\n    assert total_of(3, 4) == 7\n\ndef test_mean():\n    assert mean_of(2, 6) == 4\n"
	oneTest    = "def test_total():\n    assert total_of(3, 4) == 7\n"
	drop       = "CREATE TABLE drafts (id int);\nDROP TABLE drafts;\n"
)

func lines(word string, count int) (text string) {
	for i := range count {
		text += fmt.Sprintf("%s_%d = compute(%d)\n", word, i, i)
	}
	return text
}

// topics are groups of files whose findings depend on one another, with the versions that each can have.
// The first is committed at the start, and an empty one is no file.
var topics = map[string]map[string][]string{
	"tests": {
		"tests/test_sums.py":  {twoTests, oneTest, ""},
		"tests/test_moved.py": {"", twoTests, "def test_other():\n    check(mean_of(2, 6), 4)\n", "x = 1\n"},
		"lib/sums.py":         {"def mean_of(a, b):\n    return a\ny = 1\n", "y = 1\n"},
		"lib/moved.py":        {"", "def mean_of(a, b):\n    return b\n", "z = 1\n"},
	},
	"guards": {
		"web/notes.py": {
			guard + deleteNote, "def delete_note(request):\n" + deleteNote,
			"def delete_note(request):\n    require_note_admin(request)\n" + deleteNote,
		},
		"web/rights.py": {"", strings.Replace(guard, "delete_note", "require_note_admin", 1), "x = 1\n"},
	},
	"environment": {
		".env":                 {"", "DB_PASSWORD=" + envValue + "\n"},
		"deep/er/.env":         {"", "API_SECRET=" + envValue + "\n"},
		"deep/er/still/one.py": {"", "x = 1\n"},
		".env.example":         {"DB_PASSWORD=" + envValue + "\n", "DB_PASSWORD=\n", ""},
		"lib/pasted.py":        {"", "connect('" + envValue + "')\n", "connect()\n"},
		".gitignore":           {".env\nbuild\n", ".env\nbuild\nlib\n", "build\n"},
	},
	"renames": {
		"old/keys.py":   {lines("key", 30) + "t = '" + token + "'\n", "", lines("key", 30)},
		"new/keys.py":   {"", lines("key", 30) + "t = '" + token + "'\n", lines("key", 31) + "t = '" + token + "'\n"},
		"new/plain.py":  {"", lines("key", 30), lines("login", 30), lines("login", 29)},
		"auth/login.py": {lines("login", 30), ""},
		"old/copy.py":   {lines("login", 30), ""},
		"old/" + token:  {"", "x\n"},
	},
	"sweeps": {
		"auth/session.py": {"a = old_name(1)\n", "a = new_name(1)\n"},
		"lib/one.py":      {"b = old_name(2)\n", "b = new_name(2)\n"},
		"lib/two.py":      {"c = old_name(3)\n", "c = new_name(3)\n", "c = new_name(3)\n"},
		"lib/three.py":    {"d = old_name(4)\n", "d = new_name(4)\n", "d = new_name(4)\n"},
		"lib/four.py":     {"e = old_name(5)\n", "e = new_name(5)\n", "e = new_name(5)\n"},
	},
	"frameworks": {
		"package.json":       {`{"dependencies":{"next":"1"}}`, `{"dependencies":{"next":"2"}}`, "{}"},
		"next.config.js":     {"", "export default {}\n"},
		"package-lock.json":  {"{}", `{"lockfileVersion":3}`},
		"middleware.ts":      {"", "export const limit = 1\n"},
		"middleware.test.ts": {"", "run()\n"},
	},
	"migrations": {
		"db/migrations/1_first.sql":  {"", "CREATE TABLE drafts (id int);\n"},
		"db/migrations/2_second.sql": {"", drop},
		"db/mysql/2_second.sql":      {"", drop},
		"billing/invoice.py":         {"", "x = 1\n"},
	},
	"sizes": {
		"lib/long.py":   {lines("long", 2100), lines("long", 10), ""},
		"lib/grown.py":  {"", lines("grown", 500), lines("grown", 50)},
		"build/made.py": {"", "t = '" + token + "'\n"},
	},
}

var configs = []string{
	"risk: {block_on: high}", "risk: {block_on: medium}", "risk: {block_on: low, warn_on: low}", "",
	"overrides: {tests.removed: critical, auth.guard-removed: critical, scope-expansion.payments: critical}",
	"custom: [{id: local/both, event: check, level: critical, message: m, match: {with: tests., without: 'new/*'}}]",
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

func (c *conversation) set(name, text string) {
	if text == "" {
		c.remove(name)
	} else {
		c.write(name, text)
	}
}

func TestStopsFindWhatAFullCheckFinds(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { playConversation(t, seed) })
	}
}

// playConversation changes few files at a time, so that most have been set aside when another needs them.
func playConversation(t *testing.T, seed int) {
	names := slices.Sorted(maps.Keys(topics))
	versions := maps.Clone(topics[names[seed%len(names)]])
	if seed >= len(names) {
		maps.Copy(versions, topics[names[seed/len(names)%len(names)]])
	}
	files := map[string]string{".gitignore": ".env\nbuild\n", ".viberevert.yml": "version: 1\n" + configs[seed%3]}
	for name, all := range versions {
		if all[0] != "" {
			files[name] = all[0]
		}
	}
	c, paths := newConversation(t, seed, files), slices.Sorted(maps.Keys(versions))
	c.call(func() { c.write("data/bulk.csv", "1,2\n") })
	for range 30 {
		for range 1 + c.random.IntN(2) {
			name := pick(c.random, paths)
			change := func() { c.set(name, pick(c.random, versions[name])) }
			switch c.random.IntN(20) {
			case 0:
				c.call(c.commit)
			case 1, 2:
				change() // by the user
			case 3, 4, 5:
				c.call(change, name)
			case 6:
				c.event(session.Mark{Kind: session.StepMark, CallID: "late", Tool: "tool"})
				change()
			case 7:
				c.event(session.Mark{Kind: session.AfterMark, CallID: "late", Tool: "tool"})
			default:
				c.call(change)
			}
		}
		c.stop()
		switch c.random.IntN(20) {
		case 0:
			c.write(".viberevert.yml", "version: 1\n"+pick(c.random, configs))
		case 1:
			c.rollBack()
		}
		c.prompt()
	}
}

func TestAStopJudgesOnlyWhatIsNotSetAside(t *testing.T) {
	c := newConversation(t, 0, map[string]string{"app.py": "x = 1\n", "gone.py": lines("gone", 3)})
	c.call(func() {
		for i := range 2 * minSetAside {
			c.write(fmt.Sprintf("data/%d/row%d.py", i%8, i), fmt.Sprintln("row =", i))
		}
		c.remove("gone.py")
	})
	told := func() (rules []string) {
		c.event(session.Mark{Kind: session.PauseMark})
		fresh, err := NewlyBlocking(c.w, c.s, true)
		c.check(err)
		c.prompt()
		for _, finding := range fresh {
			rules = append(rules, finding.ID+" "+finding.Files[0])
		}
		return rules
	}
	told()
	leak := "t = '" + token + "'\n"
	for i, turn := range []struct{ name, text, want string }{
		{"app.py", leak, "secrets.regex app.py"},
		{"other.py", "y = 1\n", ""},
		{"app.py", "x = 2\n", ""},
		{"app.py", leak, "secrets.regex app.py"},
		{"data/3/row3.py", leak, "secrets.regex data/3/row3.py"},
	} {
		c.call(func() { c.write(turn.name, turn.text) })
		if got := strings.Join(told(), ", "); got != turn.want {
			t.Errorf("turn %d tells %q, want %q", i, got, turn.want)
		}
		screener, err := newScreener(c.w, c.s)
		c.check(err)
		result, err := screener.screenChanged()
		screener.harmless.close()
		c.check(err)
		if len(result.files) > 4 {
			t.Errorf("turn %d judges %d files", i, len(result.files))
		}
	}
	c.stop()
	cache := c.s.Path(fmt.Sprintf(harmlessFile, ""))
	whole, err := os.ReadFile(cache)
	c.check(err)
	misspelled := bytes.ReplaceAll(whole, []byte("app.py"), []byte("apq.py"))
	for _, damaged := range [][]byte{nil, whole[:20], whole[:len(whole)-1], misspelled} {
		c.check(os.WriteFile(cache, damaged, 0o600))
		if found := c.stop(); len(found) != 2 {
			t.Errorf("with a damaged list a stop finds %d secrets, want 2", len(found))
		}
		c.prompt()
	}
}
