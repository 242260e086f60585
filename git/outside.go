package git

import (
	"os"
	"path/filepath"
	"slices"
)

// InitOver makes a new git directory whose working tree is a folder somewhere else.
func InitOver(gitDir string) error {
	if err := os.MkdirAll(filepath.Dir(gitDir), 0o700); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(gitDir), "new")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	init := newCmd(draft, unscopedEnv(), "init", "-q", "--bare", "--template=", "--shared=0600",
		"--initial-branch=main")
	if err := init.Run(); err != nil {
		return err
	}
	// Another process may have been quicker.
	if err := os.Rename(draft, gitDir); err != nil {
		if _, missing := os.Stat(filepath.Join(gitDir, "HEAD")); missing != nil {
			return err
		}
	}
	return nil
}

// OpenOver opens a git directory with a given working tree, for a caller in dir.
func OpenOver(gitDir, root, dir string) (*Repo, error) {
	return discover(dir, append(slices.Clip(unscopedEnv()), "GIT_DIR="+gitDir, "GIT_WORK_TREE="+root))
}

// AddWorktree makes a linked working tree without any files, detached at a commit.
func (r *Repo) AddWorktree(root string, commit ID) error {
	return r.plumb("worktree", "add", "--quiet", "--force", "--detach", "--no-checkout", "--", root, commit.String()).
		unkillable(r).Run()
}

// CollectGarbage removes all that no ref reaches. It is only for a git directory that is wholly ours, under our lock.
func (r *Repo) CollectGarbage() error {
	return r.plumb("-c", "gc.reflogExpireUnreachable=now", "gc", "--quiet", "--prune=now").Run()
}
