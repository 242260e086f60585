package takeback

import (
	"maps"
	"slices"

	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
)

// SincePreviousTurn lists the files that rollbacks and restores have written in a session's
// tree since the prompt before the latest. What an undo has put back is left out.
func SincePreviousTurn(w *workspace.Workspace, s *session.Session) ([]string, error) {
	if !session.MayHaveRollbacksSince(w, s.StartedAt) {
		return nil, nil
	}
	since, err := s.PreviousPromptTime()
	if err != nil || since.IsZero() {
		return nil, err
	}
	takenBack := map[string]bool{}
	for _, rollback := range session.ReadRollbacksSince(w, since) {
		if rollback.Worktree != w.Name() {
			continue
		}
		for path := range rollback.Files {
			if rollback.IsUndo && takenBack[path] {
				delete(takenBack, path)
			} else {
				takenBack[path] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(takenBack)), nil
}
