package target

import (
	"slices"

	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
)

// WorkOptions widen Work, which otherwise has only the target's own changes that are still in place.
type WorkOptions struct{ WithUnsure, WithTakenBack bool }

// Work is what a session, a turn or a step changed, or else what has changed since a moment.
type Work struct {
	Changes []snapshot.Change
	Unsure  []session.Span // left out of Changes
	// WasTakenBack says that a rollback has removed some of it.
	WasTakenBack bool
}

// Work sums up the target. A single step comes as it was recorded, even after its rollback.
func (in *Inspector) Work(options WorkOptions) (work Work, err error) {
	if in.Session == nil || in.Before {
		work.Changes, err = in.Since()
		return work, err
	}
	query := in.Query()
	query.Joined = len(in.Session.TakenBack) == 0 // rollbacks are remembered span by span
	spans, err := in.Session.Spans(query)
	if err != nil {
		return work, err
	}
	work.WasTakenBack = slices.ContainsFunc(spans, in.Session.IsTakenBack)
	asRecorded := options.WithTakenBack || in.Step > 0
	if !asRecorded {
		spans = slices.DeleteFunc(spans, in.Session.IsTakenBack)
	}
	if !options.WithUnsure {
		spans, work.Unsure = session.SplitUnsure(spans)
	}
	if work.Changes = session.NetChanges(in.objects, spans); asRecorded {
		return work, nil
	}
	return work, in.leaveOutRestored(&work, spans)
}

// leaveOutRestored accounts for a rollback of some files or hunks, or to a checkpoint, which marks no span as
// taken back. For each file that such a rollback wrote, the change now ends at the file's present version.
func (in *Inspector) leaveOutRestored(work *Work, spans []session.Span) error {
	written := in.restoredSince(spans)
	if len(written) == 0 {
		return nil
	}
	now, err := in.Now()
	if err != nil {
		return err
	}
	view := in.objects.View(now.Files)
	for i, change := range work.Changes {
		if !written[change.Path] {
			continue
		}
		present, err := view.At(change.Path)
		if err != nil {
			return err
		}
		work.Changes[i] = session.Rebased(in.objects, change, present.Node)
		work.WasTakenBack = work.WasTakenBack || !present.SameOnDisk(change.To)
	}
	return nil
}

// restoredSince lists the paths of the spans that a later rollback has written.
func (in *Inspector) restoredSince(spans []session.Span) map[string]bool {
	written := map[string]bool{}
	if len(spans) == 0 {
		return nil
	}
	for _, rollback := range session.ReadRollbacksSince(in.workspace, in.Session.StartedAt) {
		isOthers := rollback.SessionID != "" && rollback.SessionID != in.Session.ID
		isHere := rollback.Worktree == in.workspace.Name() && rollback.Worktree == in.Session.Tree()
		if isOthers || !isHere {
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
