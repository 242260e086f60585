package safecopy

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sync/errgroup"

	"viberevert/git/disk"
)

// concurrentWrites is more than the cores, since each waits for the disk.
const concurrentWrites = 8

// errChangedMeanwhile says that the repository has changed while it was read.
var errChangedMeanwhile = errors.New("the repository kept changing while it was copied")

// storedContent lists the names in the copy's content folder, whether or not the manifest has them.
func (c *Copy) storedContent() (map[string]bool, error) {
	entries, err := os.ReadDir(c.path(contentFolder))
	names := make(map[string]bool, len(entries))
	for _, entry := range entries {
		names[entry.Name()] = true
	}
	return names, err
}

// linkIn adds the files that can be hard-linked, and returns those that still need copying.
func (c *Copy) linkIn(files listing) (lacking []file, err error) {
	stored, err := c.storedContent()
	for _, f := range files {
		if !f.Mode.IsRegular() || stored[f.Content] {
			continue
		}
		stored[f.Content] = true
		if !f.Fixed || os.Link(f.source, c.path(contentFolder, f.Content)) != nil {
			lacking = append(lacking, f)
		}
	}
	return lacking, err
}

// copyIn stores files. Content appears whole and durable, or not at all.
func (c *Copy) copyIn(files []file) error {
	var group errgroup.Group
	group.SetLimit(concurrentWrites)
	for _, f := range files {
		group.Go(func() error {
			staged := c.path(scratchFolder, f.Content)
			defer os.Remove(staged)
			if err := copyFile(f.source, staged, f.Size, fileMode); disk.IsGone(err) || errors.Is(err, errWrongSize) {
				return errChangedMeanwhile
			} else if err != nil {
				return err
			}
			if now, _ := disk.Lstat(f.source); !f.Fixed && now != f.stat {
				return errChangedMeanwhile
			}
			return os.Rename(staged, c.path(contentFolder, f.Content))
		})
	}
	return group.Wait()
}

var errWrongSize = errors.New("has not the size that it had")

// copyFile writes a new file durably. The system shares its blocks with the old one where the disk can.
func copyFile(from, to string, size int64, mode fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return create(to, mode, func(target *os.File) error {
		written, err := io.Copy(target, source)
		if err == nil && written != size {
			return fmt.Errorf("%s %w", from, errWrongSize)
		}
		return errors.Join(err, target.Sync())
	})
}

func create(name string, mode fs.FileMode, fill func(*os.File) error) error {
	target, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return err
	}
	err = fill(target)
	_ = target.Chmod(mode) // not every disk has modes
	return errors.Join(err, target.Close())
}

// removeUnlisted removes the content that none of the files has, and the scratch folder.
func (c *Copy) removeUnlisted(files []file) error {
	spare, err := c.storedContent()
	for _, f := range files {
		delete(spare, f.Content)
	}
	for name := range spare {
		err = errors.Join(err, os.Remove(c.path(contentFolder, name)))
	}
	return errors.Join(err, os.RemoveAll(c.path(scratchFolder)))
}

// ownBytes is the size of the content that wanted accepts, without the files that are hard links into the project.
func (c *Copy) ownBytes(wanted func(content string) bool) (total int64) {
	stored, _ := c.storedContent() // what cannot be read cannot be counted
	for name := range stored {
		if life, _ := disk.LifeOf(c.path(contentFolder, name)); life.Links == 1 && wanted(name) {
			total += life.Size
		}
	}
	return total
}
