package restore

import (
	"path"
	"slices"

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

// Files brings files back as checkpoints have them, over what is there. It
// deletes only what is in their way, and leaves the index and HEAD alone.
func Files(w *workspace.Workspace, sources []Source, options Options) (*Receipt, error) {
	j, end, err := beginFreshJob(w, Restoring, options)
	if err != nil {
		return nil, err
	}
	defer end()
	return j.restoreFiles(sources)
}

// FindSources chooses sources by comparing them with the present state.
type FindSources func(now *workspace.Capture) ([]Source, error)

// FoundFiles is Files for sources that are yet to be found. One scan serves the search and the plan.
func FoundFiles(w *workspace.Workspace, find FindSources, options Options) (*Receipt, error) {
	j, end, err := beginFreshJob(w, Restoring, options)
	if err != nil {
		return nil, err
	}
	defer end()
	rules := j.target.Config(w).Rollback
	now, err := j.scanBy(rules, nil)
	if err != nil {
		return nil, err
	}
	sources, err := find(now)
	if err != nil {
		now.Close()
		return nil, err
	}
	j.early = &earlyScan{Capture: now, exclude: rules.Exclude}
	return j.restoreFiles(sources)
}

func (j *job) restoreFiles(sources []Source) (*Receipt, error) {
	j.options.Force, j.options.Select = true, everyPath
	j.request = func(now *workspace.Capture) (request, error) {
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
	}
	return j.runOn(target.Target{Checkpoint: sources[0].Checkpoint})
}

// everyPath is a selection of all files. Like any selection, it leaves HEAD and the git directory alone.
func everyPath(string) bool { return true }

// Changes lists what Files would change in a state.
func (s Source) Changes(objects snapshot.Objects, now snapshot.State) ([]snapshot.Change, error) {
	all, err := objects.Diff(now.Files, s.Checkpoint.Files)
	all = onDisk(all)
	// replaced has the files that come back, each perhaps in the place of a folder. needed has their folders.
	replaced, needed := map[string]bool{}, map[string]bool{}
	for _, change := range all {
		if change.To.HasContent() && s.Wants(change.Path) {
			replaced[change.Path] = true
			for folder := path.Dir(change.Path); folder != "." && !needed[folder]; folder = path.Dir(folder) {
				needed[folder] = true
			}
		}
	}
	isNeeded := func(change snapshot.Change) bool {
		// A database's journals go back with it, since newer ones would corrupt it.
		database := datastore.DatabaseOf(change.Path)
		isJournal := database != "" && database != change.Path
		if isJournal && s.Wants(database) {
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
	return slices.DeleteFunc(all, func(change snapshot.Change) bool { return !isNeeded(change) }), err
}
