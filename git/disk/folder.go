package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// Folder is an open folder. Names are looked up in that very folder, even if it or a parent is renamed.
type Folder int

// OpenFolder opens a folder to look names up in it.
func OpenFolder(path string) (Folder, error) {
	folder, err := unix.Open(path, lookupOnly|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	return Folder(folder), err
}

// Folder opens a folder below this one. The last name of its path must not be a symlink.
func (f Folder) Folder(path string) (Folder, error) {
	folder, err := unix.Openat(int(f), path, lookupOnly|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	return Folder(folder), err
}

// Close ends the use of the folder.
func (f Folder) Close() {
	_ = unix.Close(int(f)) // nothing was written through it
}

// Stat describes the folder itself, and names the device that it is on.
func (f Folder) Stat() (_ Stat, device uint64, err error) {
	var stat unix.Stat_t
	err = unix.Fstat(int(f), &stat)
	return statOf(&stat), uint64(stat.Dev), err //nolint:unconvert // it is an int32 on macOS
}

// Names lists the folder, sorted. With a positive limit it stops after that many.
func (f Folder) Names(limit int) ([]string, error) {
	own, err := unix.Openat(int(f), ".", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(own), ".")
	defer file.Close()
	names, err := file.Readdirnames(limit)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	slices.Sort(names)
	return names, err
}

// Open opens a file for reading. It does not follow a symlink, or wait for a pipe, that has taken the file's place.
func (f Folder) Open(path string) (*os.File, error) {
	file, err := unix.Openat(int(f), path, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(file), path), nil
}
