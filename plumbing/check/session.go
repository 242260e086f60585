package check

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"viberevert/plumbing/changes"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/rules/report"
)

// toldFile, in a session's folder, lists the findings that its agent has been given.
const toldFile = "told.json"

// Work is the check of what a session itself changed.
type Work struct {
	Result
	Ignored []string // changed files that git ignores, which are not checked
}

// OwnWork judges the files that a session itself changed, as they stood at its latest checkpoint.
func OwnWork(w *workspace.Workspace, s *session.Session) (Work, error) {
	whole, err := target.OfSession(w, s)
	if err != nil {
		return Work{}, err
	}
	last, err := lastState(w, s)
	if err != nil {
		return Work{}, err
	}
	objects := w.Reader()
	spans, err := s.Spans(objects, func() (snapshot.State, error) { return last, nil })
	if err != nil {
		return Work{}, err
	}
	set, err := Remaining(objects, spans, last.Files)
	if err != nil {
		return Work{}, err
	}
	policy, err := policyOf(s)
	if err != nil {
		return Work{}, err
	}
	judge, err := NewJudge(w, policy.Settings)
	if err != nil {
		return Work{}, err
	}
	assessment, err := judge.AssessSession(set, s)
	return Work{Result: Result{File: targetBase(whole).describe(w.Repo.Format, assessment), Policy: policy}, Ignored: set.IgnoredPaths()}, err
}

// AssessSession is Assess with a session's task. Each later prompt widens that task's scope. s may be nil.
func (j *Judge) AssessSession(set *changes.Set, s *session.Session) (report.Assessment, error) {
	if s == nil {
		return j.Assess(set, "")
	}
	asked := []string{s.Task}
	marks, _ := s.Marks() // a damaged timeline must not stop the check
	for _, mark := range marks {
		if s.Task != "" && mark.Prompt != "" {
			asked = append(asked, mark.Prompt)
		}
	}
	assessment, err := j.Assess(set, strings.Join(asked, "\n"))
	assessment.Task = s.Task
	return assessment, err
}

// Remaining leads from before the spans to now, in the files that they changed.
// So it leaves out what the user or a rollback has undone since.
func Remaining(objects snapshot.Objects, spans []session.Span, now snapshot.Layers) (*changes.Set, error) {
	list, err := session.NetChanges(objects, spans)
	if err != nil {
		return nil, err
	}
	view := objects.View(now)
	for i := range list {
		entry, err := view.At(list[i].Path)
		if err != nil {
			return nil, err
		}
		list[i].To = entry.Node
	}
	set, err := changes.Of(objects, list)
	if err == nil && len(spans) > 0 {
		err = set.AddSubmodules(spans[0].From.Files, now)
	}
	return set, err
}

// NewlyBlocking returns the blocking findings of a session's own work that its
// agent has not been told, and notes them as told if they will reach it. One
// that was fixed and has come back is new again.
func NewlyBlocking(w *workspace.Workspace, s *session.Session, reachesAgent bool) ([]report.Finding, error) {
	result, err := OwnWork(w, s)
	if err != nil {
		return nil, err
	}
	unlock, err := w.Lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	var told, blocking []string
	if err := workspace.ReadJSON(s.Path(toldFile), &told); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var fresh []report.Finding
	for _, finding := range result.Report.Findings() {
		if finding.Level.Rank() >= result.Settings.Risk.BlockOn.Rank() {
			_, isTold := slices.BinarySearch(told, finding.FindingID)
			if !isTold {
				fresh = append(fresh, finding)
			}
			if isTold || reachesAgent {
				blocking = append(blocking, finding.FindingID)
			}
		}
	}
	if slices.Sort(blocking); slices.Equal(blocking, told) {
		return fresh, nil
	}
	return fresh, workspace.WriteJSON(s.Path(toldFile), blocking)
}
