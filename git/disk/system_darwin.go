package disk

import (
	"golang.org/x/sys/unix"
)

const lookupOnly = unix.O_RDONLY

// Only F_FULLFSYNC, which os.File.Sync uses, empties the drive's cache.
const fsyncFlushes = false

func traitsOf(system *unix.Statfs_t) Traits {
	kind := unix.ByteSliceToString(system.Fstypename[:])
	isNative := kind == "apfs" || kind == "hfs"
	return Traits{TimesFolders: isNative, ReportsWrites: isNative}
}
