package restore

import (
	"errors"
	"maps"
	"path"

	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
	"viberevert/rules/rebuildable"
)

// planFiles decides what each path of the working tree becomes.
func (p *planner) planFiles() error {
	if err := p.respell(); err != nil {
		return err
	}
	p.histories = historiesOf(p.deltas, filesOf)
	p.keepSelected()
	switch {
	case p.spareNothing:
		return p.planPaths()
	case p.replay:
		return inOrder(p.planStores, p.planDatabases, p.planPaths, p.spareBusy)
	}
	return inOrder(p.planStores, p.planDatabases, p.planPaths, p.spareBusy, p.keepMovedIn, p.planMovedAway)
}

// planPaths decides the paths that are no part of a store or database.
func (p *planner) planPaths() error {
	spared, err := p.spared()
	if err != nil {
		return err
	}
	for name, history := range p.histories {
		present, err := p.current.At(name)
		if err != nil {
			return err
		}
		reason, isSpared := spared[name]
		_, isFolderSpared := spared[path.Dir(name)] // then the receipt names only the folder
		if !isSpared {
			err = p.planPath(present.Node, history)
		} else if !isFolderSpared && !present.SameOnDisk(history.goal()) {
			p.leave(name, reason)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) planPath(ours snapshot.Node, changes history) error {
	name, goal := changes[0].Path, changes.goal()
	// Litter such as .DS_Store is deleted where its folder must make room for a restored file.
	isLitter := ours.Reason == snapshot.Rebuildable && rebuildable.File(name) && p.isInReplacedFolder(name)
	deletesOnlyCopy := ours.Kind == snapshot.NotStored && goal.Kind == snapshot.Absent
	switch {
	case goal.Kind == snapshot.NotStored:
		return p.reportNotStored(ours, changes)
	case deletesOnlyCopy && !p.replay && !isLitter:
		p.leave(name, "kept, since no checkpoint holds it: "+ours.Reason.String())
	case ours.Kind == snapshot.NotStored:
		p.storeFirst(name)
	default:
		result, err := p.merge(ours, changes)
		if errors.Is(err, odb.ErrSourceChanged) {
			p.leaveBusy(name)
			return nil
		}
		p.edit(name, ours, result)
		return err
	}
	return nil
}

// keepChosenHunks puts the content that the user chose in the place of the planned one.
func (p *planner) keepChosenHunks() (err error) {
	for name, partial := range p.Partial {
		edit := p.edits[name]
		if edit == nil || edit.From.Content != partial.Of {
			return atPath(name, errors.New("has changed while you were choosing; run this again. Nothing was changed"))
		}
		edit.To = snapshot.Node{Kind: snapshot.File, Class: edit.From.Class, Perm: edit.From.Perm}
		p.plan.Merged[name] = true
		if edit.To.Content, err = p.objects.Private.Own().Put(odb.Blob, partial.Text); err != nil {
			return err
		}
	}
	return nil
}

// applySelect asks Select about a path as a delta spells it, and keeps the answer under the plan's spelling.
func (p *planner) applySelect(name, planName string) {
	if p.Select == nil || p.selected[planName] || !p.Select(name) {
		return
	}
	p.selected[planName] = true
	for folder := path.Dir(planName); folder != "."; folder = path.Dir(folder) {
		p.aboveSelected[folder] = true
	}
}

// keepSelected drops the paths that Select refuses. A folder stays if it comes or goes with a selected file.
func (p *planner) keepSelected() {
	if p.Select == nil {
		return
	}
	maps.DeleteFunc(p.histories, func(name string, history history) bool {
		goesWithSelected := p.aboveSelected[name] && history.start().Kind != history.goal().Kind
		return !p.selected[name] && !goesWithSelected
	})
}
