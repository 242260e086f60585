//go:build !(linux && (amd64 || arm64))

package disk

import "golang.org/x/sys/unix"

// Lstat describes a name in the folder.
func (f Folder) Lstat(name string) (Stat, error) {
	var stat unix.Stat_t
	err := unix.Fstatat(int(f), name, &stat, unix.AT_SYMLINK_NOFOLLOW)
	return statOf(&stat), err
}
