package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// place is where a folder's repository seems to be. It only serves to find what git has said of it before.
type place struct {
	dir, top, gitDir string
	answers          *answers // nil where git has to be asked each time
}

// discoveryVariables change how git finds a repository.
var discoveryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
	"GIT_CEILING_DIRECTORIES", "GIT_DISCOVERY_ACROSS_FILESYSTEM",
}

// guessPlace looks for the nearest `.git` at or above a folder.
func guessPlace(dir string, env []string) place {
	var setting []string
	for _, pair := range env {
		if name, _, _ := strings.Cut(pair, "="); slices.Contains(discoveryVariables, name) {
			setting = append(setting, pair)
		}
	}
	// Not filepath.Abs, which would take `..` out of a path that leads through a symlink.
	start := dir
	if current, err := os.Getwd(); err == nil && !filepath.IsAbs(dir) {
		start = current + "/" + dir
	}
	start, err := filepath.EvalSymlinks(start)
	if err != nil {
		return place{}
	}
	for top := start; top != filepath.Dir(top); top = filepath.Dir(top) {
		gitDir := filepath.Join(top, ".git")
		if _, err := os.Lstat(gitDir); err == nil {
			if pointer, err := os.ReadFile(gitDir); err == nil {
				gitDir = GitFileTarget(top, pointer)
			}
			dir := strings.Join(append(setting, start), " ")
			return place{dir: dir, top: top, gitDir: gitDir, answers: loadAnswers(gitDir)}
		}
		if _, err := os.Lstat(filepath.Join(top, "HEAD")); err == nil {
			break // it may be a git directory
		}
	}
	return place{}
}

// sourcesOf lists the paths on which git's answer depends. It lists none if the guess was wrong.
func (p place) sourcesOf(answer string) []string {
	repo, err := parseRepo(answer)
	if err != nil || repo.Root != p.top || repo.GitDir != p.gitDir {
		return nil
	}
	repo.answers = p.answers
	configFiles := repo.knownConfigFiles()
	if len(configFiles) == 0 {
		return nil
	}
	return append([]string{
		p.top, p.top + "/.git", p.gitDir, p.gitDir + "/HEAD", p.gitDir + "/commondir",
		repo.CommonDir + "/refs", repo.CommonDir + "/objects", repo.CommonDir + "/hooks", repo.HooksDir,
	}, configFiles...)
}
