package timeline

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"viberevert/plumbing/changes"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
)

// Below is the scope of some files and folders, named from the top of the working tree.
func Below(paths ...string) session.Scope {
	if slices.Contains(paths, ".") {
		return session.Scope{Path: func(string) bool { return true }, Folder: func(string) bool { return true }}
	}
	set := session.NewPathSet()
	for _, path := range paths {
		set.AddFolder(path)
	}
	return set.Scope()
}

// Revision is what one step, one rollback or the user did to some files in a passage.
type Revision struct {
	Passage *session.Passage
	session.Share
	// Renames maps a file's new path to its deletion at the old one.
	Renames map[string]snapshot.Change
}

// Follow lists the changes of the files in a scope, in all working trees, newest first. A file that
// came by a rename is followed under its old name too. A passage that cannot be read comes with an error.
func (h *History) Follow(scope session.Scope) iter.Seq2[Revision, error] {
	return func(yield func(Revision, error) bool) {
		oldNames := session.NewPathSet()
		followed := either(scope, oldNames.Scope())
		for _, passage := range slices.Backward(h.Archive.Passages) {
			revisions, err := h.revisions(passage, followed)
			if err != nil && !yield(Revision{Passage: passage}, err) {
				return
			}
			for _, revision := range revisions {
				if !yield(revision, nil) {
					return
				}
				for _, old := range revision.Renames {
					oldNames.AddFolder(old.Path)
				}
			}
		}
	}
}

func either(a, b session.Scope) session.Scope {
	both := session.Scope{Path: func(path string) bool { return a.Path(path) || b.Path(path) }}
	if a.Folder != nil {
		both.Folder = func(folder string) bool { return a.Folder(folder) || b.Folder(folder) }
	}
	return both
}

func (h *History) revisions(passage *session.Passage, scope session.Scope) (revisions []Revision, err error) {
	shares, err := h.Shares(passage, scope)
	var renames map[string]snapshot.Change
	for _, share := range shares {
		share.Files = slices.DeleteFunc(share.Files, func(c snapshot.Change) bool {
			return !changesFile(c) && !c.LosesNotStored()
		})
		if len(share.Files) == 0 {
			continue
		}
		if renames == nil && slices.ContainsFunc(share.Files, isAddition) {
			renames, err = h.renames(passage)
		}
		revision := Revision{Passage: passage, Share: share, Renames: map[string]snapshot.Change{}}
		for _, change := range share.Files {
			if old, isRenamed := renames[change.Path]; isRenamed {
				revision.Renames[change.Path] = old
			}
		}
		revisions = append(revisions, revision)
	}
	return revisions, err
}

func isAddition(change snapshot.Change) bool { return change.From.Kind == snapshot.Absent }

// renames maps the new path of each file that was renamed in a passage to its deletion at the old one.
func (h *History) renames(passage *session.Passage) (map[string]snapshot.Change, error) {
	shares, err := h.Shares(passage, session.Scope{WithoutIgnored: true})
	if err != nil {
		return nil, err
	}
	deleted := map[string]snapshot.Change{}
	for _, share := range shares {
		for _, change := range share.Files {
			if change.To.Kind == snapshot.Absent {
				deleted[change.Path] = change
			}
		}
	}
	renames := map[string]snapshot.Change{}
	if len(deleted) == 0 {
		return renames, nil
	}
	list := slices.Collect(maps.Values(deleted))
	for _, share := range shares {
		list = append(list, slices.DeleteFunc(share.Files, func(c snapshot.Change) bool { return !isAddition(c) })...)
	}
	slices.SortFunc(list, func(a, b snapshot.Change) int { return strings.Compare(a.Path, b.Path) })
	set, err := changes.Of(h.Objects(), slices.Compact(list)) // an unsure change can be in several shares
	for _, file := range set.Files {
		if file.Status == changes.Renamed {
			renames[file.Path] = deleted[file.PreviousPath]
		}
	}
	return renames, err
}

// fileEntries lists the entries that changed some files. Revisions of one step in a row become one entry.
func (h *History) fileEntries(scope session.Scope, since time.Time) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		during := h.targetPeriod()
		var waiting *Entry
		for revision, err := range h.Follow(scope) {
			passage := revision.Passage
			if endOf(passage).Before(since) || !h.isAboutRevision(revision, during) {
				continue
			}
			next := EntryOf(passage, revision.withOldNames())
			if err != nil {
				next.Damage = err.Error()
			}
			if waiting != nil && next.Kind == StepEntry && next.Target == waiting.Target {
				waiting.shares = append(next.shares, waiting.shares...)
				continue
			}
			if waiting != nil && !yield(waiting) {
				return
			}
			waiting = next
		}
		if waiting != nil {
			yield(waiting)
		}
	}
}

func (h *History) isAboutRevision(revision Revision, during period) bool {
	if revision.By != nil {
		return h.isAbout(revision.By.ID) && h.inspector.Contains(revision.Turn, revision.Step)
	}
	return h.isAboutPassage(revision.Passage, during)
}

// withOldNames adds the other half of each rename, so that it shows as one.
func (r Revision) withOldNames() session.Share {
	isListed := map[string]bool{}
	for _, change := range r.Files {
		isListed[change.Path] = true
	}
	r.Files = slices.Clip(r.Files) // they are shared
	for _, old := range r.Renames {
		if !isListed[old.Path] {
			r.Files = append(r.Files, old)
		}
	}
	return r.Share
}
