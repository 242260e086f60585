package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// maxLooseRefs is the count from which reading a file for each ref slows other commands.
const maxLooseRefs = 64

// looseRefs names the refs below a prefix that are files of their own. A reftable has none.
func (r *Repo) looseRefs(prefix string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(r.CommonDir), strings.TrimSuffix(prefix, "/"),
		func(name string, entry fs.DirEntry, err error) error {
			if isAbsent(err) {
				return nil
			}
			if err != nil {
				return err
			}
			if !entry.IsDir() && !strings.HasSuffix(name, ".lock") {
				names = append(names, name)
			}
			return nil
		})
	return names, err
}

// PackRefs has git put all refs into one file, as `git gc` does, if many below a prefix are loose.
func (r *Repo) PackRefs(prefix string) error {
	loose, err := r.looseRefs(prefix)
	if err != nil || len(loose) < maxLooseRefs {
		return err
	}
	return r.plumb("-c", "core.fsync=reference", "pack-refs", "--all").unkillable(r).Run()
}

// BrokenRefs names the refs below a prefix whose files hold no object id, as
// after a power cut. Git lists none of them, and cannot fetch while one exists.
func (r *Repo) BrokenRefs(prefix string) (broken []string, err error) {
	loose, err := r.looseRefs(prefix)
	for _, name := range loose {
		data, readErr := os.ReadFile(filepath.Join(r.CommonDir, name))
		text := strings.TrimSpace(string(data))
		id, _ := ParseID(text)
		hasID := !id.IsZero() && id.Format() == r.Format
		isSound := hasID || strings.HasPrefix(text, "ref: ")
		if readErr == nil && !isSound {
			broken = append(broken, name)
		}
	}
	return broken, err
}

// RemoveBrokenRef removes a ref's own file if it has one, which git refuses to do for the BrokenRefs.
func (r *Repo) RemoveBrokenRef(name string) error {
	if err := os.Remove(filepath.Join(r.CommonDir, name)); !isAbsent(err) {
		return err
	}
	return nil
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// IsBranchName reports whether name is the complete and well-formed name of a branch.
func (r *Repo) IsBranchName(name string) bool {
	short, isBranch := strings.CutPrefix(name, BranchPrefix)
	isReserved := short == "HEAD" || strings.HasPrefix(short, "-")
	if !isBranch || isReserved {
		return false
	}
	return r.plumb("check-ref-format", name).Run() == nil
}
