package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
)

// Files of rules that live in the git directory.
const (
	InfoExclude        = "info/exclude"
	InfoAttributes     = "info/attributes"
	infoSparseCheckout = "info/sparse-checkout"
	worktreeConfig     = "config.worktree" // where `git sparse-checkout` keeps its settings
)

var (
	ruleFiles      = []string{InfoExclude, InfoAttributes, infoSparseCheckout, worktreeConfig}
	operationFiles = []string{
		"MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "MERGE_RR", "SQUASH_MSG", "rebase-merge", "rebase-apply", "sequencer",
	}
	// operationRefs are files, or rows of a reftable, so only git can read them.
	operationRefs = []string{"CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "MERGE_AUTOSTASH", "ORIG_HEAD"}
)

// GitFiles is the part of the git directory that belongs to a working state,
// by path: the local rules, the stash, and a merge, rebase or cherry-pick in progress.
type GitFiles map[string][]byte

// IsOperationFile tells a path of an operation in progress from the others.
func IsOperationFile(name string) bool {
	_, isStash := StashedCommit(name)
	return !isStash && !slices.Contains(ruleFiles, name)
}

// MarksOperation reports whether a path in a git directory is part of a merge, a rebase or the like in progress.
func MarksOperation(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return slices.Contains(operationFiles, top) || slices.Contains(operationRefs, top)
}

// ReadGitFiles reads the files that exist.
func (r *Repo) ReadGitFiles() (GitFiles, error) {
	files := GitFiles{}
	if err := r.readInto(files, operationFiles); err != nil {
		return nil, err
	}
	// Outside an operation these refs are leftovers. A cherry-pick leaves a MERGE_MSG too.
	if len(files) > 0 {
		out, err := r.plumb("cat-file", "--batch-check=%(objectname)").
			Stdin(strings.NewReader(strings.Join(operationRefs, "\n"))).Line()
		if err != nil {
			return nil, err
		}
		for i, line := range strings.Split(out, "\n") {
			if _, err := ParseID(line); err == nil {
				files[operationRefs[i]] = []byte(line + "\n")
			}
		}
	}
	return files, errors.Join(r.readInto(files, ruleFiles), r.readStash(files))
}

func (r *Repo) readInto(files GitFiles, names []string) error {
	for _, name := range names {
		top := r.gitFilePath(name)
		err := filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				var data []byte
				if data, err = os.ReadFile(file); err == nil {
					files[name+file[len(top):]] = data
				}
			}
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Repo) gitFilePath(name string) string {
	if name == InfoExclude || name == InfoAttributes {
		return filepath.Join(r.CommonDir, name)
	}
	return filepath.Join(r.GitDir, name)
}

// Commits lists what the operation in progress needs in order to go on or to abort.
func (f GitFiles) Commits() []ID {
	var commits []ID
	for name, data := range f {
		if namesCommits(name) {
			for hex := range strings.FieldsSeq(string(data)) {
				if id, err := ParseID(hex); err == nil {
					commits = append(commits, id)
				}
			}
		}
	}
	return commits
}

// namesCommits reports whether a file of an operation in progress has commit ids in it.
func namesCommits(name string) bool {
	switch path.Base(name) {
	case "orig-head", "onto", "autostash", "head":
		return true
	}
	return name == "MERGE_HEAD" || slices.Contains(operationRefs, name)
}

// WriteGitFile replaces one of the GitFiles.
func (r *Repo) WriteGitFile(name string, data []byte) error {
	if commit, isStash := StashedCommit(name); isStash {
		return r.plumb("stash", "store", "-q", "-m", string(data), commit.String()).unkillable(r).Run()
	}
	if slices.Contains(operationRefs, name) {
		id, err := ParseID(strings.TrimSpace(string(data)))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return r.UpdateRefs(ownReason, RefUpdate{Name: name, To: id})
	}
	file := r.gitFilePath(name)
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(file, data, 0o666, renameio.WithTempDir(r.GitDir))
}

// RemoveGitFile removes one of the GitFiles, and an operation's folder with its last file.
func (r *Repo) RemoveGitFile(name string) error {
	if slices.Contains(operationRefs, name) {
		return r.UpdateRefs(ownReason, RefUpdate{Name: name})
	}
	if err := os.Remove(r.gitFilePath(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for folder := path.Dir(name); IsOperationFile(name) && folder != "."; folder = path.Dir(folder) {
		_ = os.Remove(r.gitFilePath(folder)) // fails while files are left, as it should
	}
	return nil
}
