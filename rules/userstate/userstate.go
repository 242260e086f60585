// Package userstate says where the data lives that belongs to a user and to no repository.
package userstate

import (
	"cmp"
	"os"
	"path/filepath"
)

// Path returns a path in our part of the user's state folder. If there is no home folder, the path lies below
// /dev/null, so that every write to it fails.
func Path(parts ...string) string {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		state = filepath.Join(cmp.Or(os.Getenv("HOME"), os.DevNull), ".local", "state")
	}
	return filepath.Join(state, "viberevert", filepath.Join(parts...))
}
