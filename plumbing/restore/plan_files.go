package restore

import (
	"errors"
	"maps"
	"path"

	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
)

// planFiles decides what each path of the working tree becomes.
func (p *planner) planFiles() error {
	byPath := histories(p.deltas, func(d Delta) []snapshot.Change { return d.Files })
	p.keepSelected(byPath)
	spared, err := p.spared(byPath)
	if err != nil {
		return err
	}
	for name, history := range byPath {
		present, err := p.current.At(name)
		if err != nil {
			return err
		}
		ours, goal := present.Node, history.goal()
		reason, isSpared := spared[name]
		switch {
		case isSpared:
			if _, withFolder := spared[path.Dir(name)]; !withFolder && !ours.SameOnDisk(goal) {
				p.leave(name, reason)
			}
		case goal.Kind == snapshot.Unheld:
			if ours.Kind == snapshot.Absent || ours.HasContent() && goal.Class != snapshot.Ignored {
				p.plan.Left = append(p.plan.Left, Left{
					Path: name, Reason: "cannot come back, since it was not protected: " + goal.Reason.String(),
					// Build output, and what the user has excluded, is left out on purpose.
					Lost: goal.Reason != snapshot.Rebuildable && goal.Reason != snapshot.Excluded,
				})
			}
		case ours.Kind == snapshot.Unheld && goal.Kind == snapshot.Absent && !p.replay:
			p.leave(name, "kept, since no checkpoint holds it: "+ours.Reason.String())
		case ours.Kind == snapshot.Unheld:
			p.plan.toHold, p.blocked = append(p.plan.toHold, name), append(p.blocked, name)
		default:
			result, err := p.follow(ours, history)
			if err != nil {
				return err
			}
			if !result.SameOnDisk(ours) {
				p.edits[name] = &snapshot.Change{Path: name, From: ours, To: result}
			}
		}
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
		edit.To, p.plan.Merged[name] = snapshot.Node{Kind: snapshot.File, Class: edit.From.Class, Perm: edit.From.Perm}, true
		if edit.To.Content, err = p.objects.Private.Put(odb.Blob, partial.Text); err != nil {
			return err
		}
	}
	return nil
}

// keepSelected drops the paths that Select refuses, but for folders that come and go with a selected file.
func (p *planner) keepSelected(byPath map[string]history) {
	if p.Select == nil {
		return
	}
	selected, above := map[string]bool{}, map[string]bool{}
	for name := range byPath {
		if selected[name] = p.Select(name); selected[name] {
			for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
				above[folder] = true
			}
		}
	}
	maps.DeleteFunc(byPath, func(name string, history history) bool {
		return !selected[name] && (!above[name] || history[0].From.Kind == history.goal().Kind)
	})
}
