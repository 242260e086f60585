package target

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
)

// minPrefix is the fewest characters from the start of an id or a commit that name it.
const minPrefix = 4

// shortIDLength is how much of an id's end names it. The end is random, so it differs even within one second.
const shortIDLength = 6

// Short is a target's name as people read and type it: only the end of its id.
func Short(name string) string {
	id, part, hasPart := strings.Cut(name, "@")
	if workspace.IsID(workspace.SessionPrefix, id) || workspace.IsID(workspace.CheckpointPrefix, id) {
		id = id[len(id)-shortIDLength:]
	}
	if hasPart {
		return id + "@" + part
	}
	return id
}

// byName finds a session or a checkpoint by a name, an id or a commit.
func byName(w *workspace.Workspace, text string) (Target, error) {
	text = strings.TrimPrefix(strings.TrimPrefix(text, workspace.CheckpointRefs), workspace.SessionRefs)
	var checkpoints []workspace.Listed
	ids, err := session.IDs(w)
	if err == nil && !slices.Contains(ids, text) {
		checkpoints, err = w.Checkpoints()
	}
	if err != nil {
		return Target{}, err
	}
	named := slices.DeleteFunc(slices.Clone(checkpoints), func(c workspace.Listed) bool { return c.Name != text })
	if len(named) > 0 {
		return ofName(w, named)
	}
	matches := map[string]func() (Target, error){}
	for _, c := range checkpoints {
		namesCommit := len(text) >= minPrefix && strings.HasPrefix(c.Commit.String(), text)
		if namesCommit || abbreviates(c.ID, text) {
			matches[c.ID] = func() (Target, error) { return ofCheckpoint(w, c.ID, c.Commit) }
		}
	}
	for _, id := range ids {
		if start := workspace.StartID(id); abbreviates(id, text) {
			matches[id] = func() (Target, error) { return loadSession(w, id) }
		} else if abbreviates(start, text) {
			matches[start] = func() (Target, error) { return ofSessionStart(w, id) }
		}
	}
	names := slices.Sorted(maps.Keys(matches))
	switch len(names) {
	case 0:
		return startByRef(w, text)
	case 1:
		return matches[names[0]]()
	}
	choices := strings.Join(names[:min(len(names), 5)], ", ")
	return Target{}, fmt.Errorf("%q is ambiguous; give more of the id: %s", text, choices)
}

// abbreviates reports whether text is the start or the end of an id, in any letter case. The prefix is optional.
func abbreviates(id, text string) bool {
	prefix, unique, _ := strings.Cut(strings.ToUpper(id), "_")
	text = strings.TrimPrefix(strings.ToUpper(text), prefix+"_")
	isStart := len(text) >= minPrefix && strings.HasPrefix(unique, text)
	isEnd := len(text) >= shortIDLength && strings.HasSuffix(unique, text)
	return isStart || isEnd
}

func loadSession(w *workspace.Workspace, id string) (Target, error) {
	s, err := session.Read(w, id)
	if err != nil {
		return Target{}, fmt.Errorf("%w; its start is still checkpoint %s", err, workspace.StartID(id))
	}
	return OfSession(w, s)
}

// ofSessionStart goes by the ref, so that it works when the session's files are damaged.
func ofSessionStart(w *workspace.Workspace, sessionID string) (Target, error) {
	commit, found, err := w.Repo.ResolveCommit(workspace.SessionRefs + sessionID)
	if !found {
		return Target{}, cmp.Or(err, fmt.Errorf("the ref of %s is gone; %w", sessionID, ErrUnknown))
	}
	return ofCheckpoint(w, workspace.StartID(sessionID), commit)
}

func ofCheckpoint(w *workspace.Workspace, id string, commit git.ID) (Target, error) {
	checkpoint, err := w.Reader().ReadCheckpoint(commit)
	checkpoint.ID = id
	return Target{Checkpoint: checkpoint}, err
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
