package check

import (
	"cmp"
	"strings"

	"viberevert/git"
	"viberevert/plumbing/changes"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/rules/report"
)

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
	result := Result{File: targetBase(whole).reportOf(w.Repo.Format, assessment), Settings: settings}
	return Work{
		Result: result, Ignored: set.IgnoredPaths(), Unsure: session.ChangedPaths(objects, unsure), Losses: losses,
	}, err
}

// AssessSession is Assess with a session's task. s may be nil.
func (a *Assessor) AssessSession(set *changes.Set, s *session.Session) (report.Assessment, error) {
	if s == nil {
		return a.Assess(set, "")
	}
	marks, _ := s.Marks() // a damaged timeline must not stop the check
	assessment, err := a.Assess(set, taskOf(s, marks))
	assessment.Task = s.Task
	return assessment, err
}

// taskOf is all that a session has been asked to do: each later prompt widens its task.
func taskOf(s *session.Session, marks []session.Mark) string {
	asked := []string{s.Task}
	for _, mark := range marks {
		if s.Task != "" && mark.Prompt != "" {
			asked = append(asked, mark.Prompt)
		}
	}
	return strings.Join(asked, "\n")
}

// Remaining is what is left of the spans' work: each file that they changed, from before them until now.
// What the user or a rollback has undone since is not part of it.
func Remaining(objects snapshot.Objects, spans []session.Span, now snapshot.Layers) (*changes.Set, error) {
	list, err := remainingChanges(objects, spans, now)
	if err != nil {
		return nil, err
	}
	set, err := changes.Of(objects, list)
	if err != nil {
		return nil, err
	}
	return set, set.AddSubmodules(startTree(spans, now), now.Work)
}

func remainingChanges(objects snapshot.Objects, spans []session.Span, now snapshot.Layers) ([]snapshot.Change, error) {
	net := session.NetChanges(objects, spans)
	if len(spans) == 1 && spans[0].To.Files == now {
		return net, nil // nothing has happened since
	}
	view := objects.View(now)
	remaining := net[:0]
	for _, change := range net {
		present, err := view.At(change.Path)
		if err != nil {
			return nil, err
		}
		if isRemovedByOthers := change.To.HasContent() && present.Kind == snapshot.Absent; !isRemovedByOthers {
			remaining = append(remaining, session.Rebased(objects, change, present.Node))
		}
	}
	return remaining, nil
}

// startTree has the tracked files from before the spans. Without any, nothing has changed since.
func startTree(spans []session.Span, now snapshot.Layers) git.ID {
	if len(spans) == 0 {
		return now.Work
	}
	return spans[0].From.Files.Work
}

// sessionsPart is what remains of a session's own and unsure changes, from the target on.
// others names the files that only somebody else has changed in that time.
func sessionsPart(inspector *target.Inspector) (set *changes.Set, others []string, err error) {
	now, nowErr := inspector.Now()
	all, allErr := inspector.Since()
	query := inspector.Query()
	query.Wanted, query.Joined = inspector.Reaches, true
	spans, spansErr := inspector.Session.Spans(query)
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
		if isSessions[change.Path] {
			continue
		}
		isCheckable := change.To.HasContent() && change.To.Class != snapshot.Ignored
		if isCheckable && !change.From.SameOnDisk(change.To) {
			others = append(others, change.Path)
		}
	}
	set, err = Remaining(inspector.Objects(), spans, now.Files)
	return set, others, err
}
