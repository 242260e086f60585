package git

import (
	"os"
	"path/filepath"
	"strings"
)

// Among the GitFiles, an entry of the stash is `stash/TIME-COMMIT` with its message, so that they sort oldest first.
const stashFolder = "stash/"

// StashedCommit returns the commit of a path that stands for an entry of the stash.
func StashedCommit(name string) (commit ID, isStash bool) {
	commit, err := ParseID(name[strings.LastIndexByte(name, '-')+1:])
	return commit, err == nil && strings.HasPrefix(name, stashFolder)
}

func (r *Repo) readStash(files GitFiles) error {
	// Most repositories have none, and are spared the process.
	_, noLog := os.Stat(filepath.Join(r.CommonDir, "logs", "refs", "stash"))
	if _, noReftable := os.Stat(filepath.Join(r.CommonDir, "reftable")); noLog != nil && noReftable != nil {
		return nil
	}
	out, err := r.askAboutRefs("stash", []string{"refs/stash", "logs/refs/stash"},
		"log", "--walk-reflogs", "--ignore-missing", "--no-show-signature", "-z", "--format=%ct-%H %gs",
		"refs/stash", "--")
	for _, line := range splitNUL([]byte(out)) {
		entry, message, _ := strings.Cut(line, " ")
		files[stashFolder+entry] = []byte(message)
	}
	return err
}
