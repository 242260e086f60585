package stakes

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/rules/stake"
)

// assessEdits handles a command that overwrites uncommitted changes. `git status` says which there are.
func (t *tree) assessEdits(threat stake.Threat, found *stake.Finding) error {
	if threat.UnlessBranch {
		if _, isBranch, err := t.Repo.ResolveCommit(threat.Paths[0]); isBranch || err != nil {
			return err
		}
	}
	options := []string{"--untracked-files=no"}
	if threat.WithUntracked {
		options[0] = "--untracked-files=all"
	}
	if threat.WithIgnored {
		options = append(options, "--ignored=matching")
	}
	dirty, err := t.Repo.Status(threat.Dir, options, threat.Paths)
	if err != nil {
		return err
	}
	inTheWay, err := t.untrackedInTheWay(threat)
	for _, row := range append(dirty, inTheWay...) {
		isPassedOver := threat.OnlyAdded && row.Staged != 'A'
		if err == nil && !isPassedOver {
			err = t.assessDirty(threat, row, found)
		}
	}
	return err
}

// untrackedInTheWay lists the files that git does not track, and would overwrite with those of the source.
func (t *tree) untrackedInTheWay(threat stake.Threat) (dirty []git.Dirty, err error) {
	if threat.Source == "" {
		return nil, nil
	}
	source, isKnown, err := t.Repo.ResolveCommit(threat.Source)
	if !isKnown {
		return nil, err
	}
	names, err := t.Repo.OnlyIn(source, threat.Dir, threat.Paths)
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(t.Repo.Root, name)); err == nil {
			dirty = append(dirty, git.Dirty{Path: name, Staged: '?', Unstaged: '?'})
		}
	}
	return dirty, err
}

// assessDirty handles one row of `git status`.
func (t *tree) assessDirty(threat stake.Threat, row git.Dirty, found *stake.Finding) error {
	losesStaged := threat.Staged && strings.IndexByte("MAT", row.Staged) >= 0
	// A staged file that is replaced only on the disk is still in the index, and a deletion is no loss.
	losesOnDisk := strings.IndexByte(" D", row.Unstaged) < 0 || losesStaged
	if !losesOnDisk {
		return nil
	}
	name := strings.TrimSuffix(row.Path, "/")
	entry, err := t.at(name)
	if err != nil {
		return err
	}
	if isSubmodule := entry.Mode == git.ModeSubmodule; isSubmodule {
		recurses, _ := t.Repo.ConfigValue("submodule.recurse") // unset is false
		if threat.Submodules || recurses == "true" {
			found.Note(stake.Users, t.displayName(name))
		}
		return nil
	}
	if losesStaged && row.Unstaged != ' ' {
		if err := t.assessStaged(name, found); err != nil {
			return err
		}
	}
	return t.assessDiscarded(name, entry, found)
}

func (t *tree) assessDiscarded(name string, entry snapshot.Entry, found *stake.Finding) error {
	return t.walk(name, entry, func(name string, node snapshot.Node) error { return t.assessFile(name, node, found) })
}

// assessStaged handles a version that only the index has.
func (t *tree) assessStaged(name string, found *stake.Finding) error {
	index, err := t.capture.Objects.IndexView(t.capture.State.Index)
	if err != nil {
		return err
	}
	entries, err := index.At(name)
	switch {
	case len(entries) != 1: // the sides of a conflict are in commits
	case t.workInSteps().ownsBlob(name, entries[0].ID):
		found.Note(stake.Own, t.displayName(name))
	default:
		found.Note(stake.Users, t.displayName(name))
	}
	return err
}

// assessClean handles `git clean`.
func (t *tree) assessClean(threat stake.Threat, found *stake.Finding) error {
	names, err := t.Repo.WouldClean(threat.Dir, threat.Flags, threat.Paths)
	for _, name := range names {
		name = t.Relative(path.Join(threat.Dir, name))
		entry, err := t.at(name)
		if err == nil {
			err = t.assessDiscarded(name, entry, found)
		}
		if err != nil {
			return err
		}
	}
	return err
}

// assessRewind handles our own rollback. That of a session keeps the user's work, so only that of a
// checkpoint puts any at stake.
func (t *tree) assessRewind(name string, found *stake.Finding) error {
	to, err := target.Resolve(t.Workspace, name)
	if errors.Is(err, target.ErrUnknown) || to.Session != nil {
		return nil
	}
	if err = errors.Join(err, t.captureOnce()); err != nil {
		return err
	}
	changes, err := t.capture.Objects.Diff(to.Checkpoint.Files, t.capture.State.Files)
	for _, change := range changes {
		if err == nil && change.To.HasContent() && !isSame(change.From, change.To) {
			err = t.assessRewoundFile(change, found)
		}
	}
	return err
}

func (t *tree) assessRewoundFile(change snapshot.Change, found *stake.Finding) error {
	if t.workInSteps().grewFrom(change.Path, change.From, change.To) {
		return nil
	}
	var lost stake.Finding
	err := t.assessFile(change.Path, change.To, &lost)
	if lost.Level != stake.Own { // the session's own work is not at stake: `undo` brings it back
		found.Merge(lost)
	}
	return err
}
