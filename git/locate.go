package git

import (
	"path/filepath"
	"strings"
)

// absolutePaths came with git 2.31. An older one prints it back, and then some relative paths.
const absolutePaths = "--path-format=absolute"

// locate asks git where the repository around dir is. The answer has a line each for the
// object format, the top, the git directory, the common one, objects, hooks, and the prefix.
func locate(dir string, env []string) (string, error) {
	answer, err := newCmd(dir, env, "rev-parse", absolutePaths, "--show-object-format",
		"--show-toplevel", "--git-dir", "--git-common-dir", "--git-path", "objects", "--git-path", "hooks",
		"--show-prefix").Line()
	answer, isOldGit := strings.CutPrefix(answer, absolutePaths+"\n")
	if err != nil || !isOldGit {
		return answer, err
	}
	if _, err := Version(); err != nil {
		return "", err
	}
	lines := strings.Split(answer, "\n")
	err = makeAbsolute(dir, lines[1:len(lines)-1])
	return strings.Join(lines, "\n"), err
}

// makeAbsolute rewrites paths that count from dir as a newer git prints them: from the root, and without symlinks.
func makeAbsolute(dir string, paths []string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return err
	}
	for i, path := range paths {
		if !filepath.IsAbs(path) {
			paths[i] = filepath.Join(dir, path)
		}
		// The folder of hooks need not exist.
		if resolved, err := filepath.EvalSymlinks(paths[i]); err == nil {
			paths[i] = resolved
		}
	}
	return nil
}
