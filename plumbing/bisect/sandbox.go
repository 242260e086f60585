package bisect

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"viberevert/plumbing/restore"
	"viberevert/plumbing/scan"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
	"viberevert/rules/pathglob"
)

// MaxCopiedBytes bounds the dependencies and build output that are copied to the sandbox.
const MaxCopiedBytes = 2 << 30

const sandboxPrefix = "viberevert-bisect-"

// Sandbox is a temporary copy of the project, in which the states are tried.
type Sandbox struct {
	Dir string
	// Missing lists the unprotected paths that were not copied.
	Missing []string

	source, mirror *workspace.Workspace
	lock           *flock.Flock
	extras         []string
	copied         []string  // globs for the unprotected paths among the extras
	stamped        time.Time // the last time that was given to a file
}

// NewSandbox makes an empty sandbox. Every state in it also gets the extras from the working tree, and what
// no checkpoint saves, such as node_modules.
func NewSandbox(w *workspace.Workspace, notStored []scan.Skipped, extras []string) (*Sandbox, error) {
	s := &Sandbox{source: w, extras: extras, lock: flock.New(w.OwnPath("bisect.lock"))}
	if locked, err := s.lock.TryLock(); !locked {
		return nil, errors.Join(err, errors.New("another bisect is running in this working tree; let it finish first"))
	}
	s.removeCopy()
	dir, err := os.MkdirTemp("", sandboxPrefix)
	if err == nil {
		err = workspace.WriteFile(s.notePath(), []byte(dir))
	}
	s.Dir = dir
	if err == nil {
		s.mirror, err = w.Mirror(dir)
	}
	budget := int64(MaxCopiedBytes)
	for i := 0; err == nil && i < len(notStored); i++ {
		path := strings.TrimSuffix(notStored[i].Path, "/")
		switch notStored[i].Reason {
		case snapshot.Rebuildable, snapshot.Excluded, snapshot.OverBudget:
			if size, fits := sizeWithin(filepath.Join(w.Repo.Root, path), budget); fits {
				budget -= size
				s.extras = append(s.extras, path)
				s.copied = append(s.copied, "/"+pathglob.Literal(path))
				continue
			}
		}
		s.Missing = append(s.Missing, notStored[i].Path)
	}
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("cannot copy the project to %s; TMPDIR chooses another place: %w", os.TempDir(), err)
	}
	return s, nil
}

// notePath is the file that holds the copy's path, so that the next bisect removes a copy that a kill left.
func (s *Sandbox) notePath() string { return s.source.OwnPath("bisect-copy") }

const removalPatience = 2 * time.Second

func (s *Sandbox) removeCopy() {
	dir, err := os.ReadFile(s.notePath())
	if err == nil && strings.HasPrefix(filepath.Base(string(dir)), sandboxPrefix) {
		// The test may have left a process that still writes there, as `git commit` does for its maintenance.
		deadline := time.Now().Add(removalPatience)
		for os.RemoveAll(string(dir)) != nil && time.Now().Before(deadline) {
			time.Sleep(removalPatience / 100)
		}
		_ = os.Remove(s.notePath()) // what is left is the system's to clear, with its other temporary files
	}
}

// Close removes the copy.
func (s *Sandbox) Close() {
	if s.mirror != nil {
		s.mirror.Close()
	}
	s.removeCopy()
	_ = s.lock.Close()
}

func sizeWithin(top string, limit int64) (size int64, fits bool) {
	err := filepath.WalkDir(top, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			if size += info.Size(); size > limit {
				return fs.SkipAll
			}
		}
		return err
	})
	return size, err == nil && size <= limit
}

// copyIn copies a path from the working tree, unless it exists. It keeps times, so that build tools take the
// restored sources for newer.
func (s *Sandbox) copyIn(path string) error {
	root, err := os.OpenRoot(s.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if _, err := root.Lstat(path); err == nil {
		return nil
	}
	// Through the root, since a state may have a symlink where the folder should be.
	if err := root.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	cp := exec.Command("cp", "-RPp", filepath.Join(s.source.Repo.Root, path), filepath.Join(s.Dir, path))
	if out, err := cp.CombinedOutput(); err != nil {
		return fmt.Errorf("copy %s: %w: %s", path, err, out)
	}
	return nil
}

// Checkout puts the sandbox into a state, and clears what the last command left there.
func (s *Sandbox) Checkout(state snapshot.State) error {
	changed, err := restore.Reset(s.mirror, snapshot.Checkpoint{State: state}, s.copied)
	// Python and others reuse compiled code while a source's size and mtime, in seconds, stay the same. So
	// each state gets a later second.
	if s.stamped = s.stamped.Add(time.Second); s.stamped.Before(time.Now()) {
		s.stamped = time.Now()
	}
	for _, result := range changed {
		file := filepath.Join(s.Dir, result.Path)
		if info, statErr := os.Lstat(file); statErr == nil && info.Mode().IsRegular() && result.Action != restore.Keep {
			err = errors.Join(err, os.Chtimes(file, time.Time{}, s.stamped))
		}
	}
	for i := 0; err == nil && i < len(s.extras); i++ {
		err = s.copyIn(s.extras[i])
	}
	return err
}
