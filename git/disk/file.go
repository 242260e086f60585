package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

// Map is File.Map for a file that is not open.
func Map(name string) []byte {
	file := OpenForReading(name)
	defer file.Close()
	return file.Map()
}

// ReadOwnFile returns a file's content, or nil if it cannot be read or belongs to another user.
func ReadOwnFile(name string) []byte {
	var stat unix.Stat_t
	if unix.Lstat(name, &stat) != nil {
		return nil
	}
	if int(stat.Uid) != os.Geteuid() || !statOf(&stat).IsFile() {
		return nil
	}
	data, _ := os.ReadFile(name)
	return data
}

// Unmap releases what Map returned.
func Unmap(data []byte) {
	_ = unix.Munmap(data) // fails only for memory that is not mapped
}

// File is a file that is open for many small reads, without the locking of
// package os. The zero value reads as an empty file.
type File struct {
	descriptor int
	isOpen     bool
}

// OpenForReading gives an empty File for one that cannot be opened.
func OpenForReading(name string) File {
	descriptor, err := unix.Open(name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	return File{descriptor: descriptor, isOpen: err == nil}
}

// ReadAt returns how many bytes it has read; none if it fails.
func (f File) ReadAt(data []byte, offset int64) int {
	if !f.isOpen {
		return 0
	}
	count, _ := unix.Pread(f.descriptor, data, offset)
	return max(count, 0)
}

// Map maps the whole file into memory, until Unmap. It returns nil for one that is empty or cannot be read.
func (f File) Map() []byte {
	var stat unix.Stat_t
	if !f.isOpen || unix.Fstat(f.descriptor, &stat) != nil {
		return nil
	}
	data, _ := unix.Mmap(f.descriptor, 0, int(stat.Size), unix.PROT_READ, unix.MAP_SHARED) // nil on failure
	return data
}

// Close ends the use of the file.
func (f File) Close() {
	if f.isOpen {
		_ = unix.Close(f.descriptor) // nothing was written
	}
}
