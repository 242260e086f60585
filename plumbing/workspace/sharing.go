package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"viberevert/git"
)

// Our folder is its owner's alone, unless core.sharedRepository opens the repository to a group.
// The folder's own mode records which, and all that is made inside follows it.
const (
	ownFileMode      fs.FileMode = 0o600
	ownFolderMode    fs.FileMode = 0o700
	sharedFileMode   fs.FileMode = 0o660
	sharedFolderMode fs.FileMode = 0o770 | fs.ModeSetgid
)

// userStorePrefix, with a user's id, names the part of a shared private store that only that user can read.
const userStorePrefix = "user-"

func isSharedFolder(folder string) bool {
	info, err := os.Stat(folder)
	return err == nil && info.Mode()&sharedFolderMode == sharedFolderMode
}

// isShared reports whether a path is inside a folder of ours that a group shares.
func isShared(path string) bool {
	marker := string(filepath.Separator) + stateFolder + string(filepath.Separator)
	end := strings.LastIndex(path, marker)
	return end >= 0 && isSharedFolder(path[:end+len(marker)])
}

// IsShared reports whether other users record in this repository too.
func (w *Workspace) IsShared() bool { return isSharedFolder(w.SharedPath()) }

func (w *Workspace) userStore() string {
	return w.SharedPath("private", userStorePrefix+strconv.Itoa(os.Geteuid()))
}

// HasOtherUsers reports whether a part of the private store is closed to us.
func (w *Workspace) HasOtherUsers() bool {
	entries, _ := os.ReadDir(w.SharedPath("private")) // if that is closed, so is all else
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return strings.HasPrefix(entry.Name(), userStorePrefix) && entry.Name() != filepath.Base(w.userStore())
	})
}

// MakeStateFolder makes our folder in a repository, unless it exists. A failure shows when the folder is used.
func MakeStateFolder(repo *git.Repo) {
	folder := filepath.Join(repo.CommonDir, stateFolder)
	if os.Mkdir(folder, ownFolderMode) != nil {
		return
	}
	if settings, _ := repo.Settings(); settings.SharedWithGroup { // a scan reports a bad config
		_ = os.Chmod(folder, sharedFolderMode) // not every file system has modes
	}
}

// makeFolders makes what is missing of our folders.
func (w *Workspace) makeFolders() error {
	// A long command may outlive its repository, and must not leave a husk in its place.
	if _, err := os.Stat(w.Repo.CommonDir); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s has been deleted: %w", w.Repo.CommonDir, fs.ErrNotExist)
	}
	MakeStateFolder(w.Repo)
	shared := w.IsShared()
	err := errors.Join(makeFolder(w.PrivateDir(), shared), makeFolder(w.OwnPath(), shared))
	if err == nil && shared {
		err = os.MkdirAll(w.userStore(), ownFolderMode)
	}
	return w.explainDenial(err)
}

func (w *Workspace) explainDenial(err error) error {
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return fmt.Errorf("%w; if %s is another user's, set core.sharedRepository to group, "+
		"and have that user run `git viberevert checkpoint` once", err, w.SharedPath())
}

// share opens our folder to the group, or closes it, as only its owner can. It reports true if it has
// opened the folder, which moves the private store and so calls for a new scan.
func (w *Workspace) share(withGroup bool) (changed bool, err error) {
	if withGroup == w.IsShared() {
		return false, nil
	}
	if !withGroup {
		_ = os.Chmod(w.SharedPath(), ownFolderMode) // the owner's next checkpoint does it, if we cannot
		return false, nil
	}
	if !takesSharedMode(w.OwnPath("probe")) {
		return false, nil
	}
	// What was stored so far may hold files that the group must not read.
	if _, err := os.Lstat(w.userStore()); err != nil {
		if err := os.Rename(w.PrivateDir(), w.userStore()); err != nil {
			return false, err
		}
	}
	trees, err := w.Linked()
	if err != nil {
		return false, err
	}
	for _, tree := range trees {
		// The stat caches name what has moved.
		_ = os.Remove(tree.OwnPath(CacheFile))
		if tree.OwnPath() != w.SharedPath() {
			openToGroup(tree.OwnPath())
		}
	}
	openToGroup(w.SharedPath())
	defer w.Private.Reopen()
	return true, w.makeFolders()
}

// takesSharedMode is false on a file system without modes, and for a user outside the repository's group.
func takesSharedMode(probe string) bool {
	defer os.Remove(probe)
	return makeFolder(probe, true) == nil && isSharedFolder(probe)
}

// openToGroup changes a folder after its content, so that a kill leaves the work to be done again.
func openToGroup(folder string) {
	entries, _ := os.ReadDir(folder) // another user's stays as it is
	for _, entry := range entries {
		switch path := filepath.Join(folder, entry.Name()); {
		case strings.HasPrefix(entry.Name(), userStorePrefix) || entry.Name() == scratchFolder:
		case entry.IsDir():
			openToGroup(path)
		case entry.Type().IsRegular():
			_ = os.Chmod(path, sharedFileMode)
		}
	}
	_ = os.Chmod(folder, sharedFolderMode)
}
