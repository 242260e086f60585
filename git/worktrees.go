package git

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// reftableHead is what a HEAD file says where the refs are in a reftable.
const reftableHead = BranchPrefix + ".invalid"

// GitDirs lists the git directories of all working trees, the main one first.
func (r *Repo) GitDirs() ([]string, error) {
	gitDirs := []string{r.CommonDir}
	entries, err := os.ReadDir(filepath.Join(r.CommonDir, "worktrees"))
	if errors.Is(err, fs.ErrNotExist) {
		return gitDirs, nil
	}
	for _, entry := range entries {
		if entry.IsDir() {
			gitDirs = append(gitDirs, filepath.Join(r.CommonDir, "worktrees", entry.Name()))
		}
	}
	return gitDirs, err
}

// BranchesElsewhere lists the branches that other working trees are on, as far as they can be read.
// Every hook asks, so it reads the HEAD files itself.
func (r *Repo) BranchesElsewhere() (branches []string) {
	gitDirs, _ := r.GitDirs()
	for _, gitDir := range slices.DeleteFunc(gitDirs, func(dir string) bool { return dir == r.GitDir }) {
		// During a rebase HEAD is detached, and the branch is named in a file of the rebase.
		for _, file := range []string{"HEAD", "rebase-merge/head-name", "rebase-apply/head-name"} {
			content, _ := os.ReadFile(filepath.Join(gitDir, file))
			branch := strings.TrimPrefix(strings.TrimSpace(string(content)), "ref: ")
			if branch == reftableHead {
				folders, _ := r.CheckedOutElsewhere()
				return slices.Sorted(maps.Keys(folders))
			}
			if strings.HasPrefix(branch, BranchPrefix) {
				branches = append(branches, branch)
			}
		}
	}
	return branches
}

// WorktreeAt opens the working tree of one of the GitDirs.
func (r *Repo) WorktreeAt(gitDir string) (*Repo, error) {
	root := r.WorktreeOf(gitDir)
	if pointer, err := os.ReadFile(filepath.Join(gitDir, "gitdir")); err == nil {
		root = filepath.Dir(GitFileTarget(gitDir, pointer))
	} else if root == "" {
		root = filepath.Dir(gitDir)
	}
	other, err := DiscoverAt(root)
	if err == nil && other.GitDir != gitDir {
		err = ErrNoRepository
	}
	return other, err
}

// DiscoverAt opens the working tree whose top is root, whatever repository the environment names.
func DiscoverAt(root string) (*Repo, error) {
	repo, err := discover(root, unscopedEnv())
	if err == nil && repo.Prefix != "" {
		return nil, ErrNoRepository // the folder is left, and lies in another
	}
	return repo, err
}
