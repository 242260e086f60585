// Package disk has the file-system calls that package os lacks or that differ between
// systems, and what we know of each kind of file system.
//
// Start at Folder, through which a scan and a restore reach the working tree,
// and at Stat. Send and Flush make writes durable.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// PathMax is the length from which the system refuses a path.
const PathMax = unix.PathMax

// Stat is what lstat says of a path. It has no pointers, so the stat cache can map
// it from a file, and values can be compared with ==.
type Stat struct {
	Size     int64
	Modified int64 // nanoseconds
	Changed  int64 // the inode's time, which no program can set back
	Inode    uint64
	Mode     uint32
	Links    uint32
}

func statOf(stat *unix.Stat_t) Stat {
	return Stat{
		Size: stat.Size, Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano(),
		Inode: stat.Ino,
		Mode:  uint32(stat.Mode), Links: uint32(stat.Nlink), //nolint:unconvert // the types differ by system
	}
}

func (s Stat) IsFolder() bool  { return s.Mode&unix.S_IFMT == unix.S_IFDIR }
func (s Stat) IsFile() bool    { return s.Mode&unix.S_IFMT == unix.S_IFREG }
func (s Stat) IsSymlink() bool { return s.Mode&unix.S_IFMT == unix.S_IFLNK }

// HasOtherNames reports whether a file has hard links.
func (s Stat) HasOtherNames() bool { return s.Links > 1 && !s.IsFolder() }

// Perm is the permission bits, with set-uid, set-gid and sticky.
func (s Stat) Perm() uint16 { return uint16(s.Mode & 0o7777) }

// ChangedBefore reports whether the last change was safely before a reading of Clock, so that any later
// change gets another time. A round time suggests a file system with a coarse clock.
func (s Stat) ChangedBefore(clock int64) bool {
	const second, exFATTick = int64(time.Second), int64(10 * time.Millisecond)
	switch {
	case s.Changed%second == 0:
		return s.Changed+2*second < clock // FAT counts in twos
	case s.Changed%exFATTick == 0:
		return s.Changed+exFATTick < clock
	}
	return s.Changed < clock
}

// Lstat describes a path without following a symlink at its end.
func Lstat(path string) (Stat, error) { return Folder(unix.AT_FDCWD).Lstat(path) }

// StatTarget describes a path, or what it links to.
func StatTarget(path string) (Stat, error) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	return statOf(&stat), err
}

// Fstat describes an open file.
func Fstat(file *os.File) (Stat, error) {
	var stat unix.Stat_t
	err := unix.Fstat(int(file.Fd()), &stat)
	return statOf(&stat), err
}

// CanChange reports whether we may add names to a folder, and remove them.
func CanChange(folder string) bool { return unix.Access(folder, unix.W_OK|unix.X_OK) == nil }

// IsGone reports that a path, or a folder on its way, is missing or has become something else.
func IsGone(err error) bool { return isAny(err, fs.ErrNotExist, unix.ENOTDIR, unix.ELOOP) }

// IsOutOfReach tells a path that we cannot open as it is from a fault of the machine.
func IsOutOfReach(err error) bool {
	return isAny(err, fs.ErrPermission, unix.ENAMETOOLONG, unix.ELOOP, unix.EINVAL, unix.ENOTDIR, unix.ENXIO)
}

// IsOtherDisk reports a rename that failed because it would cross file systems.
func IsOtherDisk(err error) bool { return errors.Is(err, unix.EXDEV) }

func isAny(err error, causes ...error) bool {
	for _, cause := range causes {
		if errors.Is(err, cause) {
			return true
		}
	}
	return false
}
