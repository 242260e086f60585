package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// repoGuess is a guess at where a folder's repository is, made without git. It only serves
// to find git's cached answer, and is never trusted by itself.
type repoGuess struct {
	key         string // the folder, after the discoveryVariables that are set
	top, gitDir string
	answers     *answerCache // nil where git has to be asked each time
}

// discoveryVariables change how git finds a repository.
var discoveryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
	"GIT_CEILING_DIRECTORIES", "GIT_DISCOVERY_ACROSS_FILESYSTEM",
}

// guessRepo looks for the nearest `.git` at or above a folder.
func guessRepo(dir string, env []string) repoGuess {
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
		return repoGuess{}
	}
	for top := start; top != filepath.Dir(top); top = filepath.Dir(top) {
		gitDir := filepath.Join(top, ".git")
		if _, err := os.Lstat(gitDir); err == nil {
			if pointer, err := os.ReadFile(gitDir); err == nil {
				gitDir = GitFileTarget(top, pointer)
			}
			dir := strings.Join(append(setting, start), " ")
			return repoGuess{key: dir, top: top, gitDir: gitDir, answers: loadAnswers(gitDir)}
		}
		if _, err := os.Lstat(filepath.Join(top, "HEAD")); err == nil {
			break // it may be a git directory
		}
	}
	return repoGuess{}
}

// sourcesOf lists the paths on which git's answer depends. It lists none if the guess was wrong.
func (p repoGuess) sourcesOf(answer string) []string {
	repo, err := parseRepo(answer)
	if err != nil {
		return nil
	}
	if repo.Root != p.top || repo.GitDir != p.gitDir {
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
