package disk

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// TryLock takes an exclusive lock on an open file, unless another process has one. Closing the file releases it.
func TryLock(file *os.File) (locked bool, err error) {
	err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, err
}

// Clock reads the time as a file's disk keeps it, which may lag behind the system's.
// It touches the file, which takes only the right to write it.
func Clock(file *os.File) (time.Time, error) {
	if err := unix.Utimes(file.Name(), nil); err != nil {
		return time.Time{}, &os.PathError{Op: "touch", Path: file.Name(), Err: err}
	}
	stat, err := Fstat(file)
	return time.Unix(0, stat.Changed), err
}
