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
	isBelow := func(name, folder string) bool {
		if rest, begins := strings.CutPrefix(name, folder); begins && folder != "." {
			return rest == "" || rest[0] == '/'
		}
		return folder == "."
	}
	holds := func(name string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return isBelow(name, path) })
	}
	leadsTo := func(folder string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(path, folder) })
	}
	return session.Scope{Path: holds, Folder: func(folder string) bool { return holds(folder) || leadsTo(folder) }}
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
		scope := scope
		for _, passage := range slices.Backward(h.Archive.Passages) {
			revisions, err := h.revisions(passage, scope)
			if err != nil && !yield(Revision{Passage: passage}, err) {
				return
			}
			for _, revision := range revisions {
				if !yield(revision, nil) {
					return
				}
				for _, old := range revision.Renames {
					if !scope.Path(old.Path) {
						scope = either(scope, Below(old.Path))
					}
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
	for _, share := range shares {
		share.Files = slices.DeleteFunc(share.Files, func(c snapshot.Change) bool {
			return !changesFile(c) && !c.LosesNotStored()
		})
		if len(share.Files) == 0 {
			continue
		}
		revision := Revision{Passage: passage, Share: share}
		if slices.ContainsFunc(share.Files, isAddition) {
			revision.Renames, err = h.renames(passage, scope)
		}
		maps.DeleteFunc(revision.Renames, func(path string, _ snapshot.Change) bool {
			return !slices.ContainsFunc(share.Files, func(c snapshot.Change) bool { return c.Path == path })
		})
		revisions = append(revisions, revision)
	}
	return revisions, err
}

func isAddition(change snapshot.Change) bool { return change.From.Kind == snapshot.Absent }

// renames pairs the scope's new files with any that went in the same passage.
func (h *History) renames(passage *session.Passage, scope session.Scope) (map[string]snapshot.Change, error) {
	shares, err := h.Shares(passage, session.Scope{WithoutIgnored: true})
	if err != nil {
		return nil, err
	}
	byPath := map[string]snapshot.Change{}
	for _, share := range shares {
		for _, change := range share.Files {
			if isAddition(change) || change.To.Kind == snapshot.Absent {
				byPath[change.Path] = change
			}
		}
	}
	byName := func(a, b snapshot.Change) int { return strings.Compare(a.Path, b.Path) }
	set, err := changes.Of(h.Objects(), slices.SortedFunc(maps.Values(byPath), byName))
	renames := map[string]snapshot.Change{}
	for _, file := range set.Files {
		if file.Status == changes.Renamed && scope.Path(file.Path) {
			renames[file.Path] = byPath[file.PreviousPath]
		}
	}
	return renames, err
}

// fileEntries makes one entry of a step's revisions that follow each other.
func (h *History) fileEntries(scope session.Scope, since time.Time) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		from, to := h.period()
		var waiting *Entry
		for revision, err := range h.Follow(scope) {
			passage := revision.Passage
			if endOf(passage).Before(since) || !h.tellsOf(revision, from, to) {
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

// tellsOf reports whether a revision belongs to the history's target, which lasted from one order to another.
func (h *History) tellsOf(revision Revision, from, to int64) bool {
	if revision.By != nil {
		return h.isOf(revision.By.ID) && h.inspector.Contains(revision.Turn, revision.Step)
	}
	return h.covers(revision.Passage, from, to)
}

// withOldNames adds the other half of each rename, so that it shows as one.
func (r Revision) withOldNames() session.Share {
	for _, old := range r.Renames {
		if !slices.Contains(r.Files, old) {
			r.Files = append(slices.Clip(r.Files), old)
		}
	}
	return r.Share
}
