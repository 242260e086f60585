package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// InitBorrowing makes a new repository in dir that reads this one's objects, and shares nothing else.
func (r *Repo) InitBorrowing(dir string) (*Repo, error) {
	err := newCmd(dir, unscopedEnv(), "init", "-q", "--template=", "--object-format="+r.Format.String()).Run()
	if err != nil {
		return nil, err
	}
	gitDir := filepath.Join(dir, ".git")
	repo := &Repo{
		Root: dir, GitDir: gitDir, CommonDir: gitDir, ObjectsDir: filepath.Join(gitDir, "objects"), Format: r.Format,
	}
	boundary, err := os.ReadFile(filepath.Join(r.CommonDir, "shallow"))
	if err == nil {
		err = os.WriteFile(filepath.Join(gitDir, "shallow"), boundary, 0o666)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	alternates := filepath.Join(repo.ObjectsDir, "info", "alternates")
	return repo, errors.Join(err, os.WriteFile(alternates, FormatAlternates(r.ObjectFolders(r.ObjectsDir)), 0o666))
}
