package restore

import (
	"maps"
	"path"
	"slices"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
)

// planIndex decides what each path of the index becomes.
func (p *planner) planIndex() error {
	byPath := map[string][]snapshot.IndexChange{}
	for _, delta := range p.deltas {
		for _, change := range delta.Index {
			// As in coalesced, a change joins the one before it if it starts where that one ends.
			history := byPath[change.Path]
			if last := len(history) - 1; last >= 0 && slices.Equal(history[last].To, change.From) {
				history[last].To = change.To
			} else if p.isSelectedWhole(change.Path) {
				byPath[change.Path] = append(history, change)
			}
		}
	}
	if len(byPath) == 0 {
		return nil
	}
	present, err := p.objects.IndexView(p.now.Index)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(byPath)) {
		ours, err := present.At(name)
		if err != nil {
			return err
		}
		result, err := p.mergeIndex(ours, byPath[name])
		if err != nil {
			return err
		}
		if !slices.Equal(result, ours) {
			p.plan.Index = append(p.plan.Index, snapshot.IndexChange{Path: name, From: ours, To: result})
		}
	}
	return p.findIndexClashes(present)
}

func (p *planner) isSelectedWhole(name string) bool {
	if _, partly := p.Partial[name]; partly {
		return false
	}
	return p.Select == nil || p.Select(name)
}

// findIndexClashes looks for staged files that are in the way of the entries that the plan adds.
// Git would drop them silently, since a path cannot be both a file and a folder.
func (p *planner) findIndexClashes(present *snapshot.IndexView) error {
	planned := map[string]bool{}
	var added []string
	for _, change := range p.plan.Index {
		planned[change.Path] = true
		if len(change.From) == 0 && change.To[0].Stage == 0 {
			added = append(added, change.Path)
		}
	}
	for _, name := range added {
		clashing, err := entriesInTheWay(present, name)
		if err != nil {
			return err
		}
		for _, entry := range clashing {
			switch {
			case entry.Stage != 0 || planned[entry.Path]:
			case p.replay:
				planned[entry.Path], p.plan.Overruled[entry.Path] = true, true
				removal := snapshot.IndexChange{Path: entry.Path, From: []git.IndexEntry{entry}}
				p.plan.Index = append(p.plan.Index, removal)
			default:
				p.conflicts[entry.Path] = true
			}
		}
	}
	return nil
}

// entriesInTheWay lists the entries below a path, and those in the place of its folders.
func entriesInTheWay(index *snapshot.IndexView, name string) ([]git.IndexEntry, error) {
	entries, err := index.Under(name)
	for folder := path.Dir(name); err == nil && folder != "."; folder = path.Dir(folder) {
		var above stages
		above, err = index.At(folder)
		entries = append(entries, above...)
	}
	return entries, err
}

// mergeIndex does for the index entries of a path what merge does for a file.
func (p *planner) mergeIndex(ours []git.IndexEntry, history []snapshot.IndexChange) ([]git.IndexEntry, error) {
	result, atGoal := ours, slices.Equal(ours, history[len(history)-1].To)
	if atGoal && !slices.Equal(ours, history[0].From) {
		return ours, nil
	}
	for _, change := range history {
		merged, clean, err := p.threeWayIndex(result, change)
		switch {
		case err != nil:
			return nil, err
		case clean:
			result = merged
		case p.replay:
			p.plan.Overruled[change.Path], result = true, change.To
		case atGoal:
			return ours, nil
		case p.Merge:
			p.note("What is staged of %s conflicts too, and stays as it is.", change.Path)
			return ours, nil
		default:
			p.conflicts[change.Path] = true
			return ours, nil
		}
	}
	return result, nil
}

// stages is the index entries of one path.
type stages = []git.IndexEntry

func (p *planner) threeWayIndex(ours stages, change snapshot.IndexChange) (merged stages, clean bool, err error) {
	switch {
	case slices.Equal(ours, change.To) || slices.Equal(change.From, change.To):
		return ours, true, nil
	case slices.Equal(ours, change.From):
		return change.To, true, nil
	case !isStagedFile(ours) || !isStagedFile(change.From) || !isStagedFile(change.To):
		return nil, false, nil
	}
	base, entry, theirs := change.From[0], ours[0], change.To[0]
	entry.Mode = mergeBits(base.Mode, entry.Mode, theirs.Mode)
	entry.Flags = mergeBits(base.Flags, entry.Flags, theirs.Flags)
	clean = true
	if entry.ID == base.ID {
		entry.ID = theirs.ID
	} else if theirs.ID != base.ID && theirs.ID != entry.ID {
		entry.ID, clean, err = p.mergeContent(p.objects.Public, stagedNode(base), stagedNode(entry), stagedNode(theirs))
	}
	return []git.IndexEntry{entry}, clean, err
}

func isStagedFile(entries []git.IndexEntry) bool {
	if len(entries) != 1 {
		return false
	}
	return entries[0].Stage == 0 && entries[0].Mode.IsFile() && entries[0].Flags&git.IntentToAdd == 0
}

func stagedNode(entry git.IndexEntry) snapshot.Node {
	return snapshot.Node{Kind: snapshot.File, Content: entry.ID, Blob: entry.ID}
}
