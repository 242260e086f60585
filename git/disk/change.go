package disk

import (
	"errors"
	"io/fs"
	"strings"

	"golang.org/x/sys/unix"
)

// InFolder opens the folder of a path below root, without following a symlink
// on the way. It calls use with that folder and the path's last name.
func InFolder(root, path string, use func(folder Folder, name string) error) error {
	folder, err := OpenFolder(root)
	for err == nil {
		name, rest, isDeeper := strings.Cut(path, "/")
		if !isDeeper {
			defer folder.Close()
			return use(folder, name)
		}
		parent := folder
		folder, err = parent.Folder(name)
		parent.Close()
		path = rest
	}
	return err
}

// MakeFolder makes a folder in this one.
func (f Folder) MakeFolder(name string, perm uint16) error {
	return unix.Mkdirat(int(f), name, uint32(perm))
}

// Remove deletes a file or symlink.
func (f Folder) Remove(name string) error { return unix.Unlinkat(int(f), name, 0) }

// RemoveFolder deletes an empty folder. For any other, the error is fs.ErrExist.
func (f Folder) RemoveFolder(name string) error {
	return unix.Unlinkat(int(f), name, unix.AT_REMOVEDIR)
}

// Rename gives an entry another name in the same folder.
func (f Folder) Rename(from, to string) error { return unix.Renameat(int(f), from, int(f), to) }

// MoveIn puts a file from elsewhere on the disk in the place of a name, in one step.
func (f Folder) MoveIn(file, name string) error {
	return unix.Renameat(unix.AT_FDCWD, file, int(f), name)
}

// Chmod sets the permission bits of an entry, and never those of what a symlink points to.
func (f Folder) Chmod(name string, perm uint16) error {
	file, err := f.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return unix.Fchmod(int(file.Fd()), uint32(perm))
}

// Chmod sets the permission bits of a file, in the form that Stat.Perm has.
func Chmod(file string, perm uint16) error { return unix.Chmod(file, uint32(perm)) }

// PassOwnerOn gives file the owner of the entry name or, if there is no such entry, of
// the folder. It changes only what we have the right to change.
func (f Folder) PassOwnerOn(name, file string) error {
	var model unix.Stat_t
	if unix.Fstatat(int(f), name, &model, unix.AT_SYMLINK_NOFOLLOW) != nil {
		if err := unix.Fstat(int(f), &model); err != nil {
			return err
		}
	}
	if unix.Lchown(file, int(model.Uid), int(model.Gid)) != nil {
		_ = unix.Lchown(file, -1, int(model.Gid)) // allowed for a group that we are in
	}
	return nil
}

// IsUnsupported knows the ways in which disks refuse symlinks and permission bits.
func IsUnsupported(err error) bool { return isAny(err, errors.ErrUnsupported, unix.EPERM) }

// IsTaken reports that a name is in use, or that a folder is not empty.
func IsTaken(err error) bool { return errors.Is(err, fs.ErrExist) }
