// Package timeline tells what each step of a session changed, and how risky that was.
package timeline

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"viberevert/git/odb"
	"viberevert/plumbing/changes"
	"viberevert/plumbing/check"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/rules/pack"
	"viberevert/rules/report"
	"viberevert/rules/risk"
	"viberevert/rules/secrets"
)

// Timeline is a session's turns and steps, oldest first.
type Timeline struct {
	Turns []Turn  `json:"turns"`
	Steps []*Step `json:"steps"`
}

// Turn begins with a prompt, or with an agent's first call after a rest.
type Turn struct {
	Turn   int       `json:"turn"`
	Target string    `json:"target"`
	At     time.Time `json:"at"`
	Prompt string    `json:"prompt,omitempty"`
}

// Step is one call, with what changed while it ran. Step 0 holds what run or start recorded without hooks.
type Step struct {
	Turn    int       `json:"turn"`
	Step    int       `json:"step"`
	Target  string    `json:"target"`
	At      time.Time `json:"at"`
	Tool    string    `json:"tool,omitempty"`
	Command string    `json:"command,omitempty"`
	Paths   []string  `json:"paths,omitempty"` // what an edit tool said it would write

	Files        []report.ChangedFile `json:"files"`
	IgnoredFiles []string             `json:"ignored_files,omitempty"`
	Added        int                  `json:"lines_added"`
	Removed      int                  `json:"lines_removed"`
	Risk         pack.Level           `json:"risk_level,omitempty"` // empty without findings
	Findings     []report.Finding     `json:"findings"`
	// UnsureFiles may be the step's work or somebody else's. They count in none of the above.
	UnsureFiles  []string      `json:"unsure_files,omitempty"`
	UnsureReason session.Doubt `json:"unsure_reason,omitempty"`
	Worktree     *string       `json:"worktree,omitempty"` // set if the session began in another
	TakenBack    bool          `json:"taken_back"`
	// Losses are what the step changed although no checkpoint holds it.
	Losses []snapshot.Loss `json:"losses,omitempty"`
	// Thinned says that a checkpoint beside the step is gone, so its changes are mixed with its neighbours'.
	Thinned bool `json:"thinned,omitempty"`

	spans []session.Span
}

// Of reads the timeline of a session, or of one of its steps or turns.
func Of(w *workspace.Workspace, of target.Target) (Timeline, error) {
	marks, err := of.Session.Marks()
	if err != nil {
		return Timeline{}, err
	}
	reading := of.Read(w)
	defer reading.Close()
	var spans []session.Span
	for _, tree := range of.Session.Trees() {
		inTree, err := of.Session.In(tree).Spans(reading.Query())
		if err != nil {
			return Timeline{}, err
		}
		spans = append(spans, inTree...)
	}
	judge, err := check.NewJudge(w, of.Config(w))
	if err != nil {
		return Timeline{}, err
	}
	timeline := outline(of, marks, spans)
	for _, step := range timeline.Steps {
		if err := step.measure(reading.Objects(), judge); err != nil {
			return Timeline{}, err
		}
	}
	return timeline, nil
}

// outline lists the turns and steps, and gives each step its spans.
func outline(of target.Target, marks []session.Mark, spans []session.Span) Timeline {
	timeline := Timeline{Turns: []Turn{}, Steps: []*Step{}}
	byNumber := map[[2]int]*Step{}
	add := func(mark session.Mark, number int) *Step {
		name := target.Target{Session: of.Session, Turn: mark.Turn, Step: number}
		step := &Step{Turn: mark.Turn, Step: number, Target: name.String(), At: mark.At.Truncate(time.Second),
			Tool: mark.Tool, Command: mark.Command, Paths: masked(mark.Paths), Worktree: mark.Worktree}
		timeline.Steps, byNumber[[2]int{mark.Turn, number}] = append(timeline.Steps, step), step
		return step
	}
	for i, mark := range marks {
		if !of.Contains(mark.Turn, mark.Step) {
			continue
		}
		if mark.Turn > 0 && (i == 0 || mark.Turn > marks[i-1].Turn) {
			name := target.Target{Session: of.Session, Turn: mark.Turn}
			timeline.Turns = append(timeline.Turns, Turn{Turn: mark.Turn, Target: name.String(), At: mark.At.Truncate(time.Second), Prompt: mark.Prompt})
		}
		if mark.Kind == session.StepMark {
			add(mark, mark.Step).Thinned = mark.Thinned || i+1 < len(marks) && marks[i+1].Thinned
		}
	}
	for _, span := range spans {
		step := cmp.Or(byNumber[[2]int{span.Turn, span.Step}], byNumber[[2]int{span.Turn, 0}])
		if step == nil {
			step = add(marks[span.Mark], 0)
		}
		step.TakenBack = of.Session.IsTakenBack(span) && (step.TakenBack || len(step.spans) == 0)
		step.spans = append(step.spans, span)
	}
	slices.SortFunc(timeline.Steps, func(a, b *Step) int { return cmp.Or(cmp.Compare(a.Turn, b.Turn), cmp.Compare(a.Step, b.Step)) })
	return timeline
}

// masked hides a key that has become part of a file's name.
func masked(paths []string) (safe []string) {
	for _, path := range paths {
		safe = append(safe, secrets.Mask(path))
	}
	return safe
}

func (s *Step) measure(objects snapshot.Objects, judge *check.Judge) error {
	own, unsure := session.SplitUnsure(s.spans)
	if s.UnsureFiles = masked(session.ChangedPaths(objects, unsure)); len(s.UnsureFiles) > 0 {
		s.UnsureReason = unsure[0].Doubt
	}
	set, err := changes.Of(objects, session.NetChanges(objects, own))
	if err != nil {
		return err
	}
	if s.Losses, err = session.Losses(objects, s.spans); err != nil {
		return err
	}
	assessment, err := judge.Assess(set, "")
	if err != nil {
		return err
	}
	assessment = check.WithMaskedPaths(assessment)
	if s.Files, s.Findings = assessment.ChangedFiles, assessment.Results; len(s.Findings) > 0 {
		s.Risk = assessment.RiskLevel
	}
	s.IgnoredFiles = set.IgnoredPaths()
	for _, file := range set.Files {
		if !file.Ignored && file.Withheld == "" && !set.Exceeds(file.From, risk.MaxFileSize) && !set.Exceeds(file.To, risk.MaxFileSize) {
			added, removed, _, err := set.CountLines(file)
			if err != nil && !errors.Is(err, odb.ErrMissing) {
				return err
			}
			s.Added, s.Removed = s.Added+added, s.Removed+removed
		}
	}
	return nil
}
