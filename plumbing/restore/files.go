package restore

import (
	"path"
	"slices"
	"strings"

	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/rules/datastore"
)

// Source is a checkpoint, with the files that are to come back from it.
type Source struct {
	Checkpoint snapshot.Checkpoint
	Wants      func(path string) bool
}

// Files brings files back as checkpoints hold them, over what is there. It
// deletes only what is in their way, and leaves the index and HEAD alone.
func Files(w *workspace.Workspace, sources []Source, options Options) (*Receipt, error) {
	options.Force, options.Select = true, func(string) bool { return true }
	return runAlone(w, Restoring, target.Target{Checkpoint: sources[0].Checkpoint}, options,
		func(now *workspace.Capture) (request, error) {
			r := request{goal: sources[0].Checkpoint.State}
			for _, source := range sources {
				files, err := source.Changes(now.Objects, now.State)
				if err != nil {
					return r, err
				}
				r.deltas = append(r.deltas, Delta{Files: files})
				r.goal.Foreign = r.goal.Foreign || source.Checkpoint.Foreign
			}
			return r, nil
		})
}

// Changes lists what Files would change in a state.
func (s Source) Changes(objects snapshot.Objects, now snapshot.State) ([]snapshot.Change, error) {
	all, err := objects.Diff(now.Files, s.Checkpoint.Files)
	all = onDisk(all)
	// A file that comes back needs its folders, and the place of a folder that has its name now.
	replaced, needed := map[string]bool{}, map[string]bool{}
	for _, change := range all {
		if change.To.HasContent() && s.Wants(change.Path) {
			replaced[change.Path] = true
			for folder := path.Dir(change.Path); folder != "." && !needed[folder]; folder = path.Dir(folder) {
				needed[folder] = true
			}
		}
	}
	isKept := func(change snapshot.Change) bool {
		// A journal of one moment corrupts the database of another.
		if main := datastore.DatabaseOf(change.Path); main != "" && main != change.Path && s.Wants(main) {
			return true
		}
		if change.To.Kind != snapshot.Absent {
			makesRoom := needed[change.Path] && change.From.Kind != snapshot.Folder
			return makesRoom || s.Wants(change.Path)
		}
		for folder := path.Dir(change.Path); folder != "."; folder = path.Dir(folder) {
			if replaced[folder] {
				return true
			}
		}
		return false
	}
	return slices.DeleteFunc(all, func(change snapshot.Change) bool { return !isKept(change) }), err
}

// runAlone runs a job that is no rollback, and that therefore cannot take up an interrupted one.
func runAlone(
	w *workspace.Workspace, operation Operation, of target.Target, options Options,
	makeRequest func(now *workspace.Capture) (request, error),
) (*Receipt, error) {
	if options.Apply {
		unlock, err := w.Lock()
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	pending, err := readRecord(w, pendingFile)
	if err != nil {
		return nil, err
	}
	if pending != nil {
		return nil, pending.unfinished()
	}
	// If it is killed, `rollback` finishes it by this name.
	name := strings.TrimSuffix(of.String(), "^")
	j := &job{
		workspace: w, target: of, options: options, request: makeRequest,
		record: record{Target: name, Operation: operation},
	}
	receipt, err := j.run()
	if err == nil {
		receipt.Target, receipt.Forced = of.String(), false
	}
	return receipt, err
}
