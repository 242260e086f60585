package ui

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"viberevert/plumbing/session"
	"viberevert/plumbing/target"
	"viberevert/plumbing/timeline"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/logview"
	"viberevert/rules/pack"
)

const (
	// sessionEntry is the kind of the row that stands for a whole session.
	sessionEntry timeline.Kind = "session"
	// From clockWidth on, a list has room for times.
	clockWidth = 44

	maxAgentWidth = 16
)

// row is a copy of an entry, so that the screen never reads what a background job writes.
type row struct {
	timeline.Entry
	key                string // the same each time that the timeline is read
	label, color, text string
	isMeasured         bool
}

func newRow(e *timeline.Entry) row {
	r := row{Entry: *e, key: keyOf(e), isMeasured: e.Work != nil || !e.HasChanges()}
	if e.Kind == timeline.TurnEntry {
		r.label, r.color = fmt.Sprint("@t", e.Turn), render.Bold+render.Yellow
		r.text = promptOrNone(e.Prompt)
	} else {
		r.label, r.color, r.text = logview.Describe(e)
	}
	r.text = brief(r.text)
	return r
}

func promptOrNone(prompt string) string { return cmp.Or(prompt, logview.NoPrompt) }

func keyOf(e *timeline.Entry) string {
	switch e.Kind {
	case timeline.TurnEntry, timeline.StepEntry, timeline.CheckpointEntry:
		return string(e.Kind) + e.Target
	case timeline.BlockedEntry:
		return fmt.Sprint(e.Kind, e.SessionID, e.Step, e.At.Unix(), e.Rule)
	}
	return fmt.Sprint(e.Kind, e.Before, e.Commit)
}

// wholeSession is the row that sums up a session.
func wholeSession(s *session.Session) row {
	return row{key: s.ID, Entry: timeline.Entry{
		Kind: sessionEntry, At: s.StartedAt, SessionID: s.ID, Target: s.ID, Prompt: s.Task, Agent: agentOf(s),
	}}
}

func agentOf(s *session.Session) string { return cmp.Or(s.AgentCommand, string(s.Kind)) }

// isAgentWork reports whether the row is a session, a turn or a step.
func (r row) isAgentWork() bool {
	return r.Kind == sessionEntry || r.Kind == timeline.TurnEntry || r.Kind == timeline.StepEntry
}

// noun names an agent's row in a sentence. Work outside any call is named by its turn or its session.
func (r row) noun() string {
	switch {
	case r.Step > 0:
		return fmt.Sprint("step ", r.Step)
	case r.Turn > 0:
		return fmt.Sprint("turn ", r.Turn)
	}
	return "session " + target.Short(r.SessionID)
}

func (r row) title() string {
	switch {
	case r.Kind == timeline.UserEntry:
		return "Your changes"
	case r.Kind == timeline.StepEntry && r.Step == 0 && r.Turn > 0:
		return "Outside the calls of " + r.noun()
	case r.isAgentWork():
		return capitalized(r.noun())
	}
	return capitalized(r.label)
}

func capitalized(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func (r row) draw(cells int) string {
	left, text := " "+paint(r.color, r.label), r.text
	switch {
	case r.Kind == timeline.TurnEntry:
		left, text = left[1:], paint(render.Bold, text)
	case r.TakenBack:
		text = paint(render.Faint, text)
	}
	if cells >= clockWidth {
		left = paint(render.Faint, r.At.Local().Format("15:04 ")) + left
	}
	return spread(left+" "+text, r.badges(), cells)
}

func (r row) badges() string {
	var badges []string
	if r.Damage != "" {
		badges = append(badges, paint(render.Red, "damaged"))
	}
	if r.Work != nil {
		if len(r.Losses) > 0 {
			badges = append(badges, paint(render.Red, "lost"))
		}
		badges = append(badges, riskBadge(r.Risk))
		if len(r.UnsureFiles) > 0 {
			badges = append(badges, paint(render.Yellow, "?"))
		}
	}
	if r.TakenBack {
		badges = append(badges, paint(render.Cyan, "↶"))
	} else if r.Work != nil {
		badges = append(badges, lineCounts(r.Added, r.Removed))
	}
	return joined(badges...)
}

// joined puts a blank between the parts that are not empty.
func joined(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

func riskBadge(level pack.Level) string {
	switch {
	case level.Rank() >= pack.High.Rank():
		return paint(logview.RiskColor(level), "!!")
	case level.Rank() >= pack.Medium.Rank():
		return paint(logview.RiskColor(level), "!")
	}
	return ""
}

func lineCounts(added, removed int) string {
	var plus, minus string
	if added > 0 {
		plus = paint(render.Green, fmt.Sprint("+", added))
	}
	if removed > 0 {
		minus = paint(render.Red, fmt.Sprint("-", removed))
	}
	return joined(plus, minus)
}

// sessionItem is a row of the list of sessions.
type sessionItem struct {
	id, agent, task string
	last            time.Time
	isOpen          bool
}

func newSessionItem(s *session.Session) sessionItem {
	item := sessionItem{id: s.ID, agent: render.Fit(agentOf(s), maxAgentWidth), task: brief(s.Task), last: s.StartedAt}
	if s.Tree() != "" {
		item.task = brief("in " + s.Tree() + ": " + s.Task)
	}
	if last, err := s.LastMark(); err == nil { // damage shows when the session is selected
		item.last = last.At
	}
	item.isOpen = !s.Ended()
	return item
}

func (s sessionItem) draw(cells int) string {
	left := paint(render.Yellow, target.Short(s.id)) + " "
	if cells >= clockWidth && s.task != "" {
		left += paint(render.Cyan, s.agent) + " "
	}
	right := paint(render.Faint, shortTime(s.last))
	if s.isOpen {
		right = paint(render.Green, "● ") + right
	}
	return spread(left+cmp.Or(s.task, s.agent), right, cells)
}

// shortTime is the time of day for today, and else the date.
func shortTime(at time.Time) string {
	at, now := at.Local(), time.Now()
	switch {
	case at.IsZero():
		return ""
	case at.Year() != now.Year():
		return at.Format(time.DateOnly)
	case at.YearDay() != now.YearDay():
		return at.Format("Jan 2")
	}
	return at.Format("15:04")
}
