package safecopy

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"viberevert/git"
	"viberevert/plumbing/workspace"
)

// The names in a copy's folder.
const (
	manifestFile  = "manifest"      // the Project, and then its files; an update takes effect by replacing it
	statusFile    = "standing.json" // a Status
	contentFolder = "files"
	scratchFolder = "tmp"
	followerFile  = "follower.lock" // held by the process that runs Follow
	announcedFile = "told"          // exists once the user has been told that the project is lost
)

// manifestFormat is the version of a manifest.
const manifestFormat = 1

// Copy is the safe copy of one repository, with all its working trees.
type Copy struct {
	ID string
	Project
	Status
}

// Project is what a copy knows of its original.
type Project struct {
	Format    int
	CommonDir string
	Birth     Birth  // of CommonDir
	Trees     []Tree // the main one first; none before the first update has ended
	// Nested are the git directories and `.git` files inside those trees.
	Nested    []string
	UpdatedAt time.Time
	Serial    int // counts the updates
}

// Tree is a working tree, with the checkpoint of its files.
type Tree struct {
	Root, GitDir string
	Checkpoint   git.ID
	Mode         fs.FileMode
	Birth        Birth
}

// Status is what changes about a copy between its updates. Losing it does no harm.
type Status struct {
	// Bytes is the disk space that the copy does not share with its project, as of CountedAt.
	Bytes     int64     `json:"bytes"`
	CountedAt time.Time `json:"counted_at,omitzero"`
	GoneSince time.Time `json:"gone_since,omitzero"`
	// Problem is why the last update failed.
	Problem string `json:"problem,omitempty"`
	// Damaged says that the Problem is a loss in the repository, which the copy can mend.
	Damaged bool `json:"damaged,omitempty"`
}

func (c *Copy) path(parts ...string) string {
	return filepath.Join(Folder(), c.ID, filepath.Join(parts...))
}

// Exists reports whether an update has ever been completed.
func (c *Copy) Exists() bool { return len(c.Trees) > 0 }

// Root is the project's folder.
func (c *Copy) Root() string { return c.Trees[0].Root }

// load reads all of a copy but its list of files. If it cannot be read, the result's Exists is false.
func load(id string) *Copy {
	c := &Copy{ID: id}
	_ = c.readManifest(nil)
	_ = workspace.ReadJSON(c.path(statusFile), &c.Status)
	return c
}

// readManifest reads the Project again, and the list of files unless that is nil.
func (c *Copy) readManifest(files *[]file) error {
	c.Project = Project{}
	manifest, err := os.Open(c.path(manifestFile))
	if err != nil {
		return err
	}
	defer manifest.Close()
	decoder := gob.NewDecoder(bufio.NewReader(manifest))
	var project Project
	if err = decoder.Decode(&project); err == nil && files != nil {
		err = decoder.Decode(files)
	}
	switch {
	case project.Format > manifestFormat:
		return fmt.Errorf("%s is from a later release; upgrade git viberevert", manifest.Name())
	case err != nil:
		return fmt.Errorf("%s is %w: %w", manifest.Name(), errBadManifest, err)
	}
	c.Project = project
	return nil
}

var errBadManifest = errors.New("damaged")

// writeManifest syncs the content folder first, so that a manifest never names content that a crash could lose.
func (c *Copy) writeManifest(project Project, files []file) error {
	var data bytes.Buffer
	encoder := gob.NewEncoder(&data)
	if err := errors.Join(encoder.Encode(project), encoder.Encode(files)); err != nil {
		return err
	}
	syncFolder(c.path(contentFolder))
	inScratch := renameio.WithTempDir(c.path(scratchFolder))
	if err := renameio.WriteFile(c.path(manifestFile), data.Bytes(), fileMode, inScratch); err != nil {
		return err
	}
	syncFolder(c.path())
	c.Project = project
	return nil
}

func syncFolder(name string) {
	if folder, err := os.Open(name); err == nil {
		_, _ = folder.Sync(), folder.Close() // not every disk can sync a folder
	}
}

func (c *Copy) saveStatus() {
	data, _ := json.Marshal(c.Status) // plain values
	_ = renameio.WriteFile(c.path(statusFile), data, fileMode, renameio.WithTempDir(c.path()))
}

// folderLock locks a folder itself, which leaves no file behind.
func folderLock(folder string) *flock.Flock { return flock.New(folder, flock.SetFlag(os.O_RDONLY)) }

// all lists the copies, the latest first. It includes those whose first update has not been completed.
func all() (copies []*Copy) {
	entries, _ := os.ReadDir(Folder()) // there may be none
	for _, entry := range entries {
		if entry.IsDir() && isID(entry.Name()) {
			copies = append(copies, load(entry.Name()))
		}
	}
	slices.SortFunc(copies, func(a, b *Copy) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	return copies
}

// List returns the copies, the latest first.
func List() []*Copy {
	return slices.DeleteFunc(all(), func(c *Copy) bool { return !c.Exists() })
}

// Of returns a repository's copy, which may not exist yet; nil if none was ever begun.
func Of(repo *git.Repo) *Copy {
	tag := readTag(repo.CommonDir)
	if _, err := os.Stat(filepath.Join(Folder(), tag.id)); tag.id == "" || err != nil {
		return nil
	}
	if c := load(tag.id); c.belongsTo(repo.CommonDir) {
		return c
	}
	return nil
}

// Around lists the copies of the innermost project that contains, or contained, an absolute path.
func Around(path string) (found []*Copy) {
	copies := List()
	for folder := path; ; folder = filepath.Dir(folder) {
		for _, c := range copies {
			if slices.ContainsFunc(c.Trees, func(tree Tree) bool { return tree.Root == folder }) {
				found = append(found, c)
			}
		}
		if len(found) > 0 || folder == filepath.Dir(folder) {
			return found
		}
	}
}

// MovedTo finds the copy of a project whose folder was moved to a path, and has lost its `.git` there.
// It is nil if there is none.
func MovedTo(path string) *Copy {
	for _, c := range List() {
		if c.Trees[0].Birth.isOf(path) && c.Root() != path && c.mayFill(path) {
			return c
		}
	}
	return nil
}

func (c *Copy) mayFill(root string) bool {
	gitDir := filepath.Join(root, ".git")
	return !isPresent(gitDir) || c.isRecoveringIn(gitDir)
}

// ClaimAnnouncement reports whether the user has yet to hear that this project is gone, and records that they
// now will.
func (c *Copy) ClaimAnnouncement() bool {
	told, err := os.OpenFile(c.path(announcedFile), os.O_CREATE|os.O_EXCL, fileMode)
	return err == nil && told.Close() == nil
}

// Remove deletes the copy, once no update or recovery is at work on it.
func (c *Copy) Remove() error {
	lock := folderLock(c.path())
	defer lock.Close()
	if err := lock.Lock(); errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return c.removeLocked()
}

// removeLocked removes the manifest first, so that a kill leaves no copy with holes.
func (c *Copy) removeLocked() error {
	if err := os.RemoveAll(c.path(manifestFile)); err != nil {
		return err
	}
	return os.RemoveAll(c.path())
}

// isWithin reports whether a path is a folder or lies in it.
func isWithin(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

func isPresent(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
