package test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const (
	escapeKey = "\x1b"
	browsing  = `\? keys  q quit` // the last line, while no dialog is open
)

var hookEvent = filepath.Join(projectRoot, "test/testdata/hook-event")

// agent sends the gate one event of a conversation; see testdata/hook-event.
func (d *desk) agent(conversation string, event ...string) {
	d.Helper()
	d.run(append([]string{"AGENT=" + conversation, hookEvent}, event...)...)
}

// edit is an agent's call that writes a file.
func (d *desk) edit(conversation, name, text string) {
	d.Helper()
	d.agent(conversation, "edit", name)
	d.check(os.MkdirAll(filepath.Dir(filepath.Join(d.root, name)), 0o755))
	d.check(os.WriteFile(filepath.Join(d.root, name), []byte(text), 0o644))
	d.agent(conversation, "edited", name)
}

// wantFiles takes pairs of a name and its text, which is empty for a file that must not exist.
func (d *desk) wantFiles(pairs ...string) {
	d.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got, _ := os.ReadFile(filepath.Join(d.root, pairs[i])); string(got) != pairs[i+1] {
			d.Fatalf("%s holds %q, want %q", pairs[i], got, pairs[i+1])
		}
	}
}

// threeTurns has a session whose turns write a.txt, b.txt and c.txt.
func threeTurns(t *testing.T) *desk {
	t.Parallel()
	d := newDesk(t)
	for _, name := range []string{"a", "b", "c"} {
		d.agent("one", "prompt", "make "+name)
		d.edit("one", name+".txt", "text of "+name+"\n")
		d.agent("one", "stop")
	}
	return d
}

func (d *desk) browse() *screen {
	d.Helper()
	s := d.onScreen(80, 24, "ui")
	s.see(`›@t`, `\d files? \+`)
	return s
}

func TestUIBrowses(t *testing.T) {
	d := threeTurns(t)
	before := d.state()
	s := d.browse()
	s.see(`›@t3 make c`, `4 Turn 3`, `A c.txt +\+1`, `1 \+text of c`, `● live`)
	s.after("[", `4 Turn 2`, `\+text of b`, `!● live`)
	s.after("j", `4 Step 2`, `> make b`, `\$ Write b.txt`)
	s.after("\r", `^│  1 \+text of b`, `!Sessions`)
	s.after(escapeKey, `Sessions`)
	s.after("1", `4 Session`, `3 files \+3`)
	s.after("3j", `› ?A b.txt`, `text of b`, `!text of a`)
	s.after("?", `Take back this step`)
	s.after("q", browsing)
	s.after("f", `›@t3`, `● live`)
	s.after("\x1b[<0;5;5M", `4 Turn 1`) // a click on the first row
	s.press("q")
	s.wantExit(0)
	d.expectState("after browsing", before)
}

func TestUIFollows(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	s := d.onScreen(80, 24, "ui")
	s.see("Nothing is recorded yet")
	s.after("xXrRsjkG]\r\t1234nf", "Nothing is recorded yet", browsing)
	d.agent("one", "prompt", "the first")
	d.edit("one", "a.txt", "one\n")
	s.see(`›@t1 the first`, `\+one`)
	d.agent("one", "announce", "slow")
	d.write("slow.txt", "still running\n")
	s.see(`\+still running`)
	d.agent("one", "ran", "slow")
	d.agent("one", "prompt", "the second")
	s.see(`›@t2 the second`)

	s.after("g", `›@t1`)
	d.agent("one", "prompt", "the third")
	s.see(`@t3 the third`, `›@t1`)
	d.agent("two", "prompt", "another session")
	d.edit("two", "b.txt", "two\n")
	s.see(`another session`, `›@t1 the first`)
	s.after("f", `›@t3 the third`) // in the middle of its turn
	d.agent("one", "stop")
	d.edit("two", "b.txt", "two again\n")
	s.see(`›@t1 another session`, `\+two again`)
}

func TestUISearches(t *testing.T) {
	d := threeTurns(t)
	d.agent("one", "end")
	d.agent("two", "prompt", "Something else")
	d.agent("two", "bash", "for n in 1 2; do echo line-$n >made-$n.txt; done")
	s := d.browse()
	s.after("/MAKE b", `›\w{6}@t2 make b`, `1 of 1`, `\+text of b`)
	s.after(escapeKey, `›@t1 Something else`, browsing)
	s.after("/made-2\r", `4 Step 1`, `\+line-2`, browsing)
	s.after("3", `›A made-2.txt`)
	s.after("/make\r", `›@t3 make c`)
	s.after("n", `›@t2 make b`, `Match 2 of 3`)
	s.after("/nowhere\r", `^ No match`, `›@t2 make b`)
}

func TestUIKeepsTextInert(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	const password = "plain-w0rds-in-a-row"
	d.write(".gitignore", ".env\n")
	d.write(".env", "DB_PASSWORD="+password+"\n")
	d.agent("one", "prompt", `日本語 \u001b]0;owned\u0007\u001b[45m \u202eend`)
	d.edit("one", "code.js", "connect('"+password+"')\n\x1b]0;owned\a\tnext\r\n")
	d.agent("one", "announce", "more")
	d.write("name\x1b[45m.txt", "日本語"+strings.Repeat("語", 100)+"\n")
	d.write(".env", "DB_PASSWORD="+password+"\nADDED=unseen-value\n")
	d.agent("one", "ran", "more")
	d.env = append(d.env, "NO_COLOR=1")
	s := d.onScreen(200, 60, "ui")
	s.see(`> 日本語 \\x1b\]0;owned`, `connect\('\[REDACTED\]'\)`, `\+\\x1b\]0;owned\\a +next\\r`,
		`A name\\x1b\[45m.txt`, `added ADDED`, `critical Secret in an added line`)
	s.after("x", `y apply`, `-connect\('\[REDACTED\]'\)`)
	s.after("n/name", `1 of 1`, `name\\x1b`)
	if leak := regexp.MustCompile("\x1b]0;|\u202e|unseen-value|" + password).FindString(s.drawn.String()); leak != "" {
		t.Errorf("the terminal got %q", leak)
	}
	if color := regexp.MustCompile(`\x1b\[([0-9]+;)*[349][0-8](;[0-9]+)*m`).FindString(s.drawn.String()); color != "" {
		t.Errorf("the terminal got the colour %q", color)
	}
}

func TestUIFitsEachSize(t *testing.T) {
	d := threeTurns(t)
	d.agent("one", "prompt", strings.Repeat("日本語 ", 60))
	d.edit("one", "日本語"+strings.Repeat("x", 90), strings.Repeat("語a", 200)+"\n")
	s := d.browse()
	for _, size := range [][2]uint16{{40, 10}, {200, 60}, {71, 16}, {21, 5}, {80, 24}} {
		s.resize(size[0], size[1])
		// Each line but the last is framed, up to the last column.
		s.see(fmt.Sprintf(`\A(?:[╭│╰].*[╮│╯]\n){%d}.*q quit`, size[1]-1),
			`›.*@t4`, fmt.Sprintf(`^╰.{%d}╯$`, size[0]-2))
		for y := range int(size[1]) - 1 {
			if edge := s.cells.CellAt(int(size[0])-1, y); !strings.ContainsAny(edge.Content, "╮│╯") {
				t.Errorf("at %v, line %d ends in %q:\n%s", size, y, edge.Content, s.cells.String())
			}
		}
	}
	s.resize(19, 3)
	s.see("Too small")
	s.press("1234?q/a\r")
	s.resize(80, 24)
	s.see(browsing)
}

func TestUINeedsTerminal(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	if _, stderr, err := d.try("git", "viberevert", "ui"); err == nil || !strings.Contains(stderr, "needs a terminal") {
		t.Errorf("got %v and %q", err, stderr)
	}
	d.root = d.home
	outside := d.onTerminal("ui")
	outside.expect(`viberevert: not inside a git working tree`)
	outside.wantExit(1)
}

// Hooks run git-viberevert, so it must not start the browser's libraries.
func TestUIIsNoPartOfHooks(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"viberevert-ui", "git-viberevert", "viberevert-gate"} {
		_, started, _ := newSandbox(t).try("GODEBUG=inittrace=1", program, "--help")
		if strings.Contains(started, "charm") != (program == "viberevert-ui") {
			t.Errorf("%s starts these packages:\n%s", program, started)
		}
	}
}

func TestUIOutlivesDamageAndRemoval(t *testing.T) {
	d := threeTurns(t)
	d.agent("one", "end")
	d.agent("two", "prompt", "the later one")
	d.edit("two", "d.txt", "text of d\n")
	d.agent("two", "end")
	folders, _ := filepath.Glob(filepath.Join(d.root, ".git/viberevert/sessions/sess_*"))
	d.check(os.WriteFile(filepath.Join(folders[0], "session.json"), []byte("{"), 0o644))
	s := d.browse()
	s.after("1j", `›\w{6} \(damaged\)`, `session.json`, `!text of d`)
	s.after("xsr", `no file here`)
	s.after("k", `text of d`)
	d.check(os.RemoveAll(folders[0]))
	d.viberevert("drop", filepath.Base(folders[1]), "--apply")
	s.see(`Nothing is recorded yet`, `!the later one`)
}
