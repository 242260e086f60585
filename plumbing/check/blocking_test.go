package check

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"viberevert/plumbing/session"
	"viberevert/rules/report"
)

var seeds = flag.Int("seeds", 8, "how many random conversations TestStopsFindWhatAFullCheckFinds plays")

const (
	token      = "ghp_" + "k3Zq8Lw1Xv7Rb2Nd9Tc4Hy6Jm0Pf5Gs8Ua1E"
	oldDefault = "harbour-master-5512"
	envValue   = "lighthouse-keeper-7741"
	guard      = "def delete_note(request):\n    if not request.user.is_admin:\n        raise PermissionDenied()\n"
	deleteNote = "    note = load(request)\n    note.remove()\n"
	oneTest    = "def test_total():\n    assert total_of(3, 4) == 7\n"
	twoTests   = oneTest + "\ndef test_mean():\n    assert mean_of(2, 6) == 4\n"
	leak       = "t = '" + token + "'\n"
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
		"tests/test_sums.py":  {twoTests, oneTest, "", oneTest + "x = 1\n"},
		"tests/test_moved.py": {"", twoTests, "x = 1\n"},
		"fixtures/cases.py":   {"", "check(mean_of(2, 6), 4)\n"},
		"docs/why.md":         {"", "Why\n"},
		"lib/sums.py":         {"def mean_of(a, b):\n    return a\ny = 1\n", "y = 1\n"},
		"lib/moved.py":        {"", "def mean_of(a, b):\n    return b\n", "z = 1\n"},
	},
	"guards": {
		"web/notes.py": {
			guard + deleteNote, "def delete_note(request):\n" + deleteNote,
			"def delete_note(request):\n    require_note_admin(request)\n" + deleteNote,
		},
		"web/rights.py": {"", strings.Replace(guard, "delete_note", "handle", 1) + "    delete_note(request)\n", "x\n"},
	},
	"environment": {
		".env":                 {"", "DB_PASSWORD=" + envValue + "\n", "DB_PASSWORD=" + oldDefault + "\n"},
		"deep/er/.env":         {"", "API_SECRET=" + envValue + "\n"},
		"deep/er/still/one.py": {"", "x = 1\n"},
		".env.example":         {"DB_PASSWORD=" + oldDefault + "\n", "DB_PASSWORD=\n", ""},
		"lib/pasted.py":        {"", "connect('" + envValue + "')\nconnect('" + oldDefault + "')\n", "connect()\n"},
		".gitignore":           {".env\nbuild\n", ".env\nbuild\nlib\n", "build\n"},
	},
	"renames": {
		"old/keys.py":   {lines("key", 30) + leak, "", lines("key", 30)},
		"new/keys.py":   {"", lines("key", 30) + leak, lines("key", 31) + leak},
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
		"package.json":       {`{"version":"1"}`, `{"version":"2"}`, `{"dependencies":{"next":"1"}}`},
		"web/package.json":   {`{"version":"1"}`, `{"version":"2"}`},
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
		"build/made.py": {"", leak},
	},
}

// Configs. With high, deleted files are never set aside, since many of them would block. With quietHigh they are.
const (
	critical  = ""
	high      = "risk: {block_on: high}"
	medium    = "risk: {block_on: medium}"
	quietHigh = high + "\nchecks: {scope_expansion: false}\n" +
		"overrides: {change.mass-deletion: off, path-classifier.generic.migrations: off}"
	raised = "overrides: {tests.removed: critical, auth.guard-removed: critical, scope-expansion.payments: critical, " +
		"dependencies.lockfile-without-manifest: critical}"
	conditional = "custom: [{id: local/both, event: check, level: critical, message: m, " +
		"match: {in: test, with: tests., without: 'docs/*'}}]"
)

var configs = []string{quietHigh, high, medium, critical, raised, conditional, "risk: {block_on: low, warn_on: low}"}

// beginAbout starts a conversation with the first version of each file.
func beginAbout(t *testing.T, seed int, versions map[string][]string, config string) *conversation {
	files := map[string]string{".gitignore": ".env\nbuild\n", ".viberevert.yml": "version: 1\n" + config}
	for name, all := range versions {
		if all[0] != "" {
			files[name] = all[0]
		}
	}
	c := newConversation(t, seed, files)
	c.addHarmless()
	return c
}

// addHarmless makes the next stop write its list.
func (c *conversation) addHarmless() {
	c.call(func() { c.write(fmt.Sprint("data/", c.calls, ".csv"), strings.Repeat(fmt.Sprintln(c.calls), 3)) })
}

// Each story has a file set aside before another change makes it matter. A turn is a list of PATH:VERSION.
var stories = []struct{ topic, config, turns string }{
	{"tests", high, "tests/test_moved.py:1 | tests/test_sums.py:1 | tests/test_moved.py:0"},
	{"tests", high, "fixtures/cases.py:1 | tests/test_sums.py:3 | fixtures/cases.py:0"},
	{"tests", quietHigh, "lib/sums.py:1 | tests/test_sums.py:1 | lib/sums.py:0"},
	{"tests", quietHigh, "lib/moved.py:1 | lib/sums.py:1 tests/test_sums.py:1 | lib/moved.py:0"},
	{"tests", conditional, "docs/why.md:1 | tests/test_sums.py:1 | docs/why.md:0"},
	{"guards", quietHigh, "web/rights.py:1 | web/notes.py:1 | | web/rights.py:0"},
	{"environment", critical, "lib/pasted.py:1 | .env:1"},
	{"environment", critical, "deep/er/.env:1 deep/er/still/one.py:1 | lib/pasted.py:1 | deep/er/still/one.py:0"},
	{"environment", critical, ".gitignore:2 .env:1 | lib/pasted.py:1 | .gitignore:0"},
	{"environment", critical, ".env.example:1 commit | .env:2 lib/pasted.py:1 | | .env:1"},
	{"renames", critical, "old/keys.py:1 | new/keys.py:1 | | old/keys.py:0"},
	{"renames", critical, "old/keys.py:1 | new/keys.py:2 | | old/keys.py:0"},
	{"renames", critical, "old/keys.py:1 new/keys.py:1 | | old/keys.py:0"},
	{"renames", critical, " | user old/keys.py:1 agent old/keys.py:0"},
	{"sweeps", high, "lib/one.py:1 lib/two.py:1 | auth/session.py:1 | | lib/three.py:1 | lib/one.py:0"},
	{"frameworks", high, "middleware.ts:1 | next.config.js:1"},
	{"frameworks", raised, "web/package.json:1 | package-lock.json:1 | | web/package.json:0"},
	{"migrations", quietHigh, "db/migrations/2_second.sql:1 | db/migrations/1_first.sql:1"},
	{"sizes", high, "lib/grown.py:1 | lib/long.py:1 | lib/grown.py:2"},
}

func TestStopsRecallWhatARuleNeeds(t *testing.T) {
	for _, story := range stories {
		t.Run(story.turns, func(t *testing.T) {
			versions := topics[story.topic]
			c := beginAbout(t, 0, versions, story.config)
			var before, after []report.Finding
			for turn := range strings.SplitSeq(story.turns, "|") {
				c.playTurn(turn, versions)
				c.addHarmless()
				before, after = after, c.stop()
				c.prompt()
			}
			if len(before)+len(after) == 0 || reflect.DeepEqual(before, after) {
				t.Errorf("the last turn leaves the findings as they were: %v", after)
			}
		})
	}
}

func (c *conversation) playTurn(turn string, versions map[string][]string) {
	isUsers := false
	for word := range strings.FieldsSeq(turn) {
		name, number, _ := strings.Cut(word, ":")
		version, _ := strconv.Atoi(number)
		switch {
		case word == "user" || word == "agent":
			isUsers = word == "user"
		case word == "commit":
			c.call(c.commit)
		case isUsers:
			c.set(name, versions[name][version])
		default:
			c.call(func() { c.set(name, versions[name][version]) })
		}
	}
}

func (c *conversation) stopFinds(count int) {
	c.Helper()
	if found := c.stop(); len(found) != count {
		c.Fatalf("the stop finds %v, want %d findings", found, count)
	}
}

func TestAStopObeysTheUsersNewConfig(t *testing.T) {
	c := beginAbout(t, 0, nil, critical)
	c.call(func() { c.write("auth/login.py", "x = 1\n") })
	c.stopFinds(0)
	c.write(".viberevert.yml", "version: 1\n"+quietHigh)
	c.prompt()
	c.stopFinds(1)
}

func TestAStopSeesThatALateReportMakesAChangeSure(t *testing.T) {
	c := beginAbout(t, 0, nil, critical)
	slow := session.Mark{Kind: session.StepMark, CallID: "slow", Tool: "tool"}
	c.event(slow)
	c.addHarmless()
	c.write("late.py", leak)
	c.stopFinds(0)
	slow.Kind = session.AfterMark
	c.event(slow)
	c.stopFinds(1)
}

func TestAStopSeesADeletionThatBuildOutputHadHidden(t *testing.T) {
	const rule = "custom: [{id: local/gone, event: check, level: critical, message: m, match: {status: deleted}}]"
	c := beginAbout(t, 0, map[string][]string{"node_modules/ours.js": {"x\n"}}, rule)
	c.call(func() {
		c.remove("node_modules")
		c.commit()
	})
	c.call(func() {
		c.write(".gitignore", "node_modules\n")
		c.write("node_modules/theirs.js", "y\n")
	})
	c.stopFinds(0)
	c.prompt()
	c.call(func() { c.remove("node_modules") })
	c.stopFinds(1)
}

func TestAStopFollowsASubmodule(t *testing.T) {
	const rule = "custom: [{id: local/pinned, event: check, level: critical, message: m, match: {path: pinned}}]"
	c := beginAbout(t, 0, nil, rule)
	git := func(args ...string) {
		identity := []string{"-c", "user.name=a", "-c", "user.email=a@example.com", "-C", c.path("pinned")}
		c.check(exec.Command("git", append(identity, args...)...).Run())
	}
	c.stopFinds(0)
	c.prompt()
	c.call(func() {
		c.write("pinned/one.txt", "1\n")
		git("init", "-q")
		git("commit", "-qm", "first", "--allow-empty")
		c.remove("pinned/one.txt")
		c.commit()
	})
	c.addHarmless()
	c.stopFinds(1)
	c.prompt()
	c.addHarmless()
	c.stopFinds(1)
	c.prompt()
	c.call(func() {
		c.remove("pinned")
		c.commit()
	})
	c.stopFinds(0)
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

func TestStopsFindWhatAFullCheckFinds(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { playConversation(t, seed) })
	}
}

// playConversation changes few files at a time, so that most have been set aside when another needs them.
func playConversation(t *testing.T, seed int) {
	names := slices.Sorted(maps.Keys(topics))
	versions, round := maps.Clone(topics[names[seed%len(names)]]), seed/len(names)
	if round >= len(configs) {
		maps.Copy(versions, topics[names[round%len(names)]])
	}
	c, paths := beginAbout(t, seed, versions, configs[round%len(configs)]), slices.Sorted(maps.Keys(versions))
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
		if c.random.IntN(2) == 0 {
			c.addHarmless()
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
