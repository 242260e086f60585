// Package logview prints the entries of a timeline.
package logview

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"viberevert/plumbing/session"
	"viberevert/plumbing/target"
	"viberevert/plumbing/timeline"
	"viberevert/porcelain/render"
	"viberevert/rules/pack"
)

const (
	clockLayout = "15:04"
	dayLayout   = "Mon 2006-01-02"
	// MinuteLayout is how lists print a time, in the user's zone. @{...} accepts it.
	MinuteLayout = "2006-01-02 15:04"

	// NoPrompt stands in for a prompt.
	NoPrompt = "(no prompt is recorded)"

	promptLines  = 3
	tallyWidth   = 21 // what most rows need for their files, lines and risk
	minTextWidth = 16
)

// Log prints rows that fit a width, under a line for each day.
type Log struct {
	Out    io.Writer
	Width  int
	Colors render.Colors
	// Qualified puts the session before each step's number. A bare @N would mean the latest session.
	Qualified bool
	// Across says that the entries are of many sessions, newest first. A prompt then heads each run of its steps.
	Across bool

	day, heading string          // the day and the turn that were printed last
	headed       map[string]bool // the turns whose prompts have been printed
}

// Note prints a line of text under a row.
func (l *Log) Note(text string) { l.writeLine("", "", "", text) }

// Write prints one entry.
func (l *Log) Write(e *timeline.Entry) {
	turn := turnOf(e)
	if e.Kind == timeline.TurnEntry && l.headed[turn] {
		return
	}
	if day := e.At.Local().Format(dayLayout); day != l.day {
		if l.day != "" {
			fmt.Fprintln(l.Out)
		}
		fmt.Fprintln(l.Out, l.Colors.Paint(render.Bold, day))
		l.day, l.heading = day, ""
	}
	isNewRun := l.Across && turn != "" && turn != l.heading
	if isNewRun || e.Kind == timeline.TurnEntry {
		l.writePrompt(e, turn)
	}
	if e.Kind != timeline.TurnEntry {
		l.writeRow(e)
	}
}

// turnOf names the turn of an entry, or its session if it has no turns.
func turnOf(e *timeline.Entry) string {
	if e.Of == nil {
		return ""
	}
	return target.Target{Session: e.Of.Session, Turn: e.Turn}.String()
}

func (l *Log) labelWidth() int {
	if l.Qualified {
		return len("ABCDEF@123")
	}
	return len("rollback")
}

// textWidth is what the time and a label leave of a row.
func (l *Log) textWidth(label string) int {
	return max(l.Width-len(clockLayout)-max(len(label), l.labelWidth())-4, minTextWidth)
}

func (l *Log) writeLine(clock, label, labelColor, text string) {
	label = l.Colors.Paint(labelColor, label) + strings.Repeat(" ", max(l.labelWidth()-len(label), 0))
	line := fmt.Sprintf("%s  %s  %s", l.Colors.Paint(render.Faint, render.Pad(clock, len(clockLayout))), label, text)
	fmt.Fprintln(l.Out, strings.TrimRight(line, " "))
}

// name is a target as short as it can be typed here.
func (l *Log) name(full string) string {
	if at := strings.IndexByte(full, '@'); at >= 0 && !l.Qualified {
		return full[at:]
	}
	return target.Short(full)
}

func (l *Log) writePrompt(e *timeline.Entry, turn string) {
	if l.headed == nil {
		l.headed = map[string]bool{}
	}
	l.heading = turn
	l.headed[turn] = true
	clock, label, text := "", l.name(turn), cmp.Or(e.Prompt, NoPrompt)
	if e.Kind == timeline.TurnEntry {
		clock = e.At.Local().Format(clockLayout)
	}
	if l.Across {
		text = render.Fit(e.Agent, minTextWidth) + inWorktree(e) + ": " + text
	}
	lead := "(prompt) "
	for _, line := range render.Wrap(text, l.textWidth(label)-len(lead), promptLines) {
		l.writeLine(clock, label, render.Yellow, l.Colors.Paint(render.Faint, lead)+l.Colors.Paint(render.Bold, line))
		clock, label, lead = "", "", strings.Repeat(" ", len(lead))
	}
}

func inWorktree(e *timeline.Entry) string {
	if e.Worktree == nil || *e.Worktree == "" {
		return ""
	}
	return " in " + *e.Worktree
}

func (l *Log) writeRow(e *timeline.Entry) {
	label, color, text := l.describe(e)
	if l.Across && e.Of == nil && inWorktree(e) != "" {
		text = strings.TrimSpace(inWorktree(e)) + ": " + text
	}
	room := l.textWidth(label)
	tally, tallyCells := l.tally(e)
	if tallyCells > 0 {
		room = max(room-max(tallyCells, tallyWidth)-2, minTextWidth)
		text = render.Pad(render.Fit(text, room), room) + "  " + tally
	} else {
		text = render.Fit(text, room)
	}
	l.writeLine(e.At.Local().Format(clockLayout), label, color, text)
	for _, note := range l.notes(e) {
		for _, line := range render.Wrap(note, l.textWidth(""), 2*promptLines) {
			l.Note(line)
		}
	}
}

// Describe returns the label, its colour and the text of an entry other than a turn, as its session's log has them.
func Describe(e *timeline.Entry) (label, color, text string) { return new(Log).describe(e) }

func (l *Log) describe(e *timeline.Entry) (label, color, text string) {
	switch e.Kind {
	case timeline.StepEntry:
		if label = l.name(e.Target); e.Step == 0 {
			label = "-"
		}
		return label, render.Yellow, Call(e)
	case timeline.UserEntry:
		return "you", render.Cyan, strings.Join(pathsOf(e), ", ")
	case timeline.CommitEntry:
		return "commit", render.Green, fmt.Sprintf("%.7s %s", e.Commit, e.Text)
	case timeline.HeadEntry:
		if e.Commit.IsZero() {
			return "HEAD", render.Green, "on " + e.Branch + ", with no commit yet"
		}
		return "HEAD", render.Green, fmt.Sprintf("on %s at %.7s %s", cmp.Or(e.Branch, "no branch"), e.Commit, e.Text)
	case timeline.BlockedEntry:
		call := strings.TrimSpace(e.BlockID + " " + cmp.Or(e.Tool, "a call"))
		return "blocked", render.Red, fmt.Sprintf("%s: %s (%s)", call, e.Text, e.Rule)
	case timeline.CheckpointEntry:
		return "saved", render.Cyan, strings.TrimSpace("checkpoint " + target.Short(e.Target) + " " + e.Text)
	}
	return string(e.Kind), render.Red, RollbackSummary(e, l.name)
}

// Call returns a step's tool, with its command or its files. A step of a watch has only the files that changed.
func Call(e *timeline.Entry) string {
	if e.Of != nil && e.Of.Kind == session.Watch && e.Work != nil {
		names := strings.Join(slices.Concat(pathsOf(e), e.UnsureFiles), ", ")
		return cmp.Or(names, "(only folders, the index or refs)")
	}
	call := strings.TrimSpace(e.Tool + " " + cmp.Or(e.Command, strings.Join(e.Paths, ", ")))
	return cmp.Or(call, "(outside its calls)")
}

// RollbackSummary says what a rollback took back, or what an undo brought back.
func RollbackSummary(e *timeline.Entry, name func(string) string) string {
	steps := slices.DeleteFunc(slices.Clone(e.Steps), func(step int) bool { return step == 0 })
	verb := "took back "
	if e.Kind == timeline.UndoEntry {
		verb = "brought back "
	}
	switch {
	case e.Kind == timeline.RestoreEntry:
		return "brought files back from " + target.Short(e.Text)
	case e.Kind == timeline.StageEntry:
		return "put " + target.Short(e.Text) + " into the index"
	case len(steps) > 0:
		return verb + name(e.SessionID+"@"+ranges(steps))
	case len(e.Steps) > 0:
		return verb + target.Short(e.SessionID)
	case e.SessionID != "" && len(e.Paths) > 0:
		return verb + "a part of " + target.Short(e.SessionID)
	}
	return "went back to " + target.Short(e.Text)
}

// ranges writes 1, 2, 3 and 5 as "1-3, 5".
func ranges(numbers []int) string {
	var parts []string
	for len(numbers) > 0 {
		run := 1
		for run < len(numbers) && numbers[run] == numbers[0]+run {
			run++
		}
		part := strconv.Itoa(numbers[0])
		if run > 1 {
			part += "-" + strconv.Itoa(numbers[run-1])
		}
		parts, numbers = append(parts, part), numbers[run:]
	}
	return strings.Join(parts, ", ")
}

func pathsOf(e *timeline.Entry) (paths []string) {
	if e.Work == nil {
		return nil
	}
	for _, file := range e.Files {
		if file.PreviousPath != "" {
			file.Path = file.PreviousPath + " => " + file.Path
		}
		paths = append(paths, file.Path)
	}
	return append(paths, e.IgnoredFiles...)
}

// tally returns an entry's counts of files and lines, its risk, and whether it was taken back or thinned.
// cells is the width of the text without its colours.
func (l *Log) tally(e *timeline.Entry) (text string, cells int) {
	add := func(color, part string) {
		if cells > 0 {
			text, cells = text+" ", cells+1
		}
		text, cells = text+l.Colors.Paint(color, part), cells+len(part)
	}
	if files := len(pathsOf(e)); files > 0 {
		add("", render.Count(files, "file"))
		if !e.Uncounted && e.Added+e.Removed > 0 {
			add(render.Green, fmt.Sprint("+", e.Added))
			add(render.Red, fmt.Sprint("-", e.Removed))
		}
	}
	if e.Work != nil && e.Risk != "" {
		add(RiskColor(e.Risk), string(e.Risk))
	}
	// A step with changes has plainly run.
	if e.Asked && cells == 0 {
		add(render.Faint, "(needed consent)")
	}
	if e.TakenBack {
		add(render.Faint, "(taken back)")
	}
	if e.Thinned {
		add(render.Faint, "(thinned)")
	}
	return text, cells
}

// RiskColor is the colour of a level.
func RiskColor(level pack.Level) string {
	if level.Rank() >= pack.High.Rank() {
		return render.Red
	}
	return render.Yellow
}

// notes returns the remarks that go below an entry's row.
func (l *Log) notes(e *timeline.Entry) (notes []string) {
	if e.Kind.IsApply() {
		if len(e.Paths) > 0 {
			notes = append(notes, render.Fit(strings.Join(e.Paths, ", "), l.textWidth("")))
		}
		notes = append(notes, "the state before it is checkpoint "+target.Short(e.Before))
	}
	return append(notes, Caveats(e)...)
}

// Caveats returns a sentence for each part of an entry that is unsure, lost or unreadable.
func Caveats(e *timeline.Entry) (notes []string) {
	if e.Damage != "" {
		notes = append(notes, "Damaged: "+e.Damage)
	}
	if e.Work == nil {
		return notes
	}
	if len(e.UnsureFiles) > 0 {
		count, names := render.Count(len(e.UnsureFiles), "file"), strings.Join(e.UnsureFiles, ", ")
		notes = append(notes, fmt.Sprintf("%s unsure, since %s: %s", count, e.UnsureReason, names))
	}
	for _, loss := range e.Losses {
		notes = append(notes, fmt.Sprintf("Lost, since no checkpoint holds it: %s (%s)", loss.Path, loss.Kind))
	}
	return notes
}
