package restore

import (
	"os"
	"path/filepath"
	"time"

	"viberevert/git"
	"viberevert/git/disk"
)

// A plan is made from stored states. All else that it needs to know comes
// through these two interfaces. Paths count from the top of the working tree.

// gitFacts is what a plan asks of git.
type gitFacts interface {
	CheckedOutElsewhere() (map[string]string, error)
	Log(tips, bases []git.ID) ([]git.LogEntry, error)
	Pushed(tips, bases []git.ID) (bool, error)
	Smudge(entries []git.IndexEntry, use func(entry git.IndexEntry, data []byte) error) error
	IgnoredBy(rules git.IgnoreRules, paths []string) ([]bool, error)
	// submoduleLink reads the `.git` file of a submodule's folder.
	submoduleLink(folder string, gitFile []byte) submoduleLink
}

// diskFacts is what a plan asks of the disk and the clock.
type diskFacts interface {
	// stat reports false if nothing is at a path.
	stat(name string) (disk.Life, bool)
	// list returns the sorted names in a folder.
	list(folder string) []string
	// isSameName reports whether the disk takes two spellings for one name in a folder.
	isSameName(folder, a, b string) bool
	// openForWriting picks the files that a process has open for writing.
	openForWriting(names []string) map[string]bool
	// stillChanging picks the files that change again before each has been quiet for its time.
	stillChanging(quietTimes map[string]time.Duration) map[string]bool
}

// submoduleLink is where a `.git` file leads.
type submoduleLink struct {
	gitDir string
	exists bool
	// otherFolder is set if the git directory takes another folder for its working tree.
	otherFolder string
}

// liveGit answers from the repository.
type liveGit struct{ *git.Repo }

func (g liveGit) CheckedOutElsewhere() (map[string]string, error) {
	// This saves a process where there is no linked worktree.
	if linked, _ := os.ReadDir(filepath.Join(g.CommonDir, "worktrees")); len(linked) == 0 {
		return nil, nil
	}
	return g.Repo.CheckedOutElsewhere()
}

func (g liveGit) submoduleLink(folder string, gitFile []byte) submoduleLink {
	folder = filepath.Join(g.Root, folder)
	gitDir := git.GitFileTarget(folder, gitFile)
	if _, err := os.Stat(gitDir); err != nil {
		return submoduleLink{}
	}
	link := submoduleLink{exists: true}
	link.gitDir, _ = filepath.Rel(g.Root, gitDir) // both are absolute
	if other := g.WorktreeOf(gitDir); other != "" && other != folder {
		link.otherFolder, _ = filepath.Rel(g.Root, other)
	}
	return link
}
