package session

import (
	"slices"

	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
)

// isPlaceholder reports whether a change only makes or removes what an agent's sandbox keeps while a command runs.
func (r *spanReader) isPlaceholder(change snapshot.Change, from, to snapshot.State) bool {
	switch {
	case !slices.Contains(r.placeholders, change.Path):
		return false
	case change.From.Kind == snapshot.Absent:
		return r.isEmptyPlaceholder(r.Objects.View(to.Files), change.Path)
	}
	return change.To.Kind == snapshot.Absent && r.isEmptyPlaceholder(r.Objects.View(from.Files), change.Path)
}

// isEmptyPlaceholder reports whether a path is an empty read-only file, or a folder with only placeholders in it.
func (r *spanReader) isEmptyPlaceholder(view *snapshot.View, name string) bool {
	entry, err := view.At(name)
	if err != nil {
		return false
	}
	if entry.Kind == snapshot.File {
		const writable = 0o222
		return entry.Perm&writable == 0 && entry.Content == r.Objects.Public.Hash(odb.Blob, nil)
	}
	inside, err := view.List(name)
	isWork := func(e snapshot.Entry) bool {
		path := name + "/" + e.Name
		return !slices.Contains(r.placeholders, path) || !r.isEmptyPlaceholder(view, path)
	}
	return err == nil && entry.Kind == snapshot.Folder && !slices.ContainsFunc(inside, isWork)
}
