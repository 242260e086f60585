package takeback

import (
	"maps"
	"slices"
	"time"

	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
)

// SincePreviousTurn lists the files that rollbacks and restores have written in a
// session's tree between its last two prompts. What an undo has put back is left out.
func SincePreviousTurn(w *workspace.Workspace, s *session.Session) ([]string, error) {
	rollbacks := session.ReadRollbacks(w)
	if len(rollbacks) == 0 || rollbacks[len(rollbacks)-1].At.Before(s.StartedAt) {
		return nil, nil
	}
	marks, err := s.Marks()
	var since time.Time
	prompts := slices.DeleteFunc(marks, func(m session.Mark) bool { return m.Kind != session.TurnMark })
	if len(prompts) > 1 {
		since = prompts[len(prompts)-2].At
	}
	if err != nil || since.IsZero() {
		return nil, err
	}
	takenBack := map[string]bool{}
	for _, rollback := range rollbacks {
		if rollback.At.Before(since) || rollback.Worktree != w.Name() {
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
