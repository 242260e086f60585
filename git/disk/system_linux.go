package disk

import (
	"golang.org/x/sys/unix"
)

// lookupOnly opens a folder just far enough to look names up in it.
const lookupOnly = unix.O_PATH

// fsyncFlushes says that fsync also empties the drive's cache.
const fsyncFlushes = true

const zfsMagic = 0x2fc12fc1

func traitsOf(system *unix.Statfs_t) Traits {
	switch uint32(system.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.BCACHEFS_SUPER_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfsMagic:
		return Traits{TimesFolders: true, ReportsWrites: true}
	case unix.TMPFS_MAGIC, unix.RAMFS_MAGIC:
		return Traits{TimesFolders: true, ReportsWrites: true, InMemory: true}
	}
	return Traits{}
}
