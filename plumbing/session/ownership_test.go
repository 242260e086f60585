package session

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"viberevert/git"
	"viberevert/git/odb"
)

// timelines reads a story into the timelines of sessions a and b, and finds the mark after which the change came.
//
// Events are parted by semicolons. Each is a kind of mark with its details, after `b:` if it is
// the other session's. `*` is the change, and `hour` lets one pass.
func timelines(t *testing.T, story string) (a, b sessionMarks, changedAfter int64) {
	a, b = sessionMarks{Session: &Session{ID: "a", Kind: Agent}}, sessionMarks{Session: &Session{ID: "b", Kind: Agent}}
	var order int64
	for event := range strings.SplitSeq(story, ";") {
		words, into := strings.Fields(event), &a
		if words[0] == "b:" {
			words, into = words[1:], &b
		}
		switch words[0] {
		case "*":
			changedAfter = order
		case "hour":
			order += int64(time.Hour)
		case "watching":
			into.Kind = Watch
		case "killed":
			into.Interrupted = true
		default:
			order++
			into.marks = append(into.marks, markOf(t, into, words, order))
		}
	}
	return a, b, changedAfter
}

func markOf(t *testing.T, h *sessionMarks, words []string, order int64) Mark {
	mark := Mark{Kind: MarkKind(words[0]), Order: order, Agent: "agent"}
	mark.Commit = odb.Hash(git.SHA1, odb.Blob, fmt.Append(nil, order))
	var last Mark
	if len(h.marks) > 0 {
		last = h.marks[len(h.marks)-1]
	}
	switch mark.Kind {
	case StartMark:
		h.Kind, mark.Agent = Run, ""
	case EndMark, RollbackMark, RolledBackMark, LookMark:
		mark.Agent = ""
	}
	for _, word := range words[1:] {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "edit":
			mark.Paths = strings.Split(value, ",")
		case "of":
			mark.Of, _ = strconv.Atoi(value)
		case "running":
			count, _ := strconv.Atoi(value)
			mark.Running = &count
		case "sub":
			mark.Subagent = value
		case "in":
			mark.Worktree = &value
		case "elsewhere":
			mark.Elsewhere = []string{value}
		case "earlier":
			mark.Earlier = []string{value}
		case "outcome":
			mark.Outcome = Outcome(value)
		case "background":
			mark.Background = true
		case "detached":
			mark.Background, mark.Detached = true, true
		case "no-report":
			mark.NoReport = true
		case "silent-calls-run":
			mark.SilentCallsRun = true
		case "typed":
			mark.Agent = ""
		default:
			t.Fatalf("unknown detail %q", word)
		}
	}
	h.assignNumbers(last, &mark)
	return mark
}

func TestWhose(t *testing.T) {
	user, other := Verdict{Owner: User}, Verdict{Owner: Other}
	step := func(number int) Verdict { return Verdict{Owner: Own, Step: number} }
	unsure := func(number int, doubt Doubt) Verdict { return Verdict{Owner: Unsure, Step: number, Doubt: doubt} }
	f, g, side := subject{file, "src/f"}, subject{file, "g"}, subject{branch, "refs/heads/side"}
	for _, test := range []struct {
		name, story string
		changed     subject
		want        Verdict
	}{
		{"an edit's file", "turn; step edit=src/f; *; after of=1; pause", f, step(1)},
		{"the folder made for it", "turn; step edit=src/f; *; after of=1; pause", subject{file, "src"}, step(1)},
		{"its name in other letters", "turn; step edit=SRC/F; *; after of=1; pause", f, step(1)},
		{"another file during an edit", "turn; step edit=src/f; *; after of=1; pause", g, user},
		{"staging during an edit", "turn; step edit=src/f; *; after of=1; pause", subject{indexEntry, "src/f"}, user},
		{"a commit during an edit", "turn; step edit=src/f; *; after of=1; pause", subject{kind: head}, user},
		{"an edit that was refused", "turn; step edit=src/f; *; after of=1 outcome=not-run; pause", f, user},
		{"an edit that was declined", "turn; step edit=src/f; approval of=1; *; turn", f, unsure(1, DoubtWaiting)},
		{"an edit under older hooks", "turn; step edit=src/f; *; turn", f, step(1)},
		{"a silent edit among heard ones", "step edit=g; after of=1; step edit=src/f; *; turn", f,
			unsure(2, DoubtUnheard)},

		{"a formatter", "turn; step edit=src/f; after of=1; *; step; after of=2; pause", f, step(1)},
		{"a formatter before the stop", "turn; step edit=src/f; after of=1; *; pause", f, step(1)},
		{"another file after an edit", "turn; step edit=src/f; after of=1; *; pause", g, user},
		{"after the next event", "turn; step edit=src/f; after of=1; activity; *; pause", f, user},
		{"after a failed edit", "turn; step edit=src/f; after of=1 outcome=failed; *; pause", f, user},
		{"no event follows an edit", "turn; step edit=src/f; after of=1; *; turn", f, unsure(1, DoubtUnheard)},

		{"a command", "turn; step; *; after of=1; pause", f, step(1)},
		{"a command's commit", "turn; step; *; after of=1; pause", subject{kind: head}, step(1)},
		{"a failed command", "turn; step; *; after of=1 outcome=failed; pause", f, step(1)},
		{"before the first call", "turn; *; step; after of=1; pause", f, user},
		{"between calls", "turn; step; after of=1; *; step; after of=2; pause", f, user},
		{"a turn with no call", "turn; *; pause", f, user},
		{"after the stop", "turn; step; pause; *; turn", f, user},
		{"up to an interrupt", "turn; step; *; interrupt; turn", f, step(1)},
		{"after an interrupt", "turn; step; interrupt; *; turn", f, user},
		{"up to the stop", "turn; step; step; *; pause", f, step(2)},
		{"a prompt in the middle of a command", "turn; step; turn; *; after of=1; pause", f, step(1)},
		{"an end that is never heard", "turn; step; *; turn", f, unsure(1, DoubtUnheard)},
		{"an end that is not heard yet", "turn; step; *", f, unsure(1, DoubtUnheard)},
		{"the agent leaves mid-command", "turn; step; *; end", f, unsure(1, DoubtUnheard)},
		{"after a resume", "turn; step; end; *; turn", f, user},
		{"a call that another hook denied", "turn; step; step; after of=2; *; pause", f, unsure(1, DoubtUnheard)},
		{"a call that reports no end", "turn; step no-report; *; activity; pause", f, step(1)},
		{"after such a call", "turn; step no-report; activity; *; pause", f, user},

		{"a question that is declined", "turn; step; approval of=1; *; interrupt", f, unsure(1, DoubtWaiting)},
		{"a refusal that the agent reports", "turn; step; approval of=1; *; interrupt outcome=not-run", f, user},
		{"a question that is accepted", "turn; step; approval of=1; *; after of=1; pause", f, step(1)},
		{"typed during the question", "turn; step; approval of=1; *; after of=1 earlier=g; pause", g,
			unsure(1, DoubtWaiting)},

		{"a batch's first edit", "turn; step edit=src/f; step edit=g; *; after of=1; after of=2", f, step(1)},
		{"a batch's second edit", "turn; step edit=src/f; step edit=g; *; after of=1; after of=2", g, step(2)},
		{"a batch's first command", "turn; step; step; *; after of=1; after of=2", f, step(1)},
		{"a batch's second command", "turn; step; step; after of=1; *; after of=2", f, step(2)},
		{"an edit beside a command", "turn; step edit=src/f; step; *; after of=2; after of=1", f, step(1)},

		{"a subagent outlives the stop",
			"turn; step sub=x; pause; *; after of=1 sub=x; subagent-end sub=x", f, step(1)},
		{"after a subagent's end", "turn; pause; step sub=x; subagent-end sub=x; *; turn", f, user},
		{"a subagent's end is not its parent's", "turn; step; subagent-end sub=x; *; after of=1", f, step(1)},
		{"a subagent's call whose end is not heard", "turn; step; after of=1; step sub=x; pause; *; turn", f,
			unsure(2, DoubtUnheard)},
		{"a subagent under older hooks", "turn; step sub=x; pause; *; turn", f, user},

		{"a background command", "turn; step background; after of=1; pause; *; turn", f, unsure(1, DoubtBackground)},
		{"a command beside it", "turn; step background; after of=1; step; *; after of=2", f, step(2)},
		{"an edit beside it", "turn; step background; after of=1; step edit=g; *; after of=2", f,
			unsure(1, DoubtBackground)},
		{"after its notification", "turn; step background; after of=1; activity of=1; *; pause", f, user},
		{"a stop that counts none", "turn; step background; after of=1; pause running=0; *; turn", f, user},
		{"a stop that counts one", "turn; step; after of=1; pause running=1; *; turn", f, unsure(1, DoubtBackground)},
		{"a process left with &", "turn; step detached; after of=1; pause running=0; *; turn", f,
			unsure(1, DoubtBackground)},
		{"a command that outlasts the turn", "turn; step; pause silent-calls-run; *; turn", f,
			unsure(1, DoubtBackground)},
		{"an end that comes late", "turn; step; interrupt; *; after of=1", f, unsure(1, DoubtBackground)},
		{"our own rollback", "turn; step background; after of=1; rollback; *; rolled-back", f, user},
		{"after our rollback", "turn; step background; after of=1; rollback; rolled-back; *", f,
			unsure(1, DoubtBackground)},

		{"run", "start; *; end", f, step(0)},
		{"a killed run", "start; *; end; killed", f, unsure(0, DoubtKilled)},
		{"run, once hooks are heard", "start; activity; *; turn; pause; end", f, user},
		{"run around older hooks", "start; step; *; end", f, step(1)},
		{"a typed command", "start; step typed; *; step typed; end", f, step(1)},

		{"another's command", "turn; b: step; *; b: after of=1; pause", f, other},
		{"two commands", "step; b: step; *; b: after of=1; after of=1", f, unsure(1, DoubtOverlap)},
		{"a command after the other's", "step; b: step; b: after of=1; *; after of=1", f, step(1)},
		{"another's edit during a command", "step; b: step edit=src/f; *; b: after of=1; after of=1", f, other},
		{"an edit during another's command", "b: step; step edit=src/f; *; after of=1; b: after of=1", f, step(1)},
		{"two edits of one file", "step edit=g; b: step edit=g; *; after of=1; b: after of=1", g,
			unsure(1, DoubtOverlap)},
		{"beside another's silent command", "step background; after of=1; b: step; *", f, unsure(1, DoubtBackground)},
		{"beside an agent that died long ago", "b: step; hour; step; *; after of=1", f, step(1)},

		{"a watch", "start; watching; *", f, step(1)},
		{"a watch's later step", "start; watching; step typed; after; *; step typed", f, step(2)},
		{"a watch during a rollback", "start; watching; rollback; *; rolled-back", f, user},
		{"a killed watch", "start; watching; *; end; killed", f, unsure(1, DoubtKilled)},
		{"a watch beside a running call", "start; watching; b: step; *", f, other},
		{"a watch beside an edit of another file", "start; watching; b: step edit=g; *", f, step(1)},
		{"a watch beside a call long silent", "start; watching; b: step; hour; after; *", f, unsure(1, DoubtOverlap)},
		{"a call beside a watch", "b: start; b: watching; step; *; after of=1", f, step(1)},
		{"between calls beside a watch", "b: start; b: watching; step; after of=1; *; pause", f, user},

		{"a branch of its own", "step; *; after of=1", side, step(1)},
		{"another tree's branch", "step elsewhere=refs/heads/side; *; after of=1", side, other},
		{"a sandbox's placeholder", "step; *; after of=1", subject{placeholder, ".aws"}, other},
		{"a call that ends in another tree", "step; *; after of=1 in=w", f, unsure(1, DoubtUnheard)},
		{"a call in another tree", "turn; step in=w; *; after of=1 in=w; pause", f, user},
	} {
		t.Run(test.name, func(t *testing.T) {
			a, b, changedAfter := timelines(t, test.story)
			var got Verdict
			for _, i := range intervalsOf(a, []sessionMarks{b}, "", true) {
				if i.from.Order <= changedAfter {
					got = i.whose(test.changed)
				}
			}
			if got.Turn = 0; got != test.want {
				t.Errorf("%s: got %+v, want %+v", test.story, got, test.want)
			}
		})
	}
}
