package test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Every write of a conversation goes into a line, or a new file, of its own, so that each can be looked for later.
const (
	sharedFiles = 3
	lineGap     = 4 // keeps two writes from touching, which git could not merge
	moves       = 45
)

// write is a piece of text, with who wrote it and who could be mistaken for its author.
type write struct {
	file, text string
	author     *actor // nil for the user
	doubters   []*actor
}

// actor is a scripted agent.
type actor struct {
	name    string
	working bool
	call    map[string]any // the fields of the call that runs, if one does
	editing string         // the file that this call names
	// justEdited is the file of its last edit, until its next event.
	justEdited string
	// inBackground and declined say that whatever nobody else claims is unsure.
	inBackground, declined bool
}

func (a *actor) inCommand() bool { return a.call != nil && a.editing == "" }

// conversation interleaves two agents and the user in one tree, and knows who wrote what.
type conversation struct {
	mischief
	actors []*actor
	writes []write
	calls  int
	// userCommits is false where the first agent commits instead.
	userCommits bool
	wantHead    string
}

func (c *conversation) fire(a *actor, event, name string, fields map[string]any) {
	payload := map[string]any{"session_id": a.name, "cwd": c.root, "hook_event_name": name}
	for key, value := range fields {
		payload[key] = value
	}
	data, err := json.Marshal(payload)
	c.check(err)
	gate := c.command("viberevert-gate", event)
	gate.Stdin = strings.NewReader(string(data))
	if out, err := gate.CombinedOutput(); err != nil {
		c.t.Fatalf("%s: %v\n%s", data, err, out)
	}
	a.justEdited = ""
	c.t.Log(a.name, name, fields)
}

func (c *conversation) anyFile() string {
	if c.random.IntN(3) == 0 {
		return fmt.Sprintf("new%d/file", c.random.Uint32())
	}
	return fmt.Sprint("shared", c.random.IntN(sharedFiles))
}

func (c *conversation) write(file string, author *actor, doubters ...*actor) {
	w := write{file: file, text: fmt.Sprintf("<write %d>", len(c.writes)), author: author, doubters: doubters}
	lines := []string{w.text}
	if data, err := os.ReadFile(c.at(file)); err == nil && strings.HasPrefix(file, "shared") {
		lines = strings.Split(string(data), "\n")
		lines[len(c.writes)*lineGap] = w.text
	} else if err == nil {
		return
	}
	c.check(os.WriteFile(c.clear(file), []byte(strings.Join(lines, "\n")), 0o644))
	c.writes = append(c.writes, w)
	c.t.Log("writes", w.file, w.text, author != nil)
}

// isNamed reports whether an edit of somebody else's has just claimed a file.
func (c *conversation) isNamed(file string, by *actor) bool {
	return slices.ContainsFunc(c.actors, func(a *actor) bool {
		claims := a.editing == file || a.justEdited == file
		return a != by && claims
	})
}

func (c *conversation) those(test func(*actor) bool) []*actor {
	return slices.DeleteFunc(slices.Clone(c.actors), func(a *actor) bool { return !test(a) })
}

func (c *conversation) userActs() {
	file := c.anyFile()
	if len(c.those((*actor).inCommand)) > 0 || c.isNamed(file, nil) {
		return // by design, this would be the agent's
	}
	doubters := c.those(func(a *actor) bool { return a.inBackground || a.declined })
	if c.userCommits && len(doubters) == 0 && c.random.IntN(4) == 0 {
		file = fmt.Sprint("committed", len(c.writes))
		c.write(file, nil)
		c.git("add", file)
		c.git("commit", "-qm", "mine", file)
		c.wantHead = c.git("rev-parse", "HEAD")
		return
	}
	c.write(file, nil, doubters...)
}

func (c *conversation) agentActs(a *actor) {
	switch {
	case !a.working:
		c.fire(a, "turn-start", "UserPromptSubmit", map[string]any{"prompt": fmt.Sprint("go on ", c.calls)})
		a.working, a.declined = true, false
	case a.call == nil:
		c.beginCall(a)
	default:
		c.work(a)
		c.endCall(a)
	}
}

func (c *conversation) beginCall(a *actor) {
	c.calls++
	call := map[string]any{
		"tool_use_id": fmt.Sprint("call", c.calls), "tool_name": "Bash",
		"tool_input": map[string]any{"command": "make"},
	}
	switch file := c.anyFile(); c.random.IntN(12) {
	case 0:
		c.fire(a, "stop", "Stop", map[string]any{"background_tasks": []any{}})
		a.working, a.inBackground = false, false
	case 1:
		c.fire(a, "pre-bash", "PreToolUse", call) // and is declined, in an agent that then says nothing
		a.working, a.declined = false, true
	case 2:
		call["tool_input"] = map[string]any{"command": "make serve", "run_in_background": true}
		c.fire(a, "pre-bash", "PreToolUse", call)
		c.fire(a, "post-tool", "PostToolUse", call)
		a.inBackground = true
	case 3:
		call["tool_input"] = map[string]any{"command": "ls"}
		c.fire(a, "pre-bash", "PreToolUse", call)
	case 4, 5, 6, 7:
		c.fire(a, "pre-bash", "PreToolUse", call)
		a.call = call
	default:
		if !c.isNamed(file, a) {
			call["tool_name"], call["tool_input"] = "Write", map[string]any{"file_path": c.at(file), "content": "x"}
			c.fire(a, "pre-edit", "PreToolUse", call)
			a.call, a.editing = call, file
		}
	}
}

func (c *conversation) work(a *actor) {
	if a.editing != "" {
		c.write(a.editing, a)
		return
	}
	var doubters []*actor
	if rivals := c.those(func(other *actor) bool { return other.inCommand() || other.declined }); len(rivals) > 1 {
		doubters = rivals
	}
	if file := c.anyFile(); !c.isNamed(file, a) {
		c.write(file, a, doubters...)
	}
	if !c.userCommits && a == c.actors[0] && doubters == nil && c.random.IntN(3) == 0 {
		c.git("commit", "-qam", "agent", "--allow-empty")
	}
}

func (c *conversation) endCall(a *actor) {
	switch {
	case c.random.IntN(5) == 0:
		c.fire(a, "interrupt", "Interrupt", nil)
		a.working = false
	case a.editing != "":
		c.fire(a, "post-edit", "PostToolUse", a.call)
		a.justEdited = a.editing
	default:
		c.fire(a, "post-tool", "PostToolUse", a.call)
	}
	a.call, a.editing = nil, ""
}

func (c *conversation) play() {
	for i := range sharedFiles {
		var lines []string
		for line := range (moves + 2*len(c.actors)) * lineGap {
			lines = append(lines, fmt.Sprint(line))
		}
		c.check(os.WriteFile(c.at(fmt.Sprint("shared", i)), []byte(strings.Join(lines, "\n")), 0o644))
	}
	c.git("add", ".")
	c.git("commit", "-qm", "start")
	c.wantHead = c.git("rev-parse", "HEAD")
	for _, a := range c.actors {
		c.agentActs(a)
	}
	for range moves {
		if c.random.IntN(3) == 0 {
			c.userActs()
		} else {
			c.agentActs(pick(c.mischief, c.actors...))
		}
	}
	for _, a := range c.actors {
		if a.call != nil {
			c.agentActs(a)
		}
		if a.working {
			c.fire(a, "stop", "Stop", map[string]any{"background_tasks": []any{}})
		}
	}
}

// expect fails unless exactly those writes are gone that should be.
func (c *conversation) expect(moment string, isGone func(write) bool) {
	for _, w := range c.writes {
		data, _ := os.ReadFile(c.at(w.file))
		if gone := !strings.Contains(string(data), w.text); gone != isGone(w) {
			c.t.Fatalf("%s, %s in %s: gone is %v\n%s",
				moment, w.text, w.file, gone, c.viberevert("log", c.firstSession()))
		}
	}
	if head := c.git("rev-parse", "HEAD"); head != c.wantHead {
		c.t.Fatalf("%s, HEAD is %s, not %s", moment, head, c.wantHead)
	}
}

func (c *conversation) firstSession() string {
	var sessions []struct{ ID string }
	c.check(json.Unmarshal([]byte(c.viberevert("sessions", "--json")), &sessions))
	return sessions[len(sessions)-1].ID
}

// Straight after a rollback, none of the user's bytes is gone, none of the agent's is left, and all doubt is told.
func TestRollbackTakesOnlyTheAgentsWork(t *testing.T) {
	forEachSeed(t, *seedCount/4, func(m mischief) {
		c := &conversation{mischief: m, actors: []*actor{{name: "first"}}, userCommits: m.random.IntN(3) > 0}
		if m.random.IntN(2) == 0 {
			c.actors = append(c.actors, &actor{name: "second"})
		}
		c.play()
		first := c.actors[0]
		isUnsure := func(w write) bool { return slices.Contains(w.doubters, first) }
		stdout, stderr, err := c.try("git-viberevert", "rollback", c.firstSession(), "--apply")
		status, wantStatus := 0, 0
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			status = exit.ExitCode()
		}
		if slices.ContainsFunc(c.writes, isUnsure) {
			wantStatus = 2
		}
		if status != wantStatus {
			c.t.Fatalf("the rollback exits %d, not %d\n%s%s", status, wantStatus, stdout, stderr)
		}
		c.expect("after the rollback", func(w write) bool { return w.author == first && !isUnsure(w) })
		c.viberevert("rollback", c.firstSession(), "--apply", "--unsure", "take")
		c.expect("with the unsure changes taken", func(w write) bool { return w.author == first || isUnsure(w) })
		c.expectSound()
	})
}
