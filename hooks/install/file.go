package install

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// file is what a path holds. A nil *file is a path that holds nothing.
type file struct {
	Data []byte      `json:"data"` // for a link, where it points
	Mode fs.FileMode `json:"mode"`
}

func (f *file) text() string {
	if f == nil {
		return ""
	}
	return string(f.Data)
}

func (f *file) isLink() bool { return f != nil && f.Mode&fs.ModeSymlink != 0 }

func (f *file) executable() bool { return f != nil && f.Mode&0o100 != 0 }

// sameText compares two files without their modes, which some file systems do not keep.
func (f *file) sameText(other *file) bool {
	if f == nil || other == nil {
		return f == other
	}
	return f.isLink() == other.isLink() && bytes.Equal(f.Data, other.Data)
}

func (f *file) equal(other *file) bool {
	if !f.sameText(other) {
		return false
	}
	return f == nil || f.Mode == other.Mode
}

// loadFile reads path without following a link there.
func loadFile(path string) (*file, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return &file{Data: []byte(target), Mode: fs.ModeSymlink}, err
	case !info.Mode().IsRegular():
		return nil, refuse(NotAFile, "%s is not a regular file; move it out of the way", path)
	}
	data, err := os.ReadFile(path)
	return &file{Data: data, Mode: info.Mode()}, err
}

// temporaryName is fixed, so that the run after a killed one finds the leftover.
func temporaryName(path string) string { return path + ".viberevert-new" }

// storeFile replaces what path holds in one step.
func storeFile(path string, f *file) error {
	temporary := temporaryName(path)
	if err := removeIfPresent(temporary); err != nil {
		return err
	}
	if f == nil {
		return removeIfPresent(path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	err := f.create(temporary)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		return errors.Join(err, removeIfPresent(temporary))
	}
	return nil
}

func (f *file) create(path string) error {
	if f.isLink() {
		return os.Symlink(f.text(), path)
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = out.Write(f.Data)
	return errors.Join(err, out.Chmod(f.Mode), out.Sync(), out.Close())
}

func removeIfPresent(path string) error {
	if _, err := os.Lstat(path); err != nil {
		return nil // Lstat also fails if a parent is not a folder
	}
	return os.Remove(path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

func removeEmptyFolder(path string) (removed bool) { return isFolder(path) && os.Remove(path) == nil }
