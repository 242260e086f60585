package session

import "viberevert/plumbing/workspace"

// IsStepwise reports whether hooks, a shell or a watch mark the session's steps, so that a rollback
// can come between two.
func (s *Session) IsStepwise(last Mark) bool {
	return last.Turn > 0 || last.Step > 0 || s.Kind == Watch
}

// BeforeRollback marks, in each open session that has steps, that what follows is not its doing.
// The capture is the present state, and the caller holds the lock.
func BeforeRollback(w *workspace.Workspace, capture *workspace.Capture) error {
	open, err := ListOpen(w)
	if err != nil {
		return err
	}
	for _, s := range open {
		last, err := s.LastMark()
		if err != nil || !s.IsStepwise(last) {
			continue // a damaged timeline takes no more marks
		}
		mark := Mark{
			Kind: RollbackMark, Config: last.Config, LargeBytes: last.LargeBytes, Turn: last.Turn, Step: last.Step,
		}
		if mark.Order, err = nextOrder(w, last.Order); err != nil {
			return err
		}
		if _, err := s.publishMark(w, capture, last, mark); err != nil {
			return err
		}
	}
	return nil
}

// AfterRollback ends the rollback's time in each session whose commands may still be running.
// In the others, all is the user's up to the next call anyway.
func AfterRollback(w *workspace.Workspace) error {
	open, err := ListOpen(w)
	if err != nil {
		return err
	}
	for _, s := range open {
		marks, err := s.Marks()
		if err != nil || marks[len(marks)-1].Kind != RollbackMark {
			continue
		}
		if !s.ownsAll() && !s.hasOpenClaims(marks) {
			continue
		}
		if err := s.addMark(marks, Mark{Kind: RolledBackMark}); err != nil {
			return err
		}
	}
	return nil
}
