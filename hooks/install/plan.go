package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"viberevert/git"
	"viberevert/rules/policy"
	"viberevert/rules/userstate"
)

const (
	maxTargetSize   = 1 << 20
	maxUserFileSize = 64 << 20 // an agent may keep its history beside its settings
	plainMode       = 0o644
	privateMode     = 0o600
	scriptMode      = 0o755
	stampLayout     = "20060102T150405Z"
)

// change is one path's content before and after.
type change struct {
	Path   string `json:"path"`
	Before *file  `json:"before"`
	After  *file  `json:"after"`

	forSubfolders bool
}

// plan collects changes in memory. Its reads see the changes planned so far. They reach the disk in the order
// of their first write, so a copy must be written before its original is removed.
type plan struct {
	repo    *git.Repo // nil for the user's own settings, whose targets are absolute
	force   bool
	changes []change
	notes   []string
}

func stateDir(repo *git.Repo) string { return filepath.Join(repo.CommonDir, "viberevert") }

func (p *plan) forUser() bool { return p.repo == nil }

func (p *plan) stateDir() string {
	if p.forUser() {
		return userstate.Path("install")
	}
	return stateDir(p.repo)
}

func (p *plan) backupDir() string { return filepath.Join(p.stateDir(), "integration-backups") }

// pathOf returns the absolute path of the file that a target stands for.
func (p *plan) pathOf(target string) string {
	switch {
	case p.forUser(): // the user's files are often links into a collection of dot files
		return policy.Resolve(target)
	case target == excludeTarget:
		return filepath.Join(p.repo.CommonDir, git.InfoExclude)
	}
	return filepath.Join(p.repo.Root, target)
}

// displayPath names a path as the user knows it.
func (p *plan) displayPath(path string) string {
	base, name := policy.Resolve(os.Getenv("HOME")), "~"
	if !p.forUser() {
		base, name = p.repo.Root, ""
	}
	if relative, inside := policy.Inside(base, path); inside {
		return filepath.Join(name, relative)
	}
	return path
}

// pending returns the index of the planned change to a path, or -1.
func (p *plan) pending(path string) int {
	return slices.IndexFunc(p.changes, func(c change) bool { return c.Path == path })
}

func (p *plan) read(path string) (*file, error) {
	if i := p.pending(path); i >= 0 {
		return p.changes[i].After, nil
	}
	return loadFile(path)
}

// readTarget reads a file that we may edit.
func (p *plan) readTarget(target string) (*file, error) {
	if p.forUser() {
		if info, err := os.Stat(target); err == nil && info.Size() > maxUserFileSize {
			return nil, refuse(TooLarge, "%s is larger than 64 MiB; edit it by hand", target)
		}
		return p.read(p.pathOf(target))
	}
	steps := strings.Split(target, "/")
	if target == excludeTarget {
		steps = []string{target} // in a linked worktree, .git is a file
	}
	for i := range steps {
		name := strings.Join(steps[:i+1], "/")
		info, err := os.Lstat(p.pathOf(name))
		switch {
		case err != nil: // absent, or an error that the read repeats
		case info.Mode()&os.ModeSymlink != 0:
			return nil, refuse(SymlinkTarget,
				"%s is a symbolic link, and nothing is written through one; replace it with what it points to", name)
		case name != target && !info.IsDir():
			return nil, refuse(ParentNotFolder, "%s is not a folder; move it out of the way", name)
		case name == target && info.Size() > maxTargetSize:
			return nil, refuse(TooLarge, "%s is larger than 1 MiB; edit it by hand", name)
		}
	}
	return p.read(p.pathOf(target))
}

// write plans a change, and touches no file. A nil file removes the path.
func (p *plan) write(path string, f *file) error {
	if i := p.pending(path); i >= 0 {
		p.changes[i].After = f
		return nil
	}
	before, err := loadFile(path)
	if err == nil && !before.equal(f) {
		p.changes = append(p.changes, change{Path: path, Before: before, After: f})
	}
	return err
}

// copyAside copies f to prefix plus a time stamp that is later than any other there.
func (p *plan) copyAside(prefix string, f *file) (string, error) {
	at := time.Now().UTC()
	if newest, found := newestStamp(prefix); found && at.Sub(newest) < time.Second {
		at = newest.Add(time.Second)
	}
	path := prefix + at.Format(stampLayout)
	return path, p.write(path, f)
}

func newestStamp(prefix string) (newest time.Time, found bool) {
	entries, _ := os.ReadDir(filepath.Dir(prefix)) // no folder, no copies
	for _, entry := range entries {
		stamp, isCopy := strings.CutPrefix(entry.Name(), filepath.Base(prefix))
		if at, err := time.Parse(stampLayout, stamp); isCopy && err == nil {
			newest, found = at, true
		}
	}
	return newest, found
}

// backUp plans a copy of the file that is on disk at path, and returns the copy's path.
func (p *plan) backUp(path string) (backup string, err error) {
	prefix := filepath.Join(p.backupDir(), filepath.Base(path)+"-"+hash(p.displayPath(path))[:8]+"-")
	if i := slices.IndexFunc(p.changes, func(c change) bool { return strings.HasPrefix(c.Path, prefix) }); i >= 0 {
		return p.changes[i].Path, nil
	}
	original, err := loadFile(path)
	if err != nil {
		return "", err
	}
	if backup, err = p.copyAside(prefix, original); err != nil {
		return "", err
	}
	// The backup must reach the disk before any other change.
	last := len(p.changes) - 1
	p.changes = append([]change{p.changes[last]}, p.changes[:last]...)
	p.notes = append(p.notes, "The earlier "+p.displayPath(path)+" is kept as "+p.displayPath(backup)+".")
	return backup, nil
}

// effective leaves out the paths that later writes put back as they were.
func (p *plan) effective() []change {
	return slices.DeleteFunc(slices.Clone(p.changes), func(c change) bool { return c.Before.equal(c.After) })
}
