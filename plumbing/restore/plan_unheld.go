package restore

import (
	"path"
	"slices"
	"strings"

	"viberevert/plumbing/snapshot"
)

// reportUnheld names what has happened to a path that the target does not hold.
func (p *planner) reportUnheld(ours snapshot.Node, changes history) error {
	name, goal := changes[0].Path, changes.goal()
	if above := p.histories[path.Dir(name)]; above != nil && above.goal().Kind == snapshot.Unheld {
		return nil
	}
	loss, err := p.objects.LossOf(snapshot.Change{Path: name, From: goal, To: changes.start()}, p.leftInside(changes))
	isGone := ours.Kind == snapshot.Absent
	// Without a trace, a file that is held by now may be anything.
	isReplaced := goal.Trace.Shape == snapshot.NoTrace && ours.HasContent() && goal.Class != snapshot.Ignored
	reason := "cannot come back, since it was not protected: " + goal.Reason.String()
	switch {
	case isGone || isReplaced:
	case loss == snapshot.Emptied || loss == snapshot.Changed || loss == snapshot.Deleted:
		reason = "was " + string(loss) + ", and " + reason
	default:
		return err
	}
	p.plan.Left = append(p.plan.Left, Left{Path: name, Reason: reason, Lost: mayBeWork(goal)})
	p.lostFiles[name] = goal.Reason
	return err
}

// leftInside lists, as changes that lead to it, what the session left in a folder that is held by now.
func (p *planner) leftInside(folder history) (inside []snapshot.Change) {
	if folder.start().Kind != snapshot.Folder {
		return nil
	}
	for name, changes := range p.histories {
		if strings.HasPrefix(name, folder[0].Path+"/") {
			inside = append(inside, snapshot.Change{Path: name, To: changes.start()})
		}
	}
	return inside
}

// mayBeWork is false for what checkpoints leave out on purpose.
func mayBeWork(unheld snapshot.Node) bool {
	return !slices.Contains([]snapshot.Reason{snapshot.Rebuildable, snapshot.Excluded, snapshot.Special}, unheld.Reason)
}
