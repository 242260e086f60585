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

// Aside is a checkpoint whose new objects are stored outside the repository.
type Aside struct {
	Checkpoint git.ID
	Skipped    []scan.Skipped
	// IsRecorded says that the state is that of the tree's last checkpoint.
	IsRecorded bool
}

// CaptureAside takes a checkpoint without the lock, and writes nothing in the repository.
// The objects that its stores lack go into two other folders.
func (w *Workspace) CaptureAside(options CaptureOptions, publicDir, privateDir string) (Aside, error) {
	if err := errors.Join(addAlternates(w.Public, publicDir), addAlternates(w.Private, privateDir)); err != nil {
		return Aside{}, err
	}
	public, private := odb.Open(w.Repo, publicDir), odb.Open(w.Repo, privateDir)
	defer public.Close()
	defer private.Close()
	objects := snapshot.Objects{Public: public.NewBatch(), Private: private.NewBatch(), Salt: w.salt}
	objects.Public.TrustStore(true)
	capture, err := w.capture(objects, options, time.Now(), nil)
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

// addAlternates lets the store in dir read all objects of another, as an alternate.
func addAlternates(from *odb.Store, dir string) error {
	return WriteFile(filepath.Join(dir, "info", "alternates"), git.FormatAlternates(from.Folders()))
}
