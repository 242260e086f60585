package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"viberevert/plumbing/workspace"
)

const lockPatience = 10 * time.Second

// journal makes a list of changes survive a kill: it is on disk before the
// first of them, and the next run finishes it. Its paths are relative to its
// folder, so a repository that was moved or copied finishes its own.
type journal struct {
	dir string
}

// lock waits for other installers, then finishes what a killed one left.
// The system releases the lock of a process that dies.
func (j journal) lock() (unlock func() error, err error) {
	if err := workspace.MkdirAll(j.dir); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	name := filepath.Join(j.dir, "integrations.lock")
	if err := workspace.WriteUnsynced(name, nil); err != nil {
		return nil, err
	}
	lock := flock.New(name)
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, refuse(Locked, "another install or uninstall is still running; try again when it has ended")
	} else if err != nil {
		return nil, err
	}
	if err := j.recover(); err != nil {
		return nil, errors.Join(refuse(RecoveryFailed,
			"cannot finish an interrupted install: %v; remove the cause and run the command again", err), lock.Unlock())
	}
	return lock.Unlock, nil
}

func (j journal) path() string { return filepath.Join(j.dir, "integration-journal.json") }

// recover finishes the changes of a run that was killed.
func (j journal) recover() error {
	var changes []change
	if err := j.load(j.path(), &changes); err != nil || changes == nil {
		return err
	}
	if _, err := j.replay(changes); err != nil && !errors.Is(err, errEditedMeanwhile) {
		return err
	}
	return os.Remove(j.path())
}

// commit makes all of the changes, or none.
func (j journal) commit(planned []change) error {
	if len(planned) == 0 {
		return nil
	}
	changes, err := j.begin(planned)
	if err != nil {
		return err
	}
	done, failure := j.replay(changes)
	if failure != nil {
		if _, err := j.replay(inverse(changes[:done])); err != nil {
			return errors.Join(failure, err) // the journal stays, for the next run to finish
		}
	}
	return errors.Join(failure, os.Remove(j.path()))
}

// begin writes the journal, and returns the changes as it holds them.
func (j journal) begin(planned []change) ([]change, error) {
	if err := j.rememberEmptyFolders(planned); err != nil {
		return nil, err
	}
	changes := slices.Clone(planned)
	for i := range changes {
		changes[i].Path = j.relative(changes[i].Path)
	}
	return changes, j.store(j.path(), changes)
}

func inverse(changes []change) []change {
	var undo []change
	for _, c := range slices.Backward(changes) {
		undo = append(undo, change{Path: c.Path, Before: c.After, After: c.Before})
	}
	return undo
}

var errEditedMeanwhile = errors.New("was edited in the meantime; run the command again")

// replay makes the changes in order, and stops at a file that somebody else has changed.
func (j journal) replay(changes []change) (done int, err error) {
	for done, c := range changes {
		path := filepath.Join(j.dir, c.Path)
		now, err := loadFile(path)
		if err != nil {
			return done, err
		}
		if !now.sameText(c.Before) && !now.sameText(c.After) {
			edited := fmt.Errorf("%s %w", path, errEditedMeanwhile)
			return done, errors.Join(edited, removeIfPresent(temporaryName(path)))
		}
		if err := storeFile(path, c.After); err != nil {
			return done, err
		}
		if c.After == nil {
			if err := j.pruneFolders(filepath.Dir(path)); err != nil {
				return done, err
			}
		}
	}
	return len(changes), nil
}

func (j journal) emptyFoldersPath() string { return filepath.Join(j.dir, "integration-folders.json") }

// rememberEmptyFolders notes the folders that are about to get their first
// file. They were the user's, so removing that file must leave them.
func (j journal) rememberEmptyFolders(changes []change) error {
	var folders []string
	if err := j.load(j.emptyFoldersPath(), &folders); err != nil {
		return err
	}
	known := slices.Clone(folders)
	for _, c := range changes {
		folder := filepath.Dir(c.Path)
		for ; !exists(folder); folder = filepath.Dir(folder) {
			folders = slices.DeleteFunc(folders, func(name string) bool { return name == j.relative(folder) })
		}
		entries, err := os.ReadDir(folder)
		if err == nil && len(entries) == 0 && !slices.Contains(folders, j.relative(folder)) {
			folders = append(folders, j.relative(folder))
		}
	}
	if slices.Equal(known, folders) {
		return nil
	}
	return j.store(j.emptyFoldersPath(), folders)
}

// pruneFolders removes folder and those above it while they are empty and not the user's.
func (j journal) pruneFolders(folder string) error {
	var kept []string
	err := j.load(j.emptyFoldersPath(), &kept)
	for err == nil && !slices.Contains(kept, j.relative(folder)) {
		if exists(folder) && !removeEmptyFolder(folder) {
			break
		}
		folder = filepath.Dir(folder)
	}
	return err
}

func (j journal) relative(path string) string {
	relative, _ := filepath.Rel(j.dir, path) // both are absolute
	return relative
}

func (journal) load(path string, value any) error {
	f, err := loadFile(path)
	if err != nil || f == nil {
		return err
	}
	if err := json.Unmarshal(f.Data, value); err != nil {
		return fmt.Errorf("%s is damaged and can be deleted: %w", path, err)
	}
	return nil
}

func (journal) store(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return storeFile(path, &file{Data: data, Mode: workspace.FileMode(path)})
}
