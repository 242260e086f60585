package target

import (
	"fmt"
	"strings"

	"viberevert/plumbing/workspace"
)

// LastSuffix after a session names the checkpoint that it took last.
const LastSuffix = "@last"

func lastOf(w *workspace.Workspace, sessionName string) (Target, error) {
	whole, err := ResolveSession(w, sessionName)
	if err != nil {
		return Target{}, err
	}
	last, err := whole.Session.LastMark()
	if err != nil {
		return Target{}, err
	}
	return ofDated(w, whole.Session.ID+LastSuffix, last.Commit, last.At)
}

// ofName picks the checkpoint that has a name. After a backup fetch, several may.
func ofName(w *workspace.Workspace, named []workspace.Listed) (Target, error) {
	if len(named) > 1 {
		var choices []string
		for _, c := range named {
			choices = append(choices, fmt.Sprintf("%s (%s)", c.ID, c.Time.Format("2006-01-02 15:04 UTC")))
		}
		return Target{}, fmt.Errorf("%q is ambiguous, since a backup has brought another checkpoint of that name; "+
			"give the id: %s", named[0].Name, strings.Join(choices, ", "))
	}
	found, err := ofCheckpoint(w, named[0].ID, named[0].Commit)
	found.ByName = true
	return found, err
}

// startByRef finds the start of a session whose folder is lost.
func startByRef(w *workspace.Workspace, text string) (Target, error) {
	if !workspace.IsID(workspace.SessionPrefix, text) && !workspace.IsID(workspace.CheckpointPrefix, text) {
		return Target{}, unknown(text)
	}
	refs, err := w.Repo.Refs(workspace.SessionRefs)
	if err != nil {
		return Target{}, err
	}
	for _, ref := range refs {
		id := strings.TrimPrefix(ref.Name, workspace.SessionRefs)
		switch start := workspace.StartID(id); text {
		case start:
			return ofCheckpoint(w, start, ref.ID)
		case id:
			return Target{}, fmt.Errorf(
				"the timeline of session %s is lost; its start is still there, as the checkpoint %s", id, start)
		}
	}
	return Target{}, unknown(text)
}
