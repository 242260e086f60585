package session

import (
	"slices"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// putCheckpoint stores a capture for a mark. For an unchanged tree it reuses the last checkpoint.
func (s *Session) putCheckpoint(capture *workspace.Capture) (snapshot.Checkpoint, error) {
	last := capture.Last
	if last == nil || last.State != capture.State {
		return capture.Objects.PutStep(capture.State, capture.Keep)
	}
	if last.Origin == snapshot.Step || last.Commit == s.Start {
		return *last, nil
	}
	// The last checkpoint is another session's start, or standalone. Reusing it would keep its commits in
	// git's log after it has been pruned.
	if start, err := capture.Objects.ReadCheckpoint(s.Start); err == nil && start.State == capture.State {
		return start, nil
	}
	return capture.Objects.PutStep(capture.State, capture.Keep)
}

// publish stores the checkpoint of the mark that follows last, which is the last of the whole timeline.
// It sets the mark's link and the session's refs.
func (s *Session) publish(capture *workspace.Capture, last Mark, mark *Mark) (err error) {
	mark.Link = last.Link
	// If the agent has deleted our refs, git may have collected the link. A usable stat cache shows that it has not.
	lost := capture.Last == nil && !last.Link.IsZero() && !s.workspace.Public.Has(last.Link)
	changed := mark.Commit != last.Commit || lost
	// The link of a watch may have just gained the start of a step.
	setsRefs := changed || mark.Kind == EndMark || s.Kind == Watch
	if !setsRefs {
		return capture.Publish(mark.Commit)
	}
	if changed {
		if mark.Link, err = s.extendLink(capture.Objects.Public, last.Link, *mark); err != nil {
			return err
		}
	}
	// Setting both refs repairs one that the agent has deleted, unless git has collected its commit since.
	refs := slices.DeleteFunc(s.refs(mark.Link), func(ref git.RefUpdate) bool {
		return capture.Objects.Public.Require(ref.To) != nil
	})
	return capture.Publish(mark.Commit, refs...)
}

// refs are the updates that keep the session reachable. Each link replaces the one before. The reflog keeps
// the old links from becoming garbage, about which git's fsck and gc would complain.
func (s *Session) refs(link git.ID) []git.RefUpdate {
	return []git.RefUpdate{
		{Name: workspace.SessionRefs + s.ID, To: s.Start},
		{Name: workspace.StepRefs + s.ID, To: link, Logged: true},
	}
}
