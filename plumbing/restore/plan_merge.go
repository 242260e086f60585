package restore

import (
	"cmp"
	"errors"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
)

// As in git, a merge has three sides: ours is what is there now, base is what a
// change starts from, and theirs is what it leads to.

// merge applies a path's changes, in order, to the file as it is now, and returns the result.
// If they conflict, a replay returns their goal, and any other request goes on to conflict.
func (p *planner) merge(ours snapshot.Node, changes history) (snapshot.Node, error) {
	name, goal := changes[0].Path, changes.goal()
	// A file that equals the goal needs nothing, unless the session itself left it so.
	// The session may then have overwritten an edit of the user's, and the merge brings that back.
	isTakenBack := ours.SameOnDisk(goal) && !ours.SameOnDisk(changes.start())
	if isTakenBack {
		return ours, nil
	}
	for _, attempt := range changes.mergeOrders(ours) {
		if result, clean, err := p.mergeAll(ours, attempt); err != nil || clean {
			return result, err
		}
	}
	switch {
	case p.replay:
		p.plan.Overruled[name] = ours.Kind != snapshot.Absent
		return goal, nil
	case ours.SameOnDisk(goal):
		p.leave(name, "as at the start; the session overwrote your edit of it, "+
			"which a rollback of that turn alone brings back")
	default:
		return p.conflict(ours, changes.coalesced())
	}
	return ours, nil
}

// mergeOrders lists the ways to merge a history into a node, best first:
//  1. with neighbouring changes joined, which needs the fewest merges;
//  2. from each step at which an earlier rollback may have stopped;
//  3. one change at a time.
func (h history) mergeOrders(ours snapshot.Node) []history {
	ways := []history{h.coalesced()}
	if len(h) == 1 {
		return ways
	}
	isAsLeft := ours.SameOnDisk(h.start())
	for i := len(h) - 1; i > 0 && !isAsLeft; i-- {
		if h[i].From.SameOnDisk(ours) {
			ways = append(ways, h[i:])
		}
	}
	return append(ways, h)
}

// mergeAll applies the changes in order, up to the first that conflicts.
func (p *planner) mergeAll(ours snapshot.Node, changes history) (_ snapshot.Node, clean bool, err error) {
	for _, change := range changes {
		if p.goal.Foreign {
			change = p.inLocalBytes(change, ours)
		}
		if ours, clean, err = p.threeWay(ours, change); !clean {
			break
		}
	}
	return ours, clean, err
}

// threeWay applies one change to a node, which may differ from what the change starts from.
func (p *planner) threeWay(ours snapshot.Node, change snapshot.Change) (merged snapshot.Node, clean bool, err error) {
	base, theirs := change.From, change.To
	switch {
	case ours.SameOnDisk(theirs) || theirs.Kind == snapshot.NotStored:
		return ours, true, nil
	case ours.SameOnDisk(base):
		return theirs, true, nil
	case base.Kind == snapshot.NotStored:
		return theirs, !ours.HasContent() || !p.isWrittenLater(change.Path), nil
	case isFolder(ours) && isFolder(base):
		return p.mergeFolders(base, ours, theirs), true, nil
	case p.isLeftToItsFiles(base, ours, theirs):
		return ours, true, nil
	case base.Kind == snapshot.File && ours.Kind == snapshot.File && theirs.Kind == snapshot.File:
		return p.mergeFiles(ours, change)
	}
	return ours, false, nil
}

func isFolder(node snapshot.Node) bool { return node.Kind == snapshot.Folder }

// mergeFolders merges permission bits. A folder that is to be removed goes, even if its bits have changed.
func (p *planner) mergeFolders(base, ours, theirs snapshot.Node) snapshot.Node {
	if !isFolder(theirs) || p.replay {
		return theirs
	}
	ours.Perm = mergeBits(base.Perm, ours.Perm, theirs.Perm)
	return ours
}

// isLeftToItsFiles reports whether somebody has made or removed a folder that the change wants.
// That is no conflict: fitFolders makes the folder if a file needs it.
func (p *planner) isLeftToItsFiles(base, ours, theirs snapshot.Node) bool {
	cameOrWent := isFolder(ours) != isFolder(base) && !ours.HasContent()
	return isFolder(theirs) && cameOrWent && !p.replay
}

func (p *planner) mergeFiles(ours snapshot.Node, change snapshot.Change) (merged snapshot.Node, clean bool, err error) {
	base, theirs := change.From, change.To
	switch {
	case base.Content == theirs.Content || ours.Content == theirs.Content:
		merged = ours
	case base.Content == ours.Content:
		merged = theirs
	default:
		if err := p.convertLike(ours, change.Path, &base, &theirs); err != nil {
			return ours, false, err
		}
		merged = snapshot.Node{Kind: snapshot.File, Class: ours.Class}
		if merged.Content, clean, err = p.mergeContent(p.objects.Private.Own(), base, ours, theirs); !clean {
			return ours, false, err
		}
		p.plan.Merged[change.Path] = true
	}
	merged.Perm = mergeBits(base.Perm, ours.Perm, theirs.Perm)
	return merged, true, nil
}

// mergeBits takes from theirs the bits that differ from base, and the others from ours.
func mergeBits[T ~uint8 | ~uint16 | ~uint32](base, ours, theirs T) T {
	changed := base ^ theirs
	return ours&^changed | theirs&changed
}

// mergeContent merges line by line, and stores the result if it is clean.
func (p *planner) mergeContent(into *odb.Batch, base, ours, theirs snapshot.Node) (id git.ID, clean bool, err error) {
	if base.Chunked || ours.Chunked || theirs.Chunked {
		return id, false, nil
	}
	baseText, baseErr := p.objects.ReadContent(base)
	// An undo can do without a base that has been pruned.
	if p.replay && errors.Is(baseErr, odb.ErrMissing) {
		return id, false, nil
	}
	ourText, ourErr := p.objects.ReadContent(ours)
	theirText, theirErr := p.objects.ReadContent(theirs)
	if err := cmp.Or(baseErr, ourErr, theirErr); err != nil {
		return id, false, err
	}
	text, clean, err := odb.MergeText(baseText, ourText, theirText)
	if err != nil || !clean {
		return id, false, err
	}
	id, err = into.Put(odb.Blob, text)
	return id, err == nil, err
}

// isWrittenLater reports whether a file was written after the session stopped working.
// The clock is the only evidence when no checkpoint has the session's version.
func (p *planner) isWrittenLater(name string) bool {
	file, exists := p.disk.stat(name)
	return exists && !p.workedUntil.IsZero() && file.Written.After(p.workedUntil)
}
