package restore

import (
	"path"
	"slices"
	"strings"

	"viberevert/plumbing/snapshot"
	"viberevert/rules/datastore"
)

// reportNotStored names what has happened to a path that the target has not stored.
func (p *planner) reportNotStored(ours snapshot.Node, changes history) error {
	name, goal := changes[0].Path, changes.goal()
	if above := p.histories[path.Dir(name)]; above != nil && above.goal().Kind == snapshot.NotStored {
		return nil // the folder is reported
	}
	loss, err := p.objects.LossOf(snapshot.Change{Path: name, From: goal, To: changes.start()}, p.leftInside(changes))
	if loss == "" && changes.start().HasContent() && p.wasRewritten(name, goal.Trace) {
		loss = snapshot.Changed
	}
	isGone := ours.Kind == snapshot.Absent
	// Without a trace, nothing shows that the present file is still the old one.
	isReplaced := goal.Trace.Shape == snapshot.NoTrace && ours.HasContent() && goal.Class != snapshot.Ignored
	reason := "cannot come back, since it was not protected: " + goal.Reason.String()
	switch {
	case isGone || isReplaced:
	case loss == snapshot.Changed && p.isLive(name, ours, goal):
		p.leave(name, "kept, since another program writes it; no checkpoint holds it: "+goal.Reason.String())
		return nil
	case loss == snapshot.Emptied || loss == snapshot.Changed || loss == snapshot.Deleted:
		reason = "was " + string(loss) + ", and " + reason
	default:
		return err
	}
	p.plan.Left = append(p.plan.Left, Left{Path: name, Reason: reason, Lost: mayBeWork(goal)})
	p.lostFiles[name] = goal
	return err
}

// isLive reports whether a path that is not stored looks like a running database or a growing output.
func (p *planner) isLive(name string, ours, goal snapshot.Node) bool {
	if ours.Kind != snapshot.NotStored {
		return false
	}
	if ours.Trace.Shape != snapshot.FolderTrace {
		return ours.Trace.Bytes >= goal.Trace.Bytes && p.isInUse(tree{name: ours})
	}
	// A running database deletes some of its files. If half are gone, somebody else did it.
	return 2*ours.Trace.Files > goal.Trace.Files && p.hasOnlyStores(name, storeDepth)
}

// storeDepth is how far stores are looked for in a folder that is not stored, as in docker/volumes/postgres.
const storeDepth = 2

func (p *planner) hasOnlyStores(folder string, depth int) bool {
	names := slices.DeleteFunc(p.disk.list(folder), datastore.Dispensable)
	if datastore.Folder(path.Base(folder), names).Exists() {
		return true
	}
	isOther := func(name string) bool { return !p.hasOnlyStores(folder+"/"+name, depth-1) }
	return depth > 0 && len(names) > 0 && !slices.ContainsFunc(names, isOther)
}

// wasRewritten compares a file's modification time with the trace's.
// It asks the disk, since a checkpoint keeps no time for a file that it stores.
func (p *planner) wasRewritten(name string, before snapshot.Trace) bool {
	if before.Shape != snapshot.FileTrace {
		return false
	}
	file, exists := p.disk.stat(name)
	return exists && file.Written.UnixNano() != before.Newest
}

// leftInside lists what the session left in a folder that the target has not stored, but later checkpoints have.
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

// mayBeWork reports whether losing a path counts as damage. It does not for what checkpoints leave out on purpose.
func mayBeWork(notStored snapshot.Node) bool {
	return !slices.Contains([]snapshot.Reason{snapshot.Rebuildable, snapshot.Excluded, snapshot.Special},
		notStored.Reason)
}
