package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// keepSparseFlags stops git from clearing skip-worktree on files that exist.
const keepSparseFlags = "sparse.expectFilesOutsideOfPatterns=true"

// IndexDraft is a copy of the index, which takes its place once it is complete.
type IndexDraft struct {
	repo     *Repo
	dir      string
	options  []string    // for each git command
	original fs.FileInfo // nil if there was no index
	parsed   *Index      // nil until Rows has read what git last wrote
}

// DraftIndex copies the index into dir, a folder inside the git directory.
func (r *Repo) DraftIndex(dir string) (*IndexDraft, error) {
	draft := &IndexDraft{repo: r, dir: dir, options: []string{"-c", "core.fsync=index"}}
	original, err := os.Stat(r.IndexFile())
	if errors.Is(err, fs.ErrNotExist) {
		return draft, nil
	}
	if err == nil {
		draft.original = original
		_, err = copyIndex(r.IndexFile(), draft.file())
	}
	return draft, err
}

func (d *IndexDraft) file() string { return filepath.Join(d.dir, "index") }

// Rows returns the draft's entries. It parses the file only if git has written it since the last call.
func (d *IndexDraft) Rows() (_ IndexRows, err error) {
	if d.parsed == nil {
		if d.parsed, err = d.repo.ReadIndex(d.file()); err != nil {
			return nil, err
		}
	}
	return d.parsed.Rows, nil
}

// git prepares a command that writes the draft.
func (d *IndexDraft) git(fields []string, args ...string) *Cmd {
	d.parsed = nil
	return d.repo.plumb(slices.Concat([]string{"-c", keepSparseFlags, "-c", "core.ignoreStat=false"},
		d.options, args)...).
		Env("GIT_INDEX_FILE="+d.file(), "GIT_LITERAL_PATHSPECS=1").Stdin(joinNUL(fields))
}

// Replace removes every stage of paths, and then adds entries with their flags.
func (d *IndexDraft) Replace(paths []string, entries []IndexEntry) error {
	var lines []string
	for _, path := range paths {
		lines = append(lines, fmt.Sprintf("0 %s\t%s", d.repo.Format.Hex(ID{}), path))
	}
	var intended []IndexEntry
	flagged := map[string][]string{}
	for _, entry := range entries {
		if entry.Flags&IntentToAdd != 0 {
			intended = append(intended, entry)
		} else {
			lines = append(lines, fmt.Sprintf("%o %s %d\t%s", entry.Mode, entry.ID, entry.Stage, entry.Path))
		}
		options := map[IndexFlags]string{AssumeUnchanged: "--assume-unchanged", SkipWorktree: "--skip-worktree"}
		for flag, option := range options {
			if entry.Flags&flag != 0 {
				flagged[option] = append(flagged[option], entry.Path)
			}
		}
	}
	if len(lines) > 0 {
		if err := d.git(lines, "update-index", "-z", "--index-info").Run(); err != nil {
			return err
		}
	}
	if err := d.addIntended(intended); err != nil {
		return err
	}
	for option, paths := range flagged {
		if err := d.git(paths, "update-index", option, "-z", "--stdin").Run(); err != nil {
			return err
		}
	}
	return nil
}

// addIntended runs `git add -N` on stand-ins, since the files themselves need not exist.
func (d *IndexDraft) addIntended(entries []IndexEntry) error {
	if len(entries) == 0 {
		return nil
	}
	tree := filepath.Join(d.dir, "intended")
	var paths []string
	for _, entry := range entries {
		file := filepath.Join(tree, entry.Path)
		err := os.MkdirAll(filepath.Dir(file), 0o700)
		if entry.Mode == ModeSymlink {
			err = errors.Join(err, os.Symlink(os.DevNull, file))
		} else {
			err = errors.Join(err, os.WriteFile(file, nil, fs.FileMode(entry.Mode)&0o700|0o600))
		}
		if err != nil {
			return err
		}
		paths = append(paths, entry.Path)
	}
	// A path may lie outside a sparse checkout. `add --sparse` would need git 2.34.
	return d.git(paths, "-c", "core.fileMode=true", "-c", "core.sparseCheckout=false",
		"add", "-N", "--force", "--pathspec-from-file=-", "--pathspec-file-nul").in(tree).Run()
}

// Refresh updates the stat data of entries whose files should now match them. Without it,
// `git merge --abort` takes a rewritten file for a changed one. `update-index --refresh`
// would look at every file, and skip one whose size changed.
func (d *IndexDraft) Refresh(entries []IndexEntry) error {
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = entry.Path
	}
	if len(paths) == 0 {
		return nil
	}
	if d.git(paths, "-c", "core.safecrlf=false", "update-index", "--info-only", "-z", "--stdin").Run() != nil {
		return nil // git has written nothing, and the next `git status` does the job as well
	}
	rows, err := d.Rows()
	if err != nil {
		return err
	}
	// Where a file differs after all, git has staged it. Put those entries back.
	return d.Replace(nil, slices.DeleteFunc(entries, func(entry IndexEntry) bool {
		stages := rows.Stages(entry.Path)
		return len(stages) == 1 && stages[0].IndexEntry == entry
	}))
}

// Install makes the draft the index, unless git has written another meanwhile.
func (d *IndexDraft) Install() error {
	unlock, err := d.repo.LockIndex()
	if err != nil {
		return err
	}
	defer unlock()
	if !d.isCurrent() {
		return ErrIndexMoved
	}
	return os.Rename(d.file(), d.repo.IndexFile())
}

// isCurrent reports whether the index is still the one that the draft began with, or still missing.
func (d *IndexDraft) isCurrent() bool {
	now, err := os.Stat(d.repo.IndexFile())
	if err != nil {
		return d.original == nil
	}
	return d.original != nil && os.SameFile(now, d.original) && now.ModTime().Equal(d.original.ModTime())
}

// ErrIndexMoved reports that another git command wrote the index during an edit.
var ErrIndexMoved = errors.New("another git command changed the index meanwhile")
