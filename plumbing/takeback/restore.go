package takeback

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"viberevert/plumbing/restore"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/timeline"
	"viberevert/plumbing/workspace"
)

// ErrNoVersion says that there is nothing to bring back at a path.
var ErrNoVersion = errors.New("nothing was restored")

// Wanted is a file, a folder or a glob, counted from the top.
type Wanted struct {
	Name string
	session.Scope
}

// root is the file or folder in which all that is wanted lies.
func (w Wanted) root() string {
	if isGlob := w.Folder == nil; isGlob {
		return "."
	}
	return w.Name
}

// Restore brings files and folders back: from a source, or else each in its latest
// recorded version that differs from the present.
func Restore(
	w *workspace.Workspace, all []Wanted, source *snapshot.Checkpoint, options restore.Options,
) (receipt *restore.Receipt, err error) {
	var sources []restore.Source
	if source == nil {
		receipt, err = restore.FoundFiles(w, func(now *workspace.Capture) (_ []restore.Source, err error) {
			sources, err = latestDifferingOfAll(w, now, all)
			return sources, err
		}, options)
	} else if sources, err = allFrom(w, *source, all); err == nil {
		receipt, err = restore.Files(w, sources, options)
	}
	if err != nil {
		return nil, err
	}
	var names []string
	for _, found := range sources {
		if name := target.Short(found.Checkpoint.ID); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	receipt.Of = strings.Join(names, ", ")
	receipt.RespellIfOutside(w)
	return receipt, nil
}

func allFrom(w *workspace.Workspace, source snapshot.Checkpoint, all []Wanted) (sources []restore.Source, err error) {
	for _, wanted := range all {
		if err := requireStored(w.Reader(), source, wanted); err != nil {
			return nil, err
		}
		sources = append(sources, restore.Source{Checkpoint: source, Wants: wanted.Path})
	}
	return sources, nil
}

func latestDifferingOfAll(
	w *workspace.Workspace, now *workspace.Capture, all []Wanted,
) (sources []restore.Source, err error) {
	for _, wanted := range all {
		found, err := latestDiffering(w, now, wanted)
		if err != nil {
			return nil, err
		}
		sources = append(sources, found)
	}
	return sources, nil
}

func requireStored(objects snapshot.Objects, source snapshot.Checkpoint, wanted Wanted) error {
	entry, err := objects.View(source.Files).At(wanted.Name)
	if err != nil {
		return err
	}
	exists := entry.Kind != snapshot.Absent
	if !exists && wanted.root() != wanted.Name {
		matches, err := restore.Source{Checkpoint: source, Wants: wanted.Path}.Changes(objects, snapshot.State{})
		if err != nil {
			return err
		}
		exists = len(matches) > 0
	}
	switch name := target.Short(source.ID); {
	case !exists:
		return fmt.Errorf("%w: %s did not exist at %s", ErrNoVersion, wanted.Name, name)
	case entry.Kind == snapshot.NotStored:
		return fmt.Errorf("%s does not hold %s: %s", name, wanted.Name, entry.Reason)
	}
	return nil
}

// latestDiffering finds the latest checkpoint from which something that is wanted would come back.
func latestDiffering(w *workspace.Workspace, now *workspace.Capture, wanted Wanted) (restore.Source, error) {
	source, isRecorded := restore.Source{Wants: wanted.Path}, false
	bringsContent := func(edit snapshot.Change) bool { return edit.To.HasContent() }
	for version, err := range timeline.Versions(w, wanted.root()) {
		if err != nil {
			return source, fmt.Errorf("%w; name another version with --source", err)
		}
		isRecorded, source.Checkpoint = true, version.Checkpoint
		edits, err := source.Changes(now.Objects, now.State)
		if err != nil || slices.ContainsFunc(edits, bringsContent) {
			return source, err
		}
	}
	if isRecorded {
		return source, fmt.Errorf("%w: no recorded version of %s differs from the present", ErrNoVersion, wanted.Name)
	}
	return source, fmt.Errorf("%w: no checkpoint of this working tree holds %s", ErrNoVersion, wanted.Name)
}
