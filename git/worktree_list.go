package git

import (
	"os"
	"path/filepath"
	"strings"
)

// WorkingTrees lists the top folders of the repository's working trees that are on disk, this one's too.
func (r *Repo) WorkingTrees() (roots []string, err error) {
	out, err := r.plumb("worktree", "list", "--porcelain").Output()
	for line := range strings.Lines(string(out)) {
		root, isTree := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "worktree ")
		if _, absent := os.Lstat(filepath.Join(root, ".git")); isTree && absent == nil {
			roots = append(roots, root)
		}
	}
	return roots, err
}
