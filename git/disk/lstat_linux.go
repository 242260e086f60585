//go:build amd64 || arm64

package disk

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Lstat describes a name in the folder. It is the hot spot of a scan. The direct call spares each file an
// allocation and two trips through the scheduler.
func (f Folder) Lstat(name string) (Stat, error) {
	var stat unix.Stat_t
	var buffer [64]byte
	terminated := append(append(buffer[:0], name...), 0)
	for {
		_, _, errno := unix.RawSyscall6(unix.SYS_NEWFSTATAT, uintptr(f),
			uintptr(unsafe.Pointer(&terminated[0])), uintptr(unsafe.Pointer(&stat)), unix.AT_SYMLINK_NOFOLLOW, 0, 0)
		switch errno {
		case 0:
			return statOf(&stat), nil
		case unix.EINTR:
		default:
			return Stat{}, errno
		}
	}
}
