package session

import (
	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// checkpointOf is the stored form of a capture for a mark. An unchanged tree stores nothing.
func (s *Session) checkpointOf(capture *workspace.Capture) (snapshot.Checkpoint, error) {
	if capture.Last != nil && capture.Last.State == capture.State {
		return *capture.Last, nil
	}
	return capture.Commit(snapshot.Label{Origin: snapshot.Step})
}

// publish stores the checkpoint of the mark that follows last, and sets the mark's link and the session's refs.
func (s *Session) publish(capture *workspace.Capture, last Mark, mark *Mark) (err error) {
	mark.Link = last.Link
	var refs []git.RefUpdate
	if (mark.Commit != last.Commit || mark.Kind == EndMark) && s.workspace.Public.Has(s.Start) {
		// Setting the start again repairs a ref that the agent has deleted.
		refs = append(refs, git.RefUpdate{Name: workspace.SessionRefs + s.ID, To: s.Start})
	}
	if !mark.Link.IsZero() && !s.workspace.Public.Has(mark.Link) {
		mark.Link = git.ID{} // its ref was deleted, and git has collected the chain
	}
	if mark.Commit != last.Commit {
		if mark.Link, err = s.PutLink(capture.Objects.Public, mark.Link, *mark); err != nil {
			return err
		}
	}
	if (mark.Commit != last.Commit || mark.Kind == EndMark) && !mark.Link.IsZero() {
		refs = append(refs, git.RefUpdate{Name: workspace.StepRefs + s.ID, To: mark.Link})
	}
	return capture.Publish(mark.Commit, refs...)
}

// PutLink extends the chain that ends in previous, or starts one, with a commit
// whose second parent is the mark's checkpoint and whose tree is that checkpoint's.
func (s *Session) PutLink(objects *odb.Batch, previous git.ID, mark Mark) (git.ID, error) {
	link := func(checkpoint git.ID, message string, parents ...git.ID) (git.ID, error) {
		commit, err := odb.ReadCommit(objects, checkpoint)
		if err != nil {
			return git.ID{}, err
		}
		return odb.PutCommit(objects, odb.CommitData{Tree: commit.Tree, Parents: parents, Time: mark.At, Message: "viberevert: " + message})
	}
	if previous.IsZero() {
		first := s.Start
		if objects.Require(first) != nil {
			first = mark.Commit
		}
		var err error
		if previous, err = link(first, "start"); err != nil {
			return git.ID{}, err
		}
	}
	return link(mark.Commit, "step", previous, mark.Commit)
}

// Relink gives a timeline a new chain, and returns the refs that then hold the session.
func (s *Session) Relink(objects *odb.Batch, marks []Mark) (refs []git.RefUpdate, err error) {
	var link git.ID
	for i := range marks {
		if i > 0 && marks[i].Commit != marks[i-1].Commit {
			if link, err = s.PutLink(objects, link, marks[i]); err != nil {
				return nil, err
			}
		}
		marks[i].Link = link
	}
	return []git.RefUpdate{{Name: workspace.SessionRefs + s.ID, To: s.Start}, {Name: workspace.StepRefs + s.ID, To: link}}, nil
}

// ChainCheckpoints lists the checkpoints that a chain reaches, as far as it can be read.
func ChainCheckpoints(objects odb.Reader, link git.ID) (commits []git.ID, err error) {
	for {
		commit, err := odb.ReadCommit(objects, link)
		if err != nil || len(commit.Parents) != 2 {
			return commits, err
		}
		link, commits = commit.Parents[0], append(commits, commit.Parents[1])
	}
}
