package timeline

import (
	"slices"

	"viberevert/plumbing/check"
	"viberevert/plumbing/places"
	"viberevert/plumbing/scan"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/rules/report"
)

// Progress is how far an open session has come.
type Progress struct {
	Session *session.Session
	Last    session.Mark
	// Changes are the session's own, and Ignored names those among them that are not checked.
	Changes report.Assessment
	Ignored []string
	Unsure  []string // changed files that may be the session's or somebody else's
	Losses  []snapshot.Loss
	// Elsewhere names the changed files outside this working tree.
	Elsewhere []string
}

// Present lists the open sessions, newest first, and what a checkpoint taken now would leave out.
func Present(w *workspace.Workspace) (open []Progress, notStored []scan.Skipped, err error) {
	sessions, err := session.ListOpen(w)
	if err != nil {
		return nil, nil, err
	}
	now, err := w.Peek(workspace.CaptureOptions{Rules: target.Target{}.Config(w).Rollback, FollowUp: true})
	if err != nil {
		return nil, nil, err
	}
	defer now.Close()
	for _, s := range sessions {
		progress, err := progressOf(w, s, now)
		if err != nil {
			return nil, nil, err
		}
		open = append(open, progress)
	}
	return open, now.Skipped, nil
}

func progressOf(w *workspace.Workspace, s *session.Session, now *workspace.Capture) (Progress, error) {
	last, err := s.LastMark()
	if err != nil {
		return Progress{}, err
	}
	spans, err := s.Spans(session.Query{Objects: now.Objects, Now: now.Scanned, Joined: true})
	if err != nil {
		return Progress{}, err
	}
	own, unsure := session.SplitUnsure(spans)
	set, err := check.Remaining(now.Objects, own, now.State.Files)
	if err != nil {
		return Progress{}, err
	}
	assessor, err := check.NewAssessor(w, target.Target{Session: s}.Config(w))
	if err != nil {
		return Progress{}, err
	}
	losses, err := session.Losses(now.Objects, spans)
	if err != nil {
		return Progress{}, err
	}
	// Damage in another place is for a rollback to name.
	elsewhere, _ := places.ChangedElsewhere(w, target.Target{Session: s}, target.WorkOptions{})
	assessment, err := assessor.AssessSession(set, s)
	for i, file := range assessment.ChangedFiles {
		assessment.ChangedFiles[i].Path = w.Spell(w, file.Path)
	}
	return Progress{
		Session: s, Last: last, Changes: check.MaskPaths(assessment), Losses: losses,
		Elsewhere: maskedPaths(elsewhere),
		Ignored:   set.IgnoredPaths(), Unsure: maskedPaths(session.ChangedPaths(now.Objects, unsure)),
	}, err
}

// Elsewhere is a session that is open in another working tree.
type Elsewhere struct {
	Session *session.Session
	Tree    string
	Last    session.Mark
}

// OpenElsewhere lists the open sessions of the repository's other working trees.
func OpenElsewhere(w *workspace.Workspace) (open []Elsewhere, err error) {
	here, _ := session.ListOpen(w) // Present reports a failure
	trees, err := w.Linked()
	for _, tree := range trees {
		if tree.Name() == w.Name() {
			continue
		}
		sessions, _ := session.ListOpen(tree) // `status` in that tree reports a failure
		for _, s := range sessions {
			if slices.ContainsFunc(here, func(known *session.Session) bool { return known.ID == s.ID }) {
				continue
			}
			last, _ := s.LastMark()
			open = append(open, Elsewhere{Session: s, Tree: tree.Name(), Last: last})
		}
	}
	return open, err
}
