package takeback

import (
	"viberevert/plumbing/places"
	"viberevert/plumbing/restore"
	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
)

// Undo previews or applies the way back from the last rollback, restore or stage, in every place that it changed.
func Undo(w *workspace.Workspace, options restore.Options) (*restore.Receipt, error) {
	if !options.Apply && options.Review == nil {
		options.Review = restore.NoReview
	}
	return places.Undo(w, func(place *workspace.Workspace) (*restore.Receipt, error) {
		return restore.Undo(place, options)
	})
}

// WorkedSinceUndoPoint returns a session that has changed this working tree since what Undo would reverse, or nil.
func WorkedSinceUndoPoint(w *workspace.Workspace) (*session.Session, error) {
	point, err := places.LastUndoPoint(w)
	if err != nil || point == "" {
		return nil, err
	}
	if interrupted, _ := restore.Interrupted(w); interrupted != "" { // Undo reports a failure
		return nil, nil // Undo would reverse that, and not the undo point
	}
	return session.WorkedSince(w, workspace.TimeOf(point))
}
