package logview

import (
	"fmt"
	"strings"
	"time"

	"viberevert/plumbing/target"
	"viberevert/plumbing/timeline"
	"viberevert/porcelain/render"
)

// WriteWhole prints a step, a turn or a session, with nothing cut from its own prompt and command.
func (l *Log) WriteWhole(of target.Target, entries []*timeline.Entry) {
	kind := "session"
	if of.Step > 0 {
		kind = "step"
	} else if of.Turn > 0 {
		kind = "turn"
	}
	fmt.Fprintln(l.Out, l.Colors.Paint(render.Yellow, kind+" "+of.String()))
	if len(entries) == 0 {
		fmt.Fprintln(l.Out, "No steps, and no changes.")
		return
	}
	first := entries[0]
	l.writeField("Agent", first.Agent+inWorktree(first))
	l.writeField("Date", first.At.Local().Format(time.DateTime))
	if of.IsWholeSession() {
		l.writeField("Task", of.Session.Task)
	} else {
		l.writeField("Prompt", first.Prompt)
	}
	if of.Step > 0 {
		l.writeStep(first)
		return
	}
	fmt.Fprintln(l.Out)
	for _, e := range entries {
		if e.Kind != timeline.TurnEntry || of.IsWholeSession() {
			l.Write(e)
		}
	}
}

func (l *Log) writeStep(e *timeline.Entry) {
	if e.Turn > 0 {
		l.writeField("Turn", l.name(turnOf(e)))
	}
	l.writeField("Tool", e.Tool)
	l.writeField("Command", e.Command)
	l.writeField("Paths", strings.Join(e.Paths, "\n"))
	if e.TakenBack {
		l.writeField("Note", "This step has been taken back.")
	}
	for _, caveat := range Caveats(e) {
		l.writeField("Note", caveat)
	}
}

// writeField indents further lines, so that users' text cannot pass for a field or a patch.
func (l *Log) writeField(name, value string) {
	const indent = len("Command: ")
	name += ":"
	for line := range strings.Lines(strings.TrimSpace(value)) {
		fmt.Fprintln(l.Out,
			strings.TrimRight(render.Pad(name, indent)+render.Code(strings.TrimRight(line, "\r\n")), " "))
		name = ""
	}
}
