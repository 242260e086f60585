package main

import (
	"fmt"
	"strings"
)

// madeFiles is how many files the agent makes, as when it unpacks a data set.
const madeFiles = 200_000

// stopsSuite times a stop after the agent has made many files, beside one in a tree that has them tracked.
func stopsSuite(b *bench) {
	const session = "stops"
	tracked, made := b.generate(madeFiles), b.generate(100)
	defer tracked.remove()
	defer made.remove()
	defer tracked.hook("session-end", session, `"hook_event_name":"SessionEnd"`)
	defer made.hook("session-end", session, `"hook_event_name":"SessionEnd"`)
	first := made.turn(session, func() {
		for _, file := range tracked.files {
			made.write("data/"+file, made.code(200+made.random.IntN(1800)))
		}
	})
	edits := func(p *project) func() sample {
		return func() sample { return p.turn(session, func() { p.addLine(p.files[0]) }) }
	}
	later := inTurn(b.runs, edits(made), edits(tracked))
	table(fmt.Sprintf("A stop in a session that has made %d files", madeFiles),
		"The first stop", "A later one", "With those files tracked", "Later / tracked")
	row(first, later[0], later[1], ratio(later[0], later[1]))
}

// turn plays a prompt and one command that does some work, and times the stop.
func (p *project) turn(session string, work func()) sample {
	p.hook("turn-start", session, `"hook_event_name":"UserPromptSubmit","prompt":"go on"`)
	p.hook("pre-bash", session, bashCall("make"))
	work()
	p.hook("post-tool", session, strings.Replace(bashCall("make"), "PreToolUse", "PostToolUse", 1))
	return p.hook("stop", session, `"hook_event_name":"Stop"`)
}
