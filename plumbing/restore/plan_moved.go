package restore

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"time"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
	"viberevert/rules/rebuildable"
)

// A file that looks new may be an old one under a new name. If no checkpoint stored it under
// the old name, a rollback cannot put it back there, and deleting it would lose the only copy.

const mayBeMoved = "kept, since it may be the only copy of something unprotected that was moved here"

// copyEndings are what a name gains when its file is packed or set aside.
var copyEndings = []string{"", ".gz", ".bz2", ".xz", ".zst", ".zip", ".7z", ".tar", ".tgz", ".tar.gz", ".tar.bz2",
	".tar.xz", ".tar.zst", ".bak", ".old", ".orig", ".1"}

// moveEvidence is what tells a moved file from a new one.
type moveEvidence struct {
	// storedContents and storedSizes describe the files that the deltas can put back.
	storedContents map[git.ID]bool
	storedSizes    map[int64]bool
	// since maps each path to the start of the span that first changed it.
	since map[string]time.Time
	// copyNames and lostSizes are the names and sizes that a copy of a lost path may have.
	copyNames map[string]bool
	lostSizes map[int64]bool
	// lostAnything says that a path that was not stored is gone. lostWork is the same without build folders.
	lostAnything, lostWork bool
}

// keepMovedIn cancels the edits that would discard such a file, or sets the file aside.
func (p *planner) keepMovedIn() error {
	evidence := p.gatherMoveEvidence()
	moved := map[string]bool{}
	for name, edit := range p.edits {
		if discards(*edit) && !evidence.storedContents[edit.From.Content] && p.wasMovedIn(*edit, evidence) {
			moved[name] = true
		}
	}
	if len(moved) == 0 {
		return nil
	}
	p.keepMovedFolders(moved)
	for _, name := range slices.Sorted(maps.Keys(moved)) {
		switch edit := p.edits[name]; {
		case edit == nil: // kept with its folder
		case edit.To.Kind == snapshot.Absent:
			delete(p.edits, name)
			p.leave(name, mayBeMoved)
		default:
			if err := p.setAside(*edit); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *planner) gatherMoveEvidence() *moveEvidence {
	evidence := &moveEvidence{
		storedContents: map[git.ID]bool{}, since: map[string]time.Time{},
		copyNames: map[string]bool{}, lostSizes: map[int64]bool{},
	}
	for _, delta := range p.deltas {
		since := delta.Since
		if since.IsZero() {
			since = p.recordedAt
		}
		for _, change := range delta.Files {
			evidence.storedContents[change.To.Content], evidence.since[change.Path] = true, since
		}
	}
	for name, lost := range p.lostFiles {
		evidence.lostAnything = true
		if lost.Reason == snapshot.Rebuildable && rebuildable.Folder(path.Base(name)) {
			continue
		}
		evidence.lostWork, evidence.lostSizes[lost.Trace.Bytes] = true, lost.Trace.Bytes > 0
		for _, ending := range copyEndings {
			evidence.copyNames[path.Base(name)+ending] = true
		}
	}
	return evidence
}

// wasMovedIn judges by a file's times, size and name. The more is known to be lost, the less proof it asks for.
func (p *planner) wasMovedIn(edit snapshot.Change, evidence *moveEvidence) bool {
	file, exists := p.disk.stat(edit.Path)
	if !exists {
		return false
	}
	since, isNew := evidence.since[edit.Path], edit.To.Kind == snapshot.Absent
	writtenBefore := file.Written.Before(since)
	bornBefore := !file.Born.IsZero() && file.Born.Before(since)
	isOld := writtenBefore && file.Born.Before(since)
	switch {
	case evidence.lostAnything && isOld:
		return true
	case !isNew:
		return false
	case evidence.lostWork:
		return bornBefore || writtenBefore || evidence.lostSizes[file.Size] || p.isNamedLikeCopy(edit.Path, evidence)
	}
	// Nothing is known to be lost, so it came from outside, or from deep in a folder that is not stored.
	isOnlyName := file.Links <= 1
	if !bornBefore || !writtenBefore || !isOnlyName {
		return false
	}
	return p.wasRenamedSince(edit.Path, since) && !p.isStoredSize(file.Size, evidence)
}

// newPaths lists a path that the plan deletes, and the folders above it that it deletes too.
func (p *planner) newPaths(name string) (names []string) {
	for ; p.deletes(name); name = path.Dir(name) {
		names = append(names, name)
	}
	return names
}

func (p *planner) isNamedLikeCopy(name string, evidence *moveEvidence) bool {
	return slices.ContainsFunc(p.newPaths(name), func(name string) bool { return evidence.copyNames[path.Base(name)] })
}

func (p *planner) wasRenamedSince(name string, since time.Time) bool {
	return slices.ContainsFunc(p.newPaths(name), func(name string) bool {
		file, _ := p.disk.stat(name)
		return file.Touched.After(since)
	})
}

// isStoredSize reports whether a stored file has this size. That recognises a stored
// file that was renamed, and then edited by a program that keeps modification times.
func (p *planner) isStoredSize(size int64, evidence *moveEvidence) bool {
	if evidence.storedSizes == nil {
		evidence.storedSizes = map[int64]bool{}
		for _, history := range p.histories {
			if goal := history.goal(); goal.HasContent() {
				if size, found := p.objects.BatchFor(goal).Store().Size(goal.Content); found {
					evidence.storedSizes[size] = true
				}
			}
		}
	}
	return evidence.storedSizes[size]
}

// keepMovedFolders keeps a new folder whole, with one line in the receipt, if most of its files were moved.
func (p *planner) keepMovedFolders(moved map[string]bool) {
	fileCount, movedCount := map[string]int{}, map[string]int{}
	for name, edit := range p.edits {
		names := p.newPaths(name)
		isInNewFolder := len(names) > 1
		if !isInNewFolder || !edit.From.HasContent() {
			continue
		}
		outermost := names[len(names)-1]
		fileCount[outermost]++
		if moved[name] {
			movedCount[outermost]++
		}
	}
	for folder, count := range movedCount {
		if 2*count > fileCount[folder] {
			maps.DeleteFunc(p.edits, func(name string, _ *snapshot.Change) bool { return isWithin(name, folder) })
			p.leave(folder+"/", mayBeMoved)
		}
	}
}

// setAside saves, under a free name, a file that was moved over one that now comes back.
func (p *planner) setAside(edit snapshot.Change) error {
	aside := edit.Path + ".kept"
	for n := 2; ; n++ {
		now, then, err := p.planned(aside)
		if err != nil {
			return err
		}
		if now.Kind == snapshot.Absent && then.Kind == snapshot.Absent {
			break
		}
		aside = edit.Path + ".kept" + strconv.Itoa(n)
	}
	kept := edit.From
	kept.Class = snapshot.Untracked
	p.edit(aside, snapshot.Node{}, kept)
	p.note("%s may be the only copy of something unprotected that was moved there. It is kept as %s.",
		edit.Path, aside)
	return nil
}
