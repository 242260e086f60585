package check

import (
	"errors"
	"io/fs"
	"slices"

	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
	"viberevert/rules/report"
)

// toldFile, in a session's folder, lists the findings that its agent has been given.
const toldFile = "told.json"

// NewlyBlocking is the check at an agent's stop. It returns the blocking findings of the session's own
// work that the agent has not been told, and notes them as told if they will reach it.
// A finding that was fixed and has come back is new again.
func NewlyBlocking(w *workspace.Workspace, s *session.Session, reachesAgent bool) ([]report.Finding, error) {
	blocking, err := blockingFindings(w, s, minSetAside)
	if err != nil {
		return nil, err
	}
	unlock, err := w.Lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	var toldBefore, toldNow []string
	if err := workspace.ReadJSON(s.Path(toldFile), &toldBefore); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var fresh []report.Finding
	for _, finding := range blocking {
		_, isTold := slices.BinarySearch(toldBefore, finding.FindingID)
		if !isTold {
			fresh = append(fresh, finding)
		}
		if isTold || reachesAgent {
			toldNow = append(toldNow, finding.FindingID)
		}
	}
	slices.Sort(toldNow)
	if slices.Equal(toldNow, toldBefore) {
		return fresh, nil
	}
	return fresh, workspace.WriteJSON(s.Path(toldFile), toldNow)
}
