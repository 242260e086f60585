package target

import (
	"slices"

	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
)

// WorkOptions add to a target's own changes that are still in place.
type WorkOptions struct{ WithUnsure, WithTakenBack bool }

// Work is what a session, a turn or a step changed, or else what has changed since a moment.
type Work struct {
	Changes []snapshot.Change
	Unsure  []session.Span // left out of Changes
	// WasTakenBack says that a rollback has removed some of it.
	WasTakenBack bool
}

// Work sums up the target. A single step comes as it was recorded, even after its rollback.
func (r *Inspector) Work(options WorkOptions) (work Work, err error) {
	if r.Session == nil || r.Before {
		work.Changes, err = r.Since()
		return work, err
	}
	query := r.Query()
	query.Joined = len(r.Session.TakenBack) == 0 // rollbacks are remembered span by span
	spans, err := r.Session.Spans(query)
	if err != nil {
		return work, err
	}
	work.WasTakenBack = slices.ContainsFunc(spans, r.Session.IsTakenBack)
	asRecorded := options.WithTakenBack || r.Step > 0
	if !asRecorded {
		spans = slices.DeleteFunc(spans, r.Session.IsTakenBack)
	}
	if !options.WithUnsure {
		spans, work.Unsure = session.SplitUnsure(spans)
	}
	if work.Changes = session.NetChanges(r.objects, spans); asRecorded {
		return work, nil
	}
	return work, r.leaveOutRestored(&work, spans)
}

// leaveOutRestored covers the rollbacks that took back no whole span: those of some files or hunks,
// and those to a checkpoint. What one of them wrote counts only as far as it is still there.
func (r *Inspector) leaveOutRestored(work *Work, spans []session.Span) error {
	written := r.restoredSince(spans)
	if len(written) == 0 {
		return nil
	}
	now, err := r.Now()
	if err != nil {
		return err
	}
	view := r.objects.View(now.Files)
	for i, change := range work.Changes {
		if !written[change.Path] {
			continue
		}
		present, err := view.At(change.Path)
		if err != nil {
			return err
		}
		work.Changes[i] = session.Rebased(r.objects, change, present.Node)
		work.WasTakenBack = work.WasTakenBack || !present.SameOnDisk(change.To)
	}
	return nil
}

// restoredSince lists the paths of the spans that a later rollback has written.
func (r *Inspector) restoredSince(spans []session.Span) map[string]bool {
	written := map[string]bool{}
	if len(spans) == 0 {
		return nil
	}
	for _, rollback := range session.ReadRollbacksSince(r.workspace, r.Session.StartedAt) {
		isOthers := rollback.SessionID != "" && rollback.SessionID != r.Session.ID
		if isOthers || rollback.Worktree != r.workspace.Name() || r.Session.Tree() != rollback.Worktree {
			continue
		}
		for _, span := range spans {
			for _, change := range span.Files {
				if _, wrote := rollback.Files[change.Path]; wrote && span.Began().Before(rollback.At) {
					written[change.Path] = true
				}
			}
		}
	}
	return written
}
