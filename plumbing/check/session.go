package check

import (
	"cmp"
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
	Unsure  []string // changed files that may be the session's or somebody else's, which are not checked either
	Losses  []snapshot.Loss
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
	spans, err := s.Spans(session.Query{Objects: objects, Joined: true})
	if err != nil {
		return Work{}, err
	}
	own, unsure := session.SplitUnsure(spans)
	set, err := Remaining(objects, own, last.Files)
	if err != nil {
		return Work{}, err
	}
	settings, err := session.ConfigInForce(w, s)
	if err != nil {
		return Work{}, err
	}
	assessor, err := NewAssessor(w, settings.Config)
	if err != nil {
		return Work{}, err
	}
	losses, err := session.Losses(objects, spans)
	if err != nil {
		return Work{}, err
	}
	assessment, err := assessor.AssessSession(set, s)
	result := Result{File: targetBase(whole).describe(w.Repo.Format, assessment), Settings: settings}
	return Work{
		Result: result, Ignored: set.IgnoredPaths(), Unsure: session.ChangedPaths(objects, unsure), Losses: losses,
	}, err
}

// AssessSession is Assess with a session's task. Each later prompt widens that task's scope. s may be nil.
func (j *Assessor) AssessSession(set *changes.Set, s *session.Session) (report.Assessment, error) {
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
	var list []snapshot.Change
	view := objects.View(now)
	for _, change := range session.NetChanges(objects, spans) {
		entry, err := view.At(change.Path)
		if err != nil {
			return nil, err
		}
		if isRemovedByOthers := change.To.HasContent() && entry.Kind == snapshot.Absent; !isRemovedByOthers {
			list = append(list, session.Rebased(objects, change, entry.Node))
		}
	}
	set, err := changes.Of(objects, list)
	if err == nil && len(spans) > 0 {
		err = set.AddSubmodules(spans[0].From.Files, now)
	}
	return set, err
}

// sessionsPart is what remains of a session's own and unsure changes from the target on,
// and names the other files that have changed since.
func sessionsPart(reading *target.Inspector) (set *changes.Set, others []string, err error) {
	now, nowErr := reading.Now()
	all, allErr := reading.Since()
	query := reading.Query()
	query.Wanted, query.Joined = reading.Reaches, true
	spans, spansErr := reading.Session.Spans(query)
	if err := cmp.Or(nowErr, allErr, spansErr); err != nil {
		return nil, nil, err
	}
	isSessions := map[string]bool{}
	for _, span := range spans {
		for _, change := range span.Files {
			isSessions[change.Path] = true
		}
	}
	for _, change := range all {
		isCheckable := change.To.HasContent() && change.To.Class != snapshot.Ignored
		if isCheckable && !isSessions[change.Path] && !change.From.SameOnDisk(change.To) {
			others = append(others, change.Path)
		}
	}
	set, err = Remaining(reading.Objects(), spans, now.Files)
	return set, others, err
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
