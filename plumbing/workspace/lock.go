package workspace

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"viberevert/git/disk"
)

// lockPatience stays below the time that an agent's hook is given.
const lockPatience = 40 * time.Second

const scratchFolder = "tmp"

// ErrBusy reports that another of our processes has held the lock for too long.
var ErrBusy = errors.New(
	"another git viberevert command is still working in this repository; let it finish, and run this again")

// Lock keeps our other processes from writing, in any working tree of the
// repository. Calls may nest. The kernel releases the lock of a killed process.
func (w *Workspace) Lock() (unlock func(), err error) {
	if w.lockDepth == 0 {
		if err := w.acquire(); err != nil {
			w.release()
			return nil, err
		}
	}
	w.lockDepth++
	return func() {
		if w.lockDepth--; w.lockDepth == 0 {
			_ = w.Public.AfterRefs() // Publish has done it for a checkpoint, and reported a failure
			w.Repo.SaveAnswers()
			w.release()
		}
	}, nil
}

// acquire takes the lock, cleans up after a killed process, and makes the salt if there is none.
func (w *Workspace) acquire() (err error) {
	if err := w.makeFolders(); err != nil {
		return err
	}
	if w.Repo.Guard, err = OpenFile(w.SharedPath("lock"), os.O_RDWR); err != nil {
		return w.explainDenial(err)
	}
	for deadline := time.Now().Add(lockPatience); ; time.Sleep(2 * time.Millisecond) {
		locked, err := disk.TryLock(w.Repo.Guard)
		if locked {
			break
		}
		if err != nil {
			return fmt.Errorf("lock %s: %w", w.Repo.Guard.Name(), err)
		}
		if time.Now().After(deadline) {
			return ErrBusy
		}
	}
	w.Repo.ReleaseIndexLock()
	w.Public.ReleaseKeeps()
	// A prune or a gc may have run since the stores were opened.
	w.Public.Reopen()
	w.Private.Reopen()
	if err = w.readSalt(); errors.Is(err, fs.ErrNotExist) {
		w.salt = []byte(rand.Text())
		return WriteFile(w.saltFile(), w.salt)
	}
	return err
}

func (w *Workspace) release() {
	if w.Repo.Guard != nil {
		_ = w.Repo.Guard.Close() // nothing was written
		w.Repo.Guard = nil
	}
}

// Scratch returns an empty folder inside the git directory. The caller holds
// the lock. What a killed process left there is removed.
func (w *Workspace) Scratch() (dir string, cleanUp func(), err error) {
	top := w.OwnPath(scratchFolder)
	cleanUp = func() { _ = os.RemoveAll(top) } // what stays is tried again next time
	cleanUp()
	if err = MkdirAll(top); err == nil {
		// A new name each time, since a git process of a killed command may still write to the old one.
		dir, err = os.MkdirTemp(top, "")
	}
	return dir, cleanUp, err
}
