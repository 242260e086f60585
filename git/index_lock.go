package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// Our index.lock is a symlink with this target: one system call makes it and
// marks it as ours, so that a kill never leaves a lock of unknown origin.
const indexLockMark = "held-by-viberevert"

// LockIndex takes git's own lock on the index. It waits briefly for another holder.
func (r *Repo) LockIndex() (unlock func(), err error) {
	lock := r.IndexFile() + ".lock"
	for deadline := time.Now().Add(2 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		err := os.Symlink(indexLockMark, lock)
		if errors.Is(err, syscall.EPERM) || errors.Is(err, errors.ErrUnsupported) {
			err = createMarked(lock) // FAT and some network shares have no symlinks
		}
		switch {
		case err == nil:
			return r.ReleaseIndexLock, nil
		case !errors.Is(err, fs.ErrExist):
			return nil, err
		case time.Now().After(deadline):
			return nil, fmt.Errorf("%s exists: another git command is running; "+
				"let it end, or remove the file if it has crashed, and run this again", lock)
		}
	}
}

func createMarked(lock string) error {
	file, err := os.OpenFile(lock, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(indexLockMark)
	return errors.Join(err, file.Close())
}

// ReleaseIndexLock removes the lock on the index if it is one of ours.
func (r *Repo) ReleaseIndexLock() {
	lock := r.IndexFile() + ".lock"
	// Either form is as long as the mark, which no index is.
	if info, err := os.Lstat(lock); err == nil && info.Size() == int64(len(indexLockMark)) {
		_ = os.Remove(lock) // if it stays, the next LockIndex names it
	}
}
