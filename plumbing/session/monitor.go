package session

import (
	"slices"
	"time"

	"viberevert/plumbing/workspace"
)

// stopIdleMonitors ends the file monitor in each of the session's trees that has no open session.
func (s *Session) stopIdleMonitors() {
	trees, _ := s.workspace.Linked() // the monitor of a tree that is gone ends by itself
	for _, tree := range trees {
		if !slices.Contains(s.Trees(), tree.Name()) {
			continue
		}
		if open, err := openIDs(tree); err == nil && len(open) == 0 {
			tree.StopMonitor()
		}
	}
}

// StopUnusedMonitor ends our file monitor if the tree's open sessions are all of agents that have been
// silent for a while. An agent that is killed never ends its session. The next prompt starts another monitor.
func StopUnusedMonitor(w *workspace.Workspace, silence time.Duration) error {
	unlock, err := w.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	open, err := ListOpen(w)
	isInUse := func(s *Session) bool {
		last, _ := s.LastMark() // a damaged one records nothing
		return s.Kind != Agent || time.Since(last.At) < silence
	}
	if err == nil && !slices.ContainsFunc(open, isInUse) {
		w.StopMonitor()
	}
	return err
}
