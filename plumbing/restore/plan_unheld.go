package restore

import (
	"path"
	"slices"

	"viberevert/plumbing/snapshot"
)

// reportUnheld names what has happened to a path that the target does not hold.
func (p *planner) reportUnheld(ours snapshot.Node, changes history) {
	name, goal := changes[0].Path, changes.goal()
	if above := p.histories[path.Dir(name)]; above != nil && above.goal().Kind == snapshot.Unheld {
		return
	}
	isGone := ours.Kind == snapshot.Absent
	isReplaced := ours.HasContent() && goal.Class != snapshot.Ignored
	if isGone || isReplaced {
		p.plan.Left = append(p.plan.Left, Left{
			Path: name, Reason: "cannot come back, since it was not protected: " + goal.Reason.String(), Lost: mayBeWork(goal),
		})
		p.lostFiles[name] = goal.Reason
	}
}

// mayBeWork is false for what checkpoints leave out on purpose.
func mayBeWork(unheld snapshot.Node) bool {
	return !slices.Contains([]snapshot.Reason{snapshot.Rebuildable, snapshot.Excluded, snapshot.Special}, unheld.Reason)
}
