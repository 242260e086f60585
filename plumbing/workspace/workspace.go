// Package workspace opens a working tree together with our two object stores, and takes checkpoints of it.
//
// Start at Open. To store the tree's state, call Lock, Capture and then Capture.Publish; Checkpoint
// does all three. Peek reads the state without the lock, and stores nothing.
package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/scan"
	"viberevert/plumbing/snapshot"
)

const stateFolder = "viberevert"

// Workspace is an open working tree. One goroutine uses it at a time.
type Workspace struct {
	Repo            *git.Repo
	Public, Private *odb.Store
	Progress        scan.Progress

	salt      []byte
	lockDepth int
	isLarge   bool
}

// Open finds the working tree that contains dir. It writes nothing.
func Open(dir string) (*Workspace, error) {
	repo, err := git.Discover(dir)
	if err != nil {
		return nil, err
	}
	return open(repo)
}

// OpenHereOrOutside is like Open. Outside any repository, it opens the outside store for dir, if there is one.
func OpenHereOrOutside(dir string) (*Workspace, error) {
	w, err := Open(dir)
	if errors.Is(err, git.ErrNoRepository) {
		if outside, none := FindOutside(dir); none == nil {
			return outside, nil
		}
	}
	return w, err
}

func open(repo *git.Repo) (w *Workspace, err error) {
	w = &Workspace{Repo: repo}
	if err := w.readSalt(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, w.explainDenial(err)
	}
	w.Public = odb.Open(repo, repo.ObjectsDir)
	w.Private = odb.OpenWithOwn(repo, w.PrivateDir(), w.userStore())
	w.Public.OnDamage, w.Private.OnDamage = w.noteDamage, w.noteDamage
	return w, nil
}

// IsLarge reports whether the last scan has found a tree in which background processes are worth their cost.
func (w *Workspace) IsLarge() bool { return w.isLarge }

// Close frees the stores.
func (w *Workspace) Close() {
	w.Public.Close()
	w.Private.Close()
}

// SharedPath is a path in our folder that all linked working trees share.
func (w *Workspace) SharedPath(parts ...string) string {
	return filepath.Join(w.Repo.CommonDir, stateFolder, filepath.Join(parts...))
}

// OwnPath is a path in our folder of this working tree alone.
func (w *Workspace) OwnPath(parts ...string) string {
	return filepath.Join(w.Repo.GitDir, stateFolder, filepath.Join(parts...))
}

// PrivateDir holds the objects of the private store.
func (w *Workspace) PrivateDir() string { return w.SharedPath("private", "objects") }

func (w *Workspace) saltFile() string { return w.SharedPath("private", "salt") }

func (w *Workspace) readSalt() (err error) {
	w.salt, err = os.ReadFile(w.saltFile())
	return err
}

// Name tells this working tree from the repository's others. The main one has none.
func (w *Workspace) Name() string {
	if w.Repo.GitDir == w.Repo.CommonDir {
		return ""
	}
	return filepath.Base(w.Repo.GitDir)
}

// Relative shortens a path to one from the top of the working tree.
func (w *Workspace) Relative(path string) string {
	relative, err := filepath.Rel(w.Repo.Root, path)
	if err != nil {
		return path
	}
	return relative
}

// Reader gives access to stored objects. What is added to it stays in memory.
func (w *Workspace) Reader() snapshot.Objects {
	return snapshot.Objects{Public: w.Public.NewDryRun(), Private: w.Private.NewDryRun(), Salt: w.salt}
}

// Writer is a Reader whose additions can be committed. The caller holds the lock.
func (w *Workspace) Writer() snapshot.Objects {
	return snapshot.Objects{Public: w.Public.NewBatch(), Private: w.Private.NewBatch(), Salt: w.salt}
}
