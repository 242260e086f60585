package workspace

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"viberevert/git"
	"viberevert/rules/userstate"
)

// Files in no repository are saved in an outside store: a git directory in the user's state folder
// whose working tree is the whole disk. Its checkpoints store only the files that calls have named.

const (
	outsideRoot = "/"
	// namedFile lists those files. Only an outside store has it.
	namedFile = "named.json"
	// maxNamed bounds that list.
	maxNamed = 2000
)

// OutsideStore is the path of the store for agents that start in a folder. It differs by whether the folder
// is in a repository, so that the two stay apart if the repository is deleted.
func OutsideStore(folder string, inRepository bool) string {
	return userstate.Path("outside", fmt.Sprintf("%.12x", sha256.Sum256(fmt.Append(nil, folder, inRepository))))
}

// OpenOutside opens an outside store for a caller in dir. Its error is fs.ErrNotExist if there is none.
func OpenOutside(store, dir string) (*Workspace, error) {
	if _, err := os.Stat(filepath.Join(store, stateFolder, namedFile)); err != nil {
		return nil, err
	}
	repo, err := git.OpenOver(store, outsideRoot, dir)
	if err != nil {
		return nil, err
	}
	return open(repo)
}

// MakeOutside is OpenOutside, but makes the store if there is none.
func MakeOutside(store string) (*Workspace, error) {
	w, err := OpenOutside(store, outsideRoot)
	if !errors.Is(err, fs.ErrNotExist) {
		return w, err
	}
	if err := git.InitOver(store); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(store, stateFolder), 0o700); err != nil {
		return nil, err
	}
	// Create the list without truncating it: another process may have begun to fill it.
	list, err := os.OpenFile(filepath.Join(store, stateFolder, namedFile), os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer list.Close()
	return OpenOutside(store, outsideRoot)
}

// FindOutside opens the store of the agents that have started in dir, or in a folder above it.
func FindOutside(dir string) (*Workspace, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	for folder := dir; err == nil; folder = filepath.Dir(folder) {
		w, err := OpenOutside(OutsideStore(folder, false), dir)
		if !errors.Is(err, fs.ErrNotExist) || folder == outsideRoot {
			return w, err
		}
	}
	return nil, err
}

// IsOutside reports whether this is an outside store.
func (w *Workspace) IsOutside() bool {
	if w.Repo.Root != outsideRoot {
		return false
	}
	_, err := os.Stat(w.SharedPath(namedFile))
	return err == nil
}

func (w *Workspace) named() (paths []string, err error) {
	if info, err := os.Stat(w.SharedPath(namedFile)); err != nil || info.Size() == 0 {
		return nil, err
	}
	return paths, ReadJSON(w.SharedPath(namedFile), &paths)
}

// AddNamed has an outside store's checkpoints store more files from now on. It returns those that are
// new, and those for which the list has no room. The caller holds the lock.
func (w *Workspace) AddNamed(paths []string) (added, refused []string, err error) {
	named, err := w.named()
	for _, path := range paths {
		switch {
		case slices.Contains(named, path):
		case len(named) == maxNamed:
			refused = append(refused, path)
		default:
			named = append(named, path)
			added = append(added, path)
		}
	}
	if err != nil || len(added) == 0 {
		return nil, refused, err
	}
	return added, refused, WriteJSON(w.SharedPath(namedFile), named)
}

// SetNamed replaces the list of an outside store's files. The caller holds the lock.
func (w *Workspace) SetNamed(paths []string) error { return WriteJSON(w.SharedPath(namedFile), paths) }

// RemoveIdleOutsideStores deletes the stores in which nothing has been recorded for a time.
func RemoveIdleOutsideStores(idle time.Duration) error {
	stores, _ := os.ReadDir(userstate.Path("outside")) // there may be none
	var errs []error
	for _, entry := range stores {
		store := userstate.Path("outside", entry.Name())
		// Each mark writes the order file. A store without marks goes by the time of its folder.
		info, err := os.Stat(filepath.Join(store, stateFolder, OrderFile))
		if err != nil {
			info, err = os.Stat(store)
		}
		if err == nil && time.Since(info.ModTime()) > idle {
			errs = append(errs, os.RemoveAll(store))
		}
	}
	return errors.Join(errs...)
}

// Spell writes a path of another workspace as this one's user would. A folder's final slash stays.
func (w *Workspace) Spell(other *Workspace, path string) string {
	if other == w && !w.IsOutside() {
		return path
	}
	full := filepath.Join(other.Repo.Root, path)
	spelled := w.SpellAbsolute(full)
	if other.IsOutside() && !filepath.IsLocal(spelled) {
		spelled = fromHome(full)
	}
	if strings.HasSuffix(path, "/") {
		spelled += "/"
	}
	return spelled
}

// SpellAbsolute makes an absolute path relative to the top of the working tree.
// In an outside store, the caller's folder is the top.
func (w *Workspace) SpellAbsolute(path string) string {
	top := w.Repo.Root
	if w.IsOutside() {
		top = filepath.Join(top, w.Repo.Prefix)
	}
	spelled, _ := filepath.Rel(top, path) // both are absolute
	return spelled
}

func fromHome(path string) string {
	home, err := filepath.EvalSymlinks(os.Getenv("HOME"))
	if inHome, isInHome := strings.CutPrefix(path, home+"/"); isInHome && err == nil {
		return "~/" + inHome
	}
	return path
}
