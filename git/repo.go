// Package git asks stock git what only it knows: where a repository is, its index, ignore rules,
// attributes, refs and remotes. Objects are the job of the odb sub-package.
//
// Start at Discover, which returns a Repo. Each topic has its own file, and cmd.go runs the processes.
package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNoRepository reports a folder that no git working tree contains.
var ErrNoRepository = errors.New("not inside a git working tree; change to your project, or run `git init` there")

// ErrUnsupported reports a repository with an object format that this release does not know.
var ErrUnsupported = errors.New("only SHA-1 and SHA-256 repositories can be protected")

// Repo is one working tree of a repository. All its paths are absolute.
type Repo struct {
	Root       string // top of the working tree
	GitDir     string // belongs to this working tree alone
	CommonDir  string // shared by all linked working trees
	ObjectsDir string
	HooksDir   string // follows core.hooksPath
	Prefix     string // the caller's folder relative to Root: empty, or ending in a slash
	Format     ObjectFormat

	// Guard is our lock file while we hold the lock. The git processes that update refs inherit it,
	// so that it stays locked until they have ended, even if we are killed.
	Guard *os.File

	answers *answerCache
}

// Discover finds the working tree that contains dir.
func Discover(dir string) (*Repo, error) { return discover(dir, os.Environ()) }

func discover(dir string, env []string) (*Repo, error) {
	guess := guessRepo(dir, env)
	out, err := guess.answers.ask("place "+guess.key, func() (string, []string, error) {
		out, err := locate(dir, env)
		return out, guess.sourcesOf(out), err
	})
	if failure, ok := errors.AsType[*Error](err); ok && saysNoWorkTree(failure.Stderr) {
		return nil, ErrNoRepository
	}
	if err != nil {
		return nil, err
	}
	repo, err := parseRepo(out)
	if err == nil && repo.GitDir == guess.gitDir {
		repo.answers = guess.answers
	}
	return repo, err
}

// parseRepo reads the output of locate.
func parseRepo(out string) (*Repo, error) {
	fields := strings.SplitN(out, "\n", 7)
	if len(fields) != 7 || !filepath.IsAbs(fields[2]) {
		return nil, errors.New("cannot locate the repository; if its path has a line break, rename that folder")
	}
	known := slices.IndexFunc(ObjectFormats, func(format ObjectFormat) bool { return format.String() == fields[0] })
	if known < 0 {
		return nil, fmt.Errorf("this repository uses %s object ids, and %w", fields[0], ErrUnsupported)
	}
	return &Repo{
		Format: ObjectFormats[known], Root: fields[1], GitDir: fields[2], CommonDir: fields[3],
		ObjectsDir: fields[4], HooksDir: fields[5], Prefix: fields[6],
	}, nil
}

// IndexFile is the working tree's own index, whatever GIT_INDEX_FILE says.
func (r *Repo) IndexFile() string { return filepath.Join(r.GitDir, "index") }

// GitFileTarget is the git directory that a `.git` file in a folder points to.
func GitFileTarget(folder string, content []byte) string {
	target := strings.TrimSpace(strings.TrimPrefix(string(content), "gitdir:"))
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(folder, target)
}

// WorktreeOf returns the folder that a git directory's own config names as its working tree, if any.
func (r *Repo) WorktreeOf(gitDir string) string {
	// Fails if it is not set.
	folder, _ := r.plumb("config", "--file", filepath.Join(gitDir, "config"), "core.worktree").Line()
	if folder == "" || filepath.IsAbs(folder) {
		return folder
	}
	return filepath.Join(gitDir, folder)
}

func saysNoWorkTree(stderr string) bool {
	return strings.Contains(stderr, "not a git repository") || strings.Contains(stderr, "must be run in a work tree")
}
