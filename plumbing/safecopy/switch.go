// Package safecopy keeps a copy of each recorded repository in the user's state folder, and rebuilds a
// deleted project from it.
//
// A Copy is a folder with a manifest, which lists the files of the git directory, and those files' content.
// The working files are in it as one checkpoint for each tree. Start at Update, which writes a copy, and at
// Copy.Recover, which reads it.
package safecopy

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"viberevert/rules/userstate"
)

// Only their owner may read the copies, however a repository is shared.
const (
	folderMode = 0o700
	fileMode   = 0o600
)

// Folder holds all the copies.
func Folder() string { return userstate.Path("copies") }

func switchFile() string { return filepath.Join(Folder(), "enabled") }

// Enabled reports whether this user's projects get safe copies. It costs one stat.
func Enabled() bool {
	_, err := os.Stat(switchFile())
	return err == nil
}

// Enable lets each project get a safe copy when it is next recorded.
func Enable() error {
	if err := os.MkdirAll(Folder(), folderMode); err != nil {
		return err
	}
	return os.WriteFile(switchFile(), nil, fileMode)
}

// Disable stops the copying, and removes the copies.
// That of a project that is lost stays, since it may be the only one.
func Disable() error {
	if err := os.Remove(switchFile()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var errs []error
	for _, c := range all() {
		if !c.Exists() || c.Condition() == Present {
			errs = append(errs, c.Remove())
		}
	}
	_ = os.Remove(Folder()) // only if it is empty
	return errors.Join(errs...)
}

// Announcement tells the user that the copies exist, and how to turn them off.
func Announcement() string {
	return "Each recorded project keeps a safe copy in " + Folder() + ",\n" +
		"from which `git viberevert recover` brings it back if it is deleted.\n" +
		"To turn that off, run `git config --global " + SwitchKey + " false`."
}
