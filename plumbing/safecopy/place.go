package safecopy

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"viberevert/git/disk"
)

// placeAll puts back the files of git directories that are missing. The files must be sorted, so that a
// folder comes before its content.
func (r *recovery) placeAll(files []file) error {
	var group errgroup.Group
	group.SetLimit(concurrentWrites)
	for _, f := range files {
		if isPresent(f.Path) {
			_ = os.Remove(stagedName(f.Path)) // mostly there is none
			continue
		}
		if err := os.MkdirAll(filepath.Dir(f.Path), 0o777); err != nil {
			return errors.Join(err, group.Wait())
		}
		if f.Mode.IsDir() {
			if err := makeFolder(f.Path, f.Mode); err != nil {
				return errors.Join(err, group.Wait())
			}
			continue
		}
		r.result.GitFiles++
		group.Go(func() error { return r.place(f) })
	}
	return group.Wait()
}

func (r *recovery) place(f file) error {
	if !f.Mode.IsRegular() {
		return os.Symlink(f.Content, f.Path)
	}
	content := r.path(contentFolder, f.Content)
	if f.Fixed && os.Link(content, f.Path) == nil {
		_ = os.Chmod(f.Path, f.Mode) // content that was copied, not linked, has the safe copy's mode
		return nil
	}
	return createAtomically(f.Path, func(staged string) error { return copyFile(content, staged, f.Size, f.Mode) })
}

// makeFolder makes a folder that is at no time more open than mode, and that we can fill.
func makeFolder(path string, mode fs.FileMode) error {
	staged := stagedName(path)
	_ = os.Remove(staged) // mostly there is none
	if err := os.Mkdir(staged, folderMode); err != nil {
		return err
	}
	_ = os.Chmod(staged, mode|folderMode) // not every disk has modes
	return os.Rename(staged, path)
}

// stagedName is the temporary name of a path. It is the same in each run, so that a second run removes what a
// kill has left. It ends in .lock, so that git does not take it for a ref.
func stagedName(path string) string {
	return filepath.Join(filepath.Dir(path), ".viberevert-"+contentName(filepath.Base(path))+".lock")
}

// createAtomically has write fill a temporary file, and then gives that its name. It never replaces a file
// that has appeared meanwhile.
func createAtomically(path string, write func(staged string) error) error {
	staged := stagedName(path)
	_ = os.Remove(staged) // mostly there is none
	defer os.Remove(staged)
	if err := write(staged); err != nil {
		return err
	}
	if err := os.Link(staged, path); err == nil || disk.IsTaken(err) || isPresent(path) {
		return nil
	}
	return os.Rename(staged, path) // a disk without hard links
}
