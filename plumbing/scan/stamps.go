package scan

import (
	"errors"
	"io/fs"
	"slices"
	"sort"
	"strings"

	"viberevert/git/disk"
	"viberevert/plumbing/snapshot"
	"viberevert/rules/rebuildable"
)

// diskEntry is a name that is on disk now.
type diskEntry struct {
	name   string
	stamp  stamp
	cached *entry // nil for a new name
}

// isPlainFolder reports whether the cache has the name as a folder that cannot ignore itself, as
// .venv can. Such a folder's own stamp has no bearing on how it is classified.
func (s diskEntry) isPlainFolder() bool {
	return s.cached.node.Kind == snapshot.Folder && !rebuildable.IgnoresItself(s.name)
}

func isAmong(found []diskEntry, name string) bool {
	i := sort.Search(len(found), func(i int) bool { return found[i].name >= name })
	return i < len(found) && found[i].name == name
}

// readStamps takes the stamps of a folder and of its entries, and reports whether all are as recorded.
// It reads the names from disk only if the folder's own stamp does not prove them unchanged.
func (s *scanner) readStamps(f *folder, found []diskEntry) (own stamp, _ []diskEntry, same bool, err error) {
	if s.isQuiet(f) {
		return f.stamp, f.cachedStamps(found), true, nil
	}
	dir, err := s.root.Folder("./" + strings.TrimSuffix(f.path, "/"))
	if err != nil {
		return own, found, false, err
	}
	defer dir.Close()
	own, device, err := dir.Stat()
	if err != nil {
		return own, found, false, err
	}
	f.disk, f.isOnOtherDisk = s.diskTraits(dir, device), device != s.device
	if own.Inode != f.stamp.Inode {
		f.reported = nil // the records below are of another folder
	}
	same = own == f.stamp
	namesKnown := same && f.disk.TimesFolders
	if namesKnown {
		found = f.appendKnownNames(found)
	} else if found, err = s.appendNames(found, dir, f); err != nil {
		return own, found, false, err
	}
	if same && !namesKnown {
		same = f.hasNames(found)
	}
	if f.named != nil && s.namesOtherSpelling(f, found) {
		return own, found, false, errNeedsFullScan
	}
	found, same, err = s.stampEntries(f, dir, found, namesKnown, same)
	return own, found, same, err
}

// stampEntries takes the stamp of each entry, and drops those that are gone. The
// result is true if same was, and every entry is as recorded.
func (s *scanner) stampEntries(
	f *folder, dir disk.Folder, found []diskEntry, namesKnown, same bool,
) (_ []diskEntry, _ bool, err error) {
	kept := found[:0]
	for _, seen := range found {
		if !f.looksAt(seen.name) {
			continue
		}
		if namesKnown && seen.isPlainFolder() {
			seen.stamp = seen.cached.stamp // its own visit will look
		} else if seen.stamp, err = dir.Lstat(seen.name); errors.Is(err, fs.ErrNotExist) {
			same = false
			continue
		} else if err != nil {
			return kept, false, err
		}
		if s.isMonitored && seen.gainedLink() {
			return kept, false, errNeedsFullScan
		}
		same = same && seen.stamp == seen.cached.stamp
		kept = append(kept, seen)
	}
	return kept, same, nil
}

func (f *folder) appendKnownNames(found []diskEntry) []diskEntry {
	for i := range f.entries {
		if f.entries[i].traits&onDisk != 0 {
			found = append(found, diskEntry{name: f.name(i), cached: &f.entries[i]})
		}
	}
	return found
}

// hasNames reports whether the record lists just these names as being on disk.
func (f *folder) hasNames(found []diskEntry) bool {
	return slices.EqualFunc(f.appendKnownNames(nil), found, func(a, b diskEntry) bool { return a.name == b.name })
}

func (s *scanner) appendNames(found []diskEntry, dir disk.Folder, f *folder) ([]diskEntry, error) {
	limit := -1
	if f.scope.allowance != nil {
		limit = MaxIgnoredFolderNames + 1 // enough to tell that there are too many
	}
	names, err := dir.Names(limit)
	if s.settings.PrecomposeUnicode {
		precompose(dir, names)
	}
	for _, name := range names {
		if name != ".git" || f.path != "" {
			found = append(found, diskEntry{name: name, cached: f.findOnDisk(name)})
		}
	}
	return found, err
}
