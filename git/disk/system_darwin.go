package disk

import (
	"time"

	"golang.org/x/sys/unix"
)

const lookupOnly = unix.O_RDONLY

func traitsOf(system *unix.Statfs_t) Traits {
	kind := unix.ByteSliceToString(system.Fstypename[:])
	return Traits{TimesFolders: kind == "apfs" || kind == "hfs"}
}

// Predates reports whether a file was made and last written before a moment.
func Predates(file string, moment time.Time) bool {
	var stat unix.Stat_t
	return unix.Lstat(file, &stat) == nil && max(stat.Mtim.Nano(), stat.Btim.Nano()) < moment.UnixNano()
}
