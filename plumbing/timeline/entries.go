package timeline

import (
	"iter"
	"slices"
	"time"

	"viberevert/plumbing/session"
)

// Selection says which entries to list.
type Selection struct {
	Since       time.Time
	NewestFirst bool
	Limit       int // if set, only so many of the newest
	// Paths, if set, leaves only the entries that changed those files, through renames. They come newest first.
	Paths *session.Scope
}

// Entries lists what happened, in the session, turn or step that the history was opened at, or else everywhere.
// Damage does not end the list: the entry that it affects names it.
func (h *History) Entries(selection Selection) iter.Seq[*Entry] {
	switch {
	case selection.Limit > 0:
		return h.newest(selection)
	case selection.Paths != nil:
		return h.fileEntries(*selection.Paths, selection.Since)
	}
	return func(yield func(*Entry) bool) {
		slots := newOutline(h).slots()
		if selection.NewestFirst {
			slices.Reverse(slots)
		}
		for _, next := range slots {
			if time.Unix(0, next.order).Before(selection.Since) {
				continue
			}
			entries := next.expand()
			if selection.NewestFirst {
				slices.Reverse(entries)
			}
			for _, e := range entries {
				if !e.At.Before(selection.Since.Truncate(time.Second)) && !yield(e) {
					return
				}
			}
		}
	}
}

func (h *History) newest(selection Selection) iter.Seq[*Entry] {
	var entries []*Entry
	for e := range h.Entries(Selection{Since: selection.Since, NewestFirst: true, Paths: selection.Paths}) {
		if entries = append(entries, e); len(entries) == selection.Limit {
			break
		}
	}
	if !selection.NewestFirst && selection.Paths == nil {
		slices.Reverse(entries)
	}
	return slices.Values(entries)
}
