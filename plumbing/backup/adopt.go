package backup

import (
	"slices"

	"viberevert/git"
	"viberevert/plumbing/inventory"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
	"viberevert/rules/config"
)

// adoption gathers what a fetch writes.
type adoption struct {
	workspace *workspace.Workspace
	objects   snapshot.Objects
	ours      map[string]*inventory.Record
	existing  map[git.ID]bool // the checkpoints that were here before

	checkpoints int
	refs        []git.RefUpdate
	// sessionWrites save the sessions' folders. They run once the refs are set.
	sessionWrites []func() error
}

func (a *adoption) add(next arrival) error {
	if next.export == nil {
		a.checkpoints++
		a.refs = append(a.refs, git.RefUpdate{
			Name: workspace.CheckpointRefs + next.id, To: next.ref.ID, From: &git.ID{},
		})
		return a.disown(next.ref.ID)
	}
	local := a.ours[next.id]
	if local != nil {
		a.preferOriginals(next.export, local.Checkpoints)
	}
	s, marks := next.export.session(a.workspace, next.ref.ID)
	commits := session.Checkpoints(marks)
	isOnlyLocal := func(commit git.ID) bool { return !slices.Contains(commits, commit) }
	if local != nil && slices.ContainsFunc(local.Checkpoints, isOnlyLocal) {
		return errDiffers
	}
	refs, err := s.Relink(a.workspace, a.objects.Public, marks)
	if err != nil {
		return err
	}
	a.refs = append(a.refs, refs...)
	a.sessionWrites = append(a.sessionWrites, func() error {
		if local == nil || local.Session == nil {
			return s.Create(a.workspace, config.Source{}, marks)
		}
		if err := local.Session.ReplaceMarks(marks); err != nil {
			return err
		}
		return local.Session.Update(func(old *session.Session) {
			old.Export, old.EndedAt, old.Interrupted, old.Partial = s.Export, s.EndedAt, s.Interrupted, s.Partial
		})
	})
	return a.disown(commits...)
}

// preferOriginals puts our own checkpoints in the place of their copies, which lack the private files.
func (a *adoption) preferOriginals(e *export, ours []git.ID) {
	bySource := map[string]git.ID{}
	for _, checkpoint := range ours {
		bySource[a.objects.SourceOf(checkpoint)] = checkpoint
	}
	for i, mark := range e.Marks {
		outline, _ := snapshot.ReadOutline(a.objects.Public, mark.Commit) // it is verified
		if original, isOurs := bySource[outline.Source]; isOurs {
			e.Marks[i].Commit = original
		}
	}
}

// disown marks fetched checkpoints as having no private part here, whatever their commits claim.
func (a *adoption) disown(commits ...git.ID) error {
	for _, commit := range commits {
		if a.existing[commit] {
			continue
		}
		if err := a.objects.Disown(commit); err != nil {
			return err
		}
	}
	return nil
}

func (a *adoption) publish() error {
	if err := a.objects.Commit(); err != nil || len(a.refs) == 0 {
		return err
	}
	if err := a.workspace.AdoptRefs("viberevert: backup fetch", a.refs...); err != nil {
		return err
	}
	for _, write := range a.sessionWrites {
		if err := write(); err != nil {
			return err
		}
	}
	return a.workspace.Repo.PackRefs(workspace.RefPrefix)
}
