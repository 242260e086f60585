package changes

import (
	"path"
	"slices"

	"viberevert/git"
	"viberevert/git/odb"
)

// Finding similar files means comparing each pair. Beyond these limits, only equal files count as renamed.
const (
	maxComparedFiles = 10_000
	maxComparedPairs = 1_000_000
	maxComparedBytes = 32 << 20
)

// Unpaired counts the files for which IsUnpaired holds, and their bytes.
type Unpaired struct{ Added, Deleted, Bytes int }

func (u Unpaired) areWorthComparing() bool {
	pairs, files := u.Added*u.Deleted, u.Added+u.Deleted
	return pairs > 0 && pairs <= maxComparedPairs && files <= maxComparedFiles && u.Bytes <= maxComparedBytes
}

// CanBeRenamed reports whether the file is a rename, or could be one end of it.
func (f *File) CanBeRenamed() bool {
	if f.Withheld != "" || f.Ignored || f.Unignored {
		return false
	}
	return f.Status == Added || f.Status == Deleted || f.Status == Renamed
}

// IsUnpaired reports whether a similar file, added or deleted, would make a rename with this one.
func (f *File) IsUnpaired() bool {
	isRegular := f.From.Mode.IsFile() || f.To.Mode.IsFile()
	return f.CanBeRenamed() && f.Status != Renamed && isRegular
}

func (s *Set) pairRenames(others Unpaired) error {
	var deleted, added []*File
	for i := range s.Files {
		switch file := &s.Files[i]; {
		case !file.CanBeRenamed():
		case file.Status == Deleted:
			deleted = append(deleted, file)
		default:
			added = append(added, file)
		}
	}
	if len(deleted) > 0 && len(added) > 0 {
		pairEqual(deleted, added)
	}
	isSettled := func(file *File) bool { return !file.IsUnpaired() }
	err := s.pairSimilar(slices.DeleteFunc(deleted, isSettled), slices.DeleteFunc(added, isSettled), others)
	s.Files = slices.DeleteFunc(s.Files, func(file File) bool { return file.Status == 0 })
	return err
}

// rename turns the added file into the rename. It clears the status of the deleted one, which pairRenames then drops.
func rename(deleted, added *File, similarity int) {
	added.Status, added.PreviousPath, added.From, added.Similarity = Renamed, deleted.Path, deleted.From, similarity
	deleted.Status = 0
}

// pairEqual pairs files of equal content, first those that also keep their name.
func pairEqual(deleted, added []*File) {
	type identity struct {
		id   git.ID
		link bool
		name string
	}
	for _, nameOf := range []func(string) string{path.Base, func(string) string { return "" }} {
		waiting := map[identity][]*File{}
		for _, file := range deleted {
			if key := (identity{file.From.ID, !file.From.Mode.IsFile(), nameOf(file.Path)}); file.Status == Deleted {
				waiting[key] = append(waiting[key], file)
			}
		}
		for _, file := range added {
			key := (identity{file.To.ID, !file.To.Mode.IsFile(), nameOf(file.Path)})
			if file.Status == Added && len(waiting[key]) > 0 {
				rename(waiting[key][0], file, 100)
				waiting[key] = waiting[key][1:]
			}
		}
	}
}

func (s *Set) pairSimilar(deleted, added []*File, all Unpaired) error {
	all.Deleted, all.Added = all.Deleted+len(deleted), all.Added+len(added)
	if !all.areWorthComparing() {
		return nil
	}
	var contents [][]byte
	for _, file := range slices.Concat(deleted, added) {
		text, err := s.Text(*file)
		all.Bytes += len(text.Before) + len(text.After)
		if err != nil || !all.areWorthComparing() {
			return nil //nolint:nilerr // what cannot be read is reported where its lines are wanted
		}
		contents = append(contents, append(text.Before, text.After...))
	}
	s.ComparedContents = true
	if len(deleted) == 0 || len(added) == 0 {
		return nil
	}
	renames, err := odb.FindRenames(contents[:len(deleted)], contents[len(deleted):])
	for _, found := range renames {
		rename(deleted[found.Deleted], added[found.Added], min(found.Similarity, 99))
	}
	return err
}
