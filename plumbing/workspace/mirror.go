package workspace

import (
	"errors"
	"path/filepath"

	"viberevert/git"
)

// Mirror makes dir an empty repository that can restore this one's checkpoints,
// private parts included. It borrows both stores, and never writes to them.
func (w *Workspace) Mirror(dir string) (*Workspace, error) {
	repo, err := w.Repo.InitBorrowing(dir)
	if err != nil {
		return nil, err
	}
	private := filepath.Join(repo.GitDir, stateFolder, "private")
	err = errors.Join(
		WriteFile(filepath.Join(private, "salt"), w.salt),
		WriteFile(filepath.Join(private, "objects", "info", "alternates"), git.FormatAlternates(w.Private.Folders())))
	if err != nil {
		return nil, err
	}
	return open(repo)
}
