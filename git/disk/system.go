package disk

import "golang.org/x/sys/unix"

// Traits are what differs between kinds of file system.
type Traits struct {
	// TimesFolders says that a folder's times change whenever a name in it comes or goes.
	// FAT, exFAT and many network and FUSE file systems do not promise that.
	TimesFolders bool
	// InMemory says that pages are never written back. A write through a memory map may then never change a time.
	InMemory bool
	// ReportsWrites says that a file monitor hears of each write: on Linux at once, and on macOS
	// when the file is closed. That is known only of local disks.
	ReportsWrites bool
}

// Traits describes the folder's file system. Nothing is assumed of one that is unknown.
func (f Folder) Traits() Traits {
	var system unix.Statfs_t
	if unix.Fstatfs(int(f), &system) != nil {
		return Traits{}
	}
	return traitsOf(&system)
}

// Space is the size of a disk and what is left of it for us, in bytes.
type Space struct{ Size, Free int64 }

// SpaceAt measures the disk that a path is on. Not every file system tells.
func SpaceAt(path string) (_ Space, known bool) {
	var system unix.Statfs_t
	if unix.Statfs(path, &system) != nil || system.Blocks == 0 {
		return Space{}, false
	}
	block := uint64(system.Bsize)
	return Space{Size: int64(system.Blocks * block), Free: int64(system.Bavail * block)}, true
}
