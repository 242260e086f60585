package backup

import (
	"fmt"

	"viberevert/plumbing/inventory"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/rules/config"
)

// Present is the work in one working tree at the time of a push.
type Present struct {
	Root   string
	Target string // the name by which a rollback finds it
	// Omitted are the paths whose content is only in the private store, or is not stored at all.
	Omitted []snapshot.Omission
	// Withheld are the paths that are not pushed because they are private, although git does not ignore them.
	Withheld []string
	Sent     bool

	checkpoint snapshot.Checkpoint
	recordID   string // of the record that has the checkpoint
}

// recordPresent makes sure that some record has the present state of a tree.
// It takes a new checkpoint unless one of the candidates already ends in that state.
func recordPresent(w *workspace.Workspace, candidates []*inventory.Record) (*Present, error) {
	settings, err := config.Load(w.Repo.Root)
	if err != nil {
		return nil, err
	}
	unlock, err := w.Lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	workspace.BeforeNewRecord(w.Repo)
	capture, err := w.Capture(workspace.CaptureOptions{Rules: settings.Rollback})
	if err != nil {
		return nil, err
	}
	defer capture.Close()
	present := &Present{Root: w.Repo.Root}
	omissions, err := capture.Objects.Omissions(capture.State)
	if err != nil {
		return nil, err
	}
	for _, omitted := range omissions {
		if omitted.Withheld {
			present.Withheld = append(present.Withheld, omitted.Path)
		} else {
			present.Omitted = append(present.Omitted, omitted)
		}
	}
	for _, r := range candidates {
		if newest, err := capture.Objects.ReadCheckpoint(r.Newest()); err == nil && newest.State == capture.State {
			present.checkpoint, present.recordID, present.Target = newest, r.ID, r.ID
			if r.IsSession() {
				present.Target += target.LastSuffix
			}
			return present, nil
		}
	}
	present.checkpoint, err = capture.PublishStandalone(snapshot.Manual, "")
	present.recordID, present.Target = present.checkpoint.ID, present.checkpoint.ID
	return present, err
}

// recordAllTrees records this working tree, and then the linked ones.
func (p *pusher) recordAllTrees(candidates []*inventory.Record) error {
	w := p.workspace
	here, err := recordPresent(w, candidates)
	if err != nil {
		return fmt.Errorf("nothing was pushed, since the present work cannot be recorded: %w", err)
	}
	p.Present = []*Present{here}
	trees, err := w.Linked()
	for _, tree := range trees {
		if tree.Name() == w.Name() {
			continue
		}
		sibling, gone := w.Sibling(tree.Name())
		if gone != nil {
			continue
		}
		if present, err := recordPresent(sibling, candidates); err != nil {
			p.fail("the present work in "+sibling.Repo.Root, err)
		} else {
			p.Present = append(p.Present, present)
		}
	}
	return err
}
