package safecopy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"viberevert/git"
	"viberevert/git/disk"
	"viberevert/plumbing/scan"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
	"viberevert/rules/datastore"
)

// RecoveredTree is what has become of one working tree.
type RecoveredTree struct {
	Root string
	// IsTaken says that another repository has the folder, so that nothing was written there.
	IsTaken bool
	// Restored are the files that came back, and Kept counts those that were still there.
	Restored []string
	Kept     int
	// NotStored is what is missing, and was saved in no checkpoint.
	NotStored []scan.Skipped
}

// filler writes the files of a checkpoint that a working tree lacks.
type filler struct {
	RecoveredTree
	objects snapshot.Objects
	// isResumed says that an earlier recovery was interrupted, so the files that are there may be ours.
	isResumed bool
	writes    errgroup.Group
	readOnly  []file // folders, which get their modes once they are filled
}

func fill(w *workspace.Workspace, checkpoint git.ID, isResumed bool) (RecoveredTree, error) {
	f := &filler{RecoveredTree: RecoveredTree{Root: w.Repo.Root}, objects: w.Reader(), isResumed: isResumed}
	state, err := f.objects.ReadCheckpoint(checkpoint)
	if err != nil {
		return f.RecoveredTree, err
	}
	if state.Foreign {
		return f.RecoveredTree, fmt.Errorf("%s has another private store than the copy; move it away", w.SharedPath())
	}
	f.writes.SetLimit(concurrentWrites)
	err = errors.Join(f.folder("", state.Files, true), f.writes.Wait())
	for _, folder := range slices.Backward(f.readOnly) {
		_ = os.Chmod(folder.Path, folder.Mode) // not every disk has modes
	}
	return f.RecoveredTree, err
}

// folder writes what a folder lacks. It never follows a symlink, and never mixes old files into another
// program's store.
func (f *filler) folder(name string, layers snapshot.Layers, existed bool) error {
	entries, err := f.objects.List(layers)
	if err != nil {
		return err
	}
	mayBeInUse := existed && !f.isResumed
	if mayBeInUse && name != "" && f.isStore(name) {
		return nil
	}
	there := map[string]fs.FileInfo{}
	for _, entry := range entries {
		if existed {
			there[entry.Name], _ = os.Lstat(f.at(path.Join(name, entry.Name))) // nil if it is missing
		}
	}
	for _, entry := range entries {
		inside, found := path.Join(name, entry.Name), there[entry.Name]
		switch {
		case entry.Kind == snapshot.Folder:
			err = f.subfolder(inside, entry, found)
		case found != nil && entry.HasContent():
			f.Kept++
			if f.isResumed {
				_ = os.Remove(stagedName(f.at(inside))) // mostly there is none
			}
		case found != nil || entry.Kind == snapshot.Absent:
		case entry.Kind == snapshot.NotStored:
			if entry.Reason != snapshot.Repository && entry.Reason != snapshot.Worktree {
				f.NotStored = append(f.NotStored, scan.Skipped{Path: inside, Reason: entry.Reason})
			}
		// An old journal would corrupt the database that is there.
		case mayBeInUse && there[datastore.DatabaseOf(entry.Name)] != nil:
		default:
			f.Restored = append(f.Restored, inside)
			f.writes.Go(func() error { return f.write(inside, entry.Node) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *filler) at(name string) string { return filepath.Join(f.Root, name) }

func (f *filler) isStore(folder string) bool {
	entries, _ := os.ReadDir(f.at(folder)) // then writing there fails too
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return datastore.Folder(path.Base(folder), names).Exists()
}

func (f *filler) subfolder(name string, entry snapshot.Entry, found fs.FileInfo) error {
	if found != nil && !found.IsDir() {
		f.Kept++
		return nil
	}
	if found == nil {
		if err := makeFolder(f.at(name), modeOf(entry.Perm)); err != nil {
			return err
		}
	}
	isOurs := found == nil || f.isResumed
	if isOurs && entry.Perm&folderMode != folderMode {
		f.readOnly = append(f.readOnly, file{Path: f.at(name), Mode: modeOf(entry.Perm)})
	}
	return f.folder(name, entry.Inside, found != nil)
}

var specialBits = map[uint16]fs.FileMode{0o4000: fs.ModeSetuid, 0o2000: fs.ModeSetgid, 0o1000: fs.ModeSticky}

func modeOf(perm uint16) fs.FileMode {
	mode := fs.FileMode(perm).Perm()
	for bit, flag := range specialBits {
		if perm&bit != 0 {
			mode |= flag
		}
	}
	return mode
}

func (f *filler) write(name string, node snapshot.Node) error {
	mode := modeOf(node.Perm)
	if node.Kind == snapshot.Symlink {
		target, err := f.objects.ReadContent(node)
		if err == nil {
			err = os.Symlink(string(target), f.at(name))
		}
		if !disk.IsUnsupported(err) {
			return err
		}
		mode = 0o644 // as git does on a disk without symlinks
	}
	err := createAtomically(f.at(name), func(staged string) error {
		return create(staged, mode, func(out *os.File) error { return f.objects.CopyContent(out, node) })
	})
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
