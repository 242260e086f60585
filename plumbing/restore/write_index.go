package restore

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
)

// prepareIndex applies the plan's entries to a draft of the index, and verifies them there.
func (w *writer) prepareIndex() (err error) {
	if len(w.plan.Index) == 0 {
		return nil
	}
	if w.draft, err = w.workspace.Repo.DraftIndex(w.dir); err != nil {
		return err
	}
	// The draft must start from the entries that the emergency checkpoint has stored.
	if err := w.expectIndex(func(c snapshot.IndexChange) []git.IndexEntry { return c.From }); err != nil {
		return fmt.Errorf("%w; run this again", git.ErrIndexMoved)
	}
	var paths []string
	var entries []git.IndexEntry
	for _, change := range w.plan.Index {
		paths, entries = append(paths, change.Path), append(entries, change.To...)
	}
	if err := w.draft.Replace(paths, entries); err != nil {
		return err
	}
	return w.expectIndex(func(c snapshot.IndexChange) []git.IndexEntry { return c.To })
}

// expectIndex fails unless the draft has one side of each planned change.
func (w *writer) expectIndex(side func(snapshot.IndexChange) []git.IndexEntry) error {
	rows, err := w.draft.Rows()
	if err != nil {
		return err
	}
	for _, change := range w.plan.Index {
		if !slices.EqualFunc(rows.Stages(change.Path), side(change), isRowOf) {
			return atPath(change.Path, fmt.Errorf("%w in the index", errUnverified))
		}
	}
	return nil
}

func isRowOf(row git.IndexRow, entry git.IndexEntry) bool { return row.IndexEntry == entry }

// writeIndex puts the draft in place. If git has written the index meanwhile,
// as an editor's `git status` does, the draft is made again.
func (w *writer) writeIndex() error {
	for attempt := 1; ; attempt++ {
		err := w.installIndex()
		if !errors.Is(err, git.ErrIndexMoved) || attempt == maxAttempts {
			return err
		}
		w.draft = nil
		if err := w.prepareIndex(); err != nil {
			return err
		}
	}
}

func (w *writer) installIndex() (err error) {
	isTracked := func(edit snapshot.Change) bool { return edit.To.HasContent() && edit.To.Class == snapshot.Tracked }
	if w.draft == nil && slices.ContainsFunc(w.plan.Files, isTracked) {
		w.draft, err = w.workspace.Repo.DraftIndex(w.dir)
	}
	if err != nil || w.draft == nil {
		return err
	}
	rows, err := w.draft.Rows()
	if err != nil {
		return err
	}
	stale, err := w.staleEntries(rows)
	if err != nil || len(stale)+len(w.plan.Index) == 0 {
		return err
	}
	if err := w.draft.Refresh(stale); err != nil {
		return err
	}
	return w.draft.Install()
}

// staleEntries lists the entries that match their file, but whose stat data the apply has outdated.
func (w *writer) staleEntries(rows git.IndexRows) (stale []git.IndexEntry, err error) {
	files := map[string]snapshot.Node{}
	present := w.objects.View(w.before)
	for _, change := range w.plan.Index {
		entry, err := present.At(change.Path)
		if err != nil {
			return nil, err
		}
		files[change.Path] = entry.Node
	}
	for _, edit := range w.plan.Files {
		files[edit.Path] = edit.To
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		stages := rows.Stages(name)
		matching := git.IndexEntry{Path: name, ID: files[name].Blob, Mode: files[name].Mode}
		isWholeFile := files[name].HasContent() && !files[name].Chunked
		if isWholeFile && len(stages) == 1 && stages[0].IndexEntry == matching {
			stale = append(stale, matching)
		}
	}
	return stale, nil
}
