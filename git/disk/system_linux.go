package disk

import (
	"time"

	"golang.org/x/sys/unix"
)

// lookupOnly opens a folder just far enough to look names up in it.
const lookupOnly = unix.O_PATH

const zfsMagic = 0x2fc12fc1

func traitsOf(system *unix.Statfs_t) Traits {
	switch uint32(system.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.BCACHEFS_SUPER_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfsMagic:
		return Traits{TimesFolders: true}
	case unix.TMPFS_MAGIC, unix.RAMFS_MAGIC:
		return Traits{TimesFolders: true, InMemory: true}
	}
	return Traits{}
}

// Predates reports whether a file was made, where the file system knows that, and last written before a moment.
func Predates(file string, moment time.Time) bool {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, file, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_MTIME|unix.STATX_BTIME, &stat)
	before := func(t unix.StatxTimestamp) bool { return time.Unix(t.Sec, int64(t.Nsec)).Before(moment) }
	return err == nil && before(stat.Mtime) && before(stat.Btime)
}
