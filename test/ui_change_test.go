package test

import (
	"strings"
	"testing"
)

func (s *screen) apply() {
	s.Helper()
	s.see(`y apply`)
	s.after("y", `^ Done: `)
}

func TestUITakesBackAndUndoes(t *testing.T) {
	d := threeTurns(t)
	before := d.state()
	s := d.browse()
	s.after("u", `╭ Undo`, `!Working out`, `!y apply`)
	s.after("n[x", `Take back turn 2 alone`, `delete +b.txt`, `-text of b`, `y apply`, `!c.txt`)
	s.after("\r"+escapeKey, browsing)
	d.expectState("after a preview", before)

	s.press("x")
	s.apply()
	d.wantFiles("a.txt", "text of a\n", "b.txt", "", "c.txt", "text of c\n")
	s.see(`›@t2 make b +↶`, `rollback took back @2`)
	s.after("u", `recreate +b.txt`)
	s.apply()
	d.expectState("after the undo", before)

	s.after("jX", `Take back step 2 and all after it`)
	s.apply()
	d.wantFiles("a.txt", "text of a\n", "b.txt", "", "c.txt", "")
	s.press("q")
	s.wantExit(0)
}

func TestUIActsOnOneFile(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.write("[ab].txt", "old\n")
	d.write("a.txt", "old\n")
	d.git("add", ".")
	d.git("commit", "-qm", "two files")
	d.agent("one", "prompt", "change both")
	d.agent("one", "bash", "echo new >a.txt; echo new >'[ab].txt'")
	d.agent("one", "stop")
	top := d.root
	d.root += "/sub"
	s := d.browse()
	d.root = top
	s.after("r", `Choose the file`, `›M \[ab\].txt`)
	s.after("r", `Restore \[ab\].txt as it was before turn 1`)
	s.apply()
	d.wantFiles("[ab].txt", "old\n", "a.txt", "new\n")
	s.press("R")
	s.apply()
	d.wantFiles("[ab].txt", "new\n")

	s.after("s", `Stage \[ab\].txt in turn 1`, `\+new`)
	s.apply()
	if staged := d.git("diff", "--cached", "--name-only"); staged != "[ab].txt\n" {
		t.Errorf("staged %q", staged)
	}
	s.press("jx")
	s.apply()
	d.wantFiles("[ab].txt", "new\n", "a.txt", "old\n")
}

func TestUIAppliesOnlyWhatItPreviewed(t *testing.T) {
	d := threeTurns(t)
	s := d.browse()
	s.after("X", `delete +c.txt`, `y apply`)
	d.agent("one", "prompt", "make d")
	d.edit("one", "d.txt", "text of d\n")
	d.agent("one", "stop")
	s.after("y", `Nothing was applied`, `Take back turn 3 and all`, `delete +d.txt`)
	d.wantFiles("c.txt", "text of c\n", "d.txt", "text of d\n")
	s.apply()
	d.wantFiles("b.txt", "text of b\n", "c.txt", "", "d.txt", "")
}

func TestUIOffersWaysPastRefusals(t *testing.T) {
	d := threeTurns(t)
	d.git("add", ".")
	d.git("commit", "-qm", "mine")
	head := d.git("rev-parse", "HEAD")
	s := d.browse()
	s.after("X", `would be refused`, `c leave history alone`, `!y apply`)
	s.press("yc")
	s.apply()
	d.wantFiles("c.txt", "")
	if now := d.git("rev-parse", "HEAD"); now != head {
		t.Errorf("HEAD has moved to %s", now)
	}

	d.agent("one", "prompt", "change a")
	d.edit("one", "a.txt", "the agent's\n")
	d.agent("one", "stop")
	d.write("a.txt", "the user's\n")
	s.after("f", `›@t4`)
	s.after("x", `would be refused`, `a.txt`, `m leave conflict markers`, `!y apply`)
	s.after("m", `y apply`, `<<<<<<<`)
	s.after("y", `Resolve each conflict`, `Press enter`)
	s.after("\r", `status 2`, `Sessions`)
	if text := d.run("cat", "a.txt"); !strings.Contains(text, "<<<<<<<") || !strings.Contains(text, "the user's") {
		t.Errorf("a.txt holds %q", text)
	}
}

func TestUIAsksAboutUnsureChanges(t *testing.T) {
	d := threeTurns(t)
	d.agent("one", "prompt", "serve")
	d.edit("one", "d.txt", "text of d\n")
	d.agent("one", "bash", "nohup sleep 0 >/dev/null &")
	d.write("whose.txt", "unknown\n")
	d.agent("one", "stop")
	s := d.browse()
	s.see(`A whose.txt +\?`)
	s.after("X", `Unsure whose`, `t take the unsure too`)
	s.apply()
	d.wantFiles("d.txt", "", "whose.txt", "unknown\n")
	s.after("X", `t take the unsure too`)
	s.press("t")
	s.apply()
	d.wantFiles("whose.txt", "")
}

func TestUIVerifiesOnTheTerminal(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.write(".viberevert.yml", `version: 1
verify:
  commands: [{command: sh, args: [-c, 'printf "status? "; read status; exit $status']}]
`)
	d.agent("one", "prompt", "make a")
	d.edit("one", "a.txt", "text\n")
	d.agent("one", "stop")
	s := d.browse()
	s.after("x", `y apply`)
	s.after("y", `^status\?`)
	s.after("3\r", `ended with status 3`, `Press enter`)
	s.after("\r", `Sessions`, `status 1`)
	s.press("q")
	s.wantExit(0)
}

func TestUIReturnsToCheckpoint(t *testing.T) {
	d := threeTurns(t)
	s := d.browse()
	d.viberevert("checkpoint", "--name", "good")
	s.see(`saved checkpoint \w+ good`)
	saved := d.state()
	d.write("a.txt", "spoilt\n")
	s.after("\x12", `you a.txt`) // ctrl+r
	s.after("Gx", `no agent's`)
	s.after("kX", `Return to checkpoint`, `-spoilt`)
	s.apply()
	d.expectState("at the checkpoint", saved)
}

func TestUIReachesOtherRepositories(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.git("init", "-q", "../api")
	d.agent("one", "prompt", "change both")
	d.edit("one", "here.txt", "here\n")
	d.edit("one", "../api/there.txt", "there\n")
	d.agent("one", "stop")
	s := d.browse()
	s.see(`A ../api/there.txt`, `\+there`)
	s.after("3Gx", `outside the working tree`)
	s.after("2x", `delete +../api/there.txt`, `-there`)
	s.apply()
	d.wantFiles("here.txt", "", "../api/there.txt", "")
}
