// Package sibling lets our programs find each other.
package sibling

import (
	"os"
	"os/exec"
	"path/filepath"
)

// Find prefers the program that was installed together with the running one. Otherwise it leaves the name to PATH.
func Find(name string) string {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err == nil {
		if beside, err := exec.LookPath(filepath.Join(filepath.Dir(self), name)); err == nil {
			return beside
		}
	}
	return name
}
