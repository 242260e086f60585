package restore

import (
	"maps"
	"slices"
	"time"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
)

// Delta leads from one state to another.
type Delta struct {
	Files    []snapshot.Change
	Index    []snapshot.IndexChange
	GitFiles []snapshot.Change
	Refs     *RefDelta // nil if HEAD and the branches are no part of it
	Renames  []Rename
	// Since is when the changes that the delta takes back began. It is zero if unknown.
	Since time.Time
}

// RefDelta moves HEAD and branches. Branches includes the ones that From and To are on, even if they do not move.
type RefDelta struct {
	From, To git.Head
	Branches []BranchChange
}

// BranchChange moves a branch. A zero id means that it does not exist.
type BranchChange struct {
	Name     string
	From, To git.ID
}

// Empty reports whether there is nothing to do.
func (d Delta) Empty() bool {
	return len(d.Files) == 0 && len(d.Index) == 0 && len(d.GitFiles) == 0 && len(d.Renames) == 0 && d.Refs == nil
}

// between is the delta from one state to another, without refs.
func between(objects snapshot.Objects, from, to snapshot.State) (d Delta, err error) {
	files, err := objects.Diff(from.Files, to.Files)
	if err != nil {
		return d, err
	}
	d.Files = slices.DeleteFunc(files, changesNothing)
	if d.Index, err = objects.DiffIndex(from.Index, to.Index); err != nil {
		return d, err
	}
	d.GitFiles, err = gitFilesBetween(objects, from, to)
	return d, err
}

// onDisk keeps the changes that show on disk. It drops those that only change how git sees a path.
func onDisk(changes []snapshot.Change) []snapshot.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c snapshot.Change) bool {
		return changesNothing(c.Reversed())
	})
}

// isOfFile reports whether a file or a symlink is on either side of a change.
func isOfFile(c snapshot.Change) bool { return c.From.HasContent() || c.To.HasContent() }

// changesNothing reports whether a change can be left out of a delta. A change to a path
// that was not stored writes nothing either, but stays, so that the receipt names the loss.
func changesNothing(c snapshot.Change) bool {
	return c.From.SameOnDisk(c.To) && !c.Reversed().LosesNotStored()
}

func gitFilesBetween(objects snapshot.Objects, from, to snapshot.State) ([]snapshot.Change, error) {
	// A state from another machine says nothing about the git directory.
	if from.Foreign || to.Foreign {
		return nil, nil
	}
	return objects.DiffGitFiles(from.Local, to.Local)
}

// reversed returns the delta that undoes this one.
func (d Delta) reversed() (back Delta) {
	back.Since = d.Since
	for _, change := range d.Files {
		back.Files = append(back.Files, change.Reversed())
	}
	for _, change := range d.GitFiles {
		back.GitFiles = append(back.GitFiles, change.Reversed())
	}
	for _, change := range d.Index {
		back.Index = append(back.Index, snapshot.IndexChange{Path: change.Path, From: change.To, To: change.From})
	}
	for _, rename := range d.Renames {
		back.Renames = append(back.Renames, Rename{From: rename.To, To: rename.From})
	}
	if d.Refs != nil {
		back.Refs = &RefDelta{From: d.Refs.To, To: d.Refs.From}
		for _, branch := range d.Refs.Branches {
			branch.From, branch.To = branch.To, branch.From
			back.Refs.Branches = append(back.Refs.Branches, branch)
		}
	}
	return back
}

// limitedTo keeps the files and index entries that one of the other deltas touches.
func (d Delta) limitedTo(others []Delta) Delta {
	files, entries := map[string]bool{}, map[string]bool{}
	for _, other := range others {
		for _, change := range other.Files {
			files[change.Path] = true
		}
		for _, change := range other.Index {
			entries[change.Path] = true
		}
	}
	return Delta{
		Files: slices.DeleteFunc(d.Files, func(c snapshot.Change) bool { return !files[c.Path] }),
		Index: slices.DeleteFunc(d.Index, func(c snapshot.IndexChange) bool { return !entries[c.Path] }),
	}
}

// history is the changes of one path, in the order in which they are applied.
type history []snapshot.Change

// start is the path before the first change. In a rollback, that is how the session left it.
func (h history) start() snapshot.Node { return h[0].From }

// goal is the path after the last change. In a rollback, that is how the session found it.
func (h history) goal() snapshot.Node { return h[len(h)-1].To }

func (h history) beginsOrEndsAt(node snapshot.Node) bool {
	if len(h) == 0 {
		return false
	}
	return node.SameOnDisk(h.start()) || node.SameOnDisk(h.goal())
}

// coalesced joins each change to the one before it, if it starts where that one ends.
// Changes that cancel out are dropped.
func (h history) coalesced() (joined history) {
	for _, change := range h {
		last := len(joined) - 1
		if last < 0 || !joined[last].To.SameOnDisk(change.From) {
			joined = append(joined, change)
			continue
		}
		joined[last].To = change.To
		if changesNothing(joined[last]) {
			joined = joined[:last]
		}
	}
	return joined
}

func filesOf(d Delta) []snapshot.Change { return d.Files }

// historiesOf groups the changes by path. It leaves out a path whose changes cancel out.
func historiesOf(deltas []Delta, of func(Delta) []snapshot.Change) map[string]history {
	byPath := map[string]history{}
	for _, delta := range deltas {
		for _, change := range of(delta) {
			byPath[change.Path] = append(byPath[change.Path], change)
		}
	}
	maps.DeleteFunc(byPath, func(_ string, h history) bool { return len(h.coalesced()) == 0 })
	return byPath
}
