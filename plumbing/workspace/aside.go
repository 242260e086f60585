package workspace

import (
	"errors"
	"path/filepath"
	"time"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/scan"
	"viberevert/plumbing/snapshot"
)

// Aside is a checkpoint that the repository does not know of.
type Aside struct {
	Checkpoint git.ID
	Skipped    []scan.Skipped
	// IsRecorded says that the state is that of the tree's last checkpoint.
	IsRecorded bool
}

// CaptureAside takes a checkpoint without the lock, and writes nothing in the repository.
// The objects that its stores lack go into two other folders.
func (w *Workspace) CaptureAside(reading CaptureOptions, publicDir, privateDir string) (Aside, error) {
	public, publicErr := w.borrow(w.Public, publicDir)
	defer public.Close()
	private, privateErr := w.borrow(w.Private, privateDir)
	defer private.Close()
	if err := errors.Join(publicErr, privateErr); err != nil {
		return Aside{}, err
	}
	objects := snapshot.Objects{Public: public.NewBatch(), Private: private.NewBatch(), Salt: w.salt}
	objects.Public.TrustStore(true)
	capture, err := w.capture(objects, reading, time.Now(), nil)
	if err != nil {
		return Aside{}, err
	}
	defer capture.Close()
	step, err := objects.PutStep(capture.State, capture.Keep)
	if err != nil {
		return Aside{}, err
	}
	isRecorded := capture.Last != nil && capture.Last.State == capture.State
	return Aside{Checkpoint: step.Commit, Skipped: capture.Skipped, IsRecorded: isRecorded}, objects.Commit()
}

// borrow opens dir as a store that also reads all of another.
func (w *Workspace) borrow(from *odb.Store, dir string) (*odb.Store, error) {
	err := WriteFile(filepath.Join(dir, "info", "alternates"), git.FormatAlternates(from.Folders()))
	return odb.Open(w.Repo, dir), err
}
