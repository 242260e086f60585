package workspace

import (
	"path/filepath"

	"viberevert/git"
)

// Linked lists the repository's working trees, including this one. They share its stores. Their
// Root is unknown, so they only serve to reach our own files of each tree.
func (w *Workspace) Linked() ([]*Workspace, error) {
	gitDirs, err := w.Repo.GitDirs()
	if err != nil {
		return nil, err
	}
	linked := make([]*Workspace, len(gitDirs))
	for i, gitDir := range gitDirs {
		repo := *w.Repo
		repo.GitDir, repo.Root = gitDir, ""
		linked[i] = &Workspace{Repo: &repo, Public: w.Public, Private: w.Private, salt: w.salt}
	}
	return linked, nil
}

// Sibling opens another working tree of the repository by its Name. It shares this one's stores
// and lock, so do not close it, or use it after this one is closed.
func (w *Workspace) Sibling(name string) (*Workspace, error) {
	gitDir := w.Repo.CommonDir
	if name != "" {
		gitDir = filepath.Join(gitDir, "worktrees", name)
	}
	repo, err := w.Repo.WorktreeAt(gitDir)
	if err != nil {
		return nil, err
	}
	repo.Guard = w.Repo.Guard
	return &Workspace{Repo: repo, Public: w.Public, Private: w.Private, salt: w.salt, lockDepth: w.lockDepth}, nil
}

// OpenElsewhere opens the working tree whose top is root, whatever repository the environment names.
func OpenElsewhere(root string) (*Workspace, error) {
	repo, err := git.DiscoverAt(root)
	if err != nil {
		return nil, err
	}
	return open(repo)
}
