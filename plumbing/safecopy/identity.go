package safecopy

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"viberevert/git"
	"viberevert/git/disk"
	"viberevert/plumbing/workspace"
)

// A repository finds its copy by a tag in its git directory, not by its path. So a project that moves keeps
// its copy, and a new repository in the place of a deleted one never overwrites the deleted one's copy.
const (
	tagFile = "viberevert/safe-copy"
	// recoveringFile has a copy's id from the first write of a recovery until its last.
	recoveringFile = "viberevert-recovering"
)

var isID = matcher(`^[a-z2-7]{12}$`)

type tag struct {
	id     string
	serial int // of the last update that began to publish
}

func readTag(commonDir string) (t tag) {
	text, _ := os.ReadFile(filepath.Join(commonDir, tagFile)) // without the file there is no tag
	if _, err := fmt.Sscan(string(text), &t.id, &t.serial); err != nil || !isID(t.id) {
		return tag{}
	}
	return t
}

// write creates no folder: the repository may have been deleted a moment ago.
func (t tag) write(commonDir string) error {
	name := filepath.Join(commonDir, tagFile)
	return renameio.WriteFile(name, fmt.Appendln(nil, t.id, t.serial), workspace.FileMode(name),
		renameio.WithTempDir(filepath.Dir(name)), renameio.IgnoreUmask())
}

// belongsTo reports whether a repository is the copy's project. A duplicate of the project is not, and
// neither is an older version that was restored from a backup.
func (c *Copy) belongsTo(commonDir string) bool {
	tag := readTag(commonDir)
	if tag.id != c.ID || tag.serial < c.Serial {
		return false
	}
	return !c.Exists() || c.CommonDir == commonDir || !c.isTagged()
}

// isTagged reports whether the project is where the copy last saw it.
func (c *Copy) isTagged() bool { return readTag(c.CommonDir).id == c.ID }

// loadOrCreate returns a repository's copy, and begins one if it has none.
func loadOrCreate(commonDir string) (*Copy, error) {
	lock := folderLock(Folder())
	defer lock.Close()
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	c := &Copy{ID: readTag(commonDir).id}
	if c.ID != "" {
		c = load(c.ID)
	}
	if c.ID == "" || !c.belongsTo(commonDir) {
		c = &Copy{ID: strings.ToLower(rand.Text()[:12])}
		if err := (tag{id: c.ID}).write(commonDir); err != nil {
			return nil, err
		}
	}
	return c, os.MkdirAll(c.path(), folderMode)
}

// Condition is how a copy's project stands now.
type Condition string

// The conditions.
const (
	Present  Condition = "present"
	Damaged  Condition = "damaged"  // a part of it is lost, or a recovery was interrupted
	Gone     Condition = "gone"     // its git directory is gone
	Replaced Condition = "replaced" // another repository is in its place
)

// Condition tells the project's condition from a few file names. An update or a recovery may find further damage.
func (c *Copy) Condition() Condition { return c.condition(c.lostTrees()) }

// ConditionAt is Condition for a user in dir, to whom the loss of another working tree does not matter.
func (c *Copy) ConditionAt(dir string) Condition {
	return c.condition(slices.DeleteFunc(c.lostTrees(), func(tree Tree) bool { return !isWithin(dir, tree.Root) }))
}

func (c *Copy) condition(lostTrees []Tree) Condition {
	has := func(name string) bool { return isPresent(filepath.Join(c.CommonDir, name)) }
	tag := readTag(c.CommonDir)
	switch {
	case c.isRecoveringIn(c.CommonDir):
		return Damaged
	case tag.id == c.ID && tag.serial >= c.Serial:
		if c.Damaged || !isRepository(c.CommonDir) || len(lostTrees) > 0 {
			return Damaged
		}
		return Present
	case tag.id != "":
		return Replaced
	case !has("HEAD") && !has("config") && !has("packed-refs"):
		return Gone
	case c.Birth.isOf(c.CommonDir), !c.Birth.isKnown() && !isRepository(c.CommonDir):
		return Damaged
	}
	return Replaced
}

func (c *Copy) isRecoveringIn(commonDir string) bool {
	id, _ := os.ReadFile(filepath.Join(commonDir, recoveringFile)) // mostly there is none
	return string(id) == c.ID
}

// lostTrees lists the working trees that have lost their `.git`, and that git has not been told to forget.
func (c *Copy) lostTrees() (lost []Tree) {
	for _, tree := range c.Trees {
		if !isPresent(filepath.Join(tree.Root, ".git")) && c.isRegistered(tree) {
			lost = append(lost, tree)
		}
	}
	return lost
}

// isRegistered is false after `git worktree remove` and `git worktree move`.
func (c *Copy) isRegistered(tree Tree) bool {
	if tree.GitDir == c.CommonDir {
		return isPresent(tree.GitDir)
	}
	pointer, err := os.ReadFile(filepath.Join(tree.GitDir, "gitdir"))
	return err == nil && filepath.Dir(git.GitFileTarget(tree.GitDir, pointer)) == tree.Root
}

func isRepository(gitDir string) bool {
	for _, name := range []string{"HEAD", "objects", "refs"} {
		if !isPresent(filepath.Join(gitDir, name)) {
			return false
		}
	}
	return true
}

// Birth tells a folder from another that takes its place, and finds it after a rename.
// It is zero where the disk does not keep the time at which a folder was made.
type Birth struct {
	Inode uint64
	Time  int64
}

func birthOf(folder string) Birth {
	life, _ := disk.LifeOf(folder)
	stat, err := disk.Lstat(folder)
	if err != nil || life.Born.IsZero() {
		return Birth{}
	}
	return Birth{Inode: stat.Inode, Time: life.Born.UnixNano()}
}

func (b Birth) isKnown() bool { return b != Birth{} }

func (b Birth) isOf(folder string) bool { return b.isKnown() && b == birthOf(folder) }
