package changes

import (
	"path"
	"slices"

	"viberevert/git"
	"viberevert/git/odb"
)

// Beyond these, only files of equal content count as renamed, since each pair has to be compared.
const (
	maxComparedPairs = 1_000_000
	maxComparedBytes = 32 << 20
)

func (s *Set) pairRenames() error {
	var deleted, added []*File
	for i := range s.Files {
		switch file := &s.Files[i]; {
		case file.Withheld != "" || file.Ignored || file.Unignored:
		case file.Status == Deleted:
			deleted = append(deleted, file)
		case file.Status == Added:
			added = append(added, file)
		}
	}
	if len(deleted) == 0 || len(added) == 0 {
		return nil
	}
	pairEqual(deleted, added)
	paired := func(file *File) bool { return file.Status != Deleted && file.Status != Added }
	err := s.pairSimilar(slices.DeleteFunc(deleted, paired), slices.DeleteFunc(added, paired))
	s.Files = slices.DeleteFunc(s.Files, func(file File) bool { return file.Status == 0 })
	return err
}

// rename turns the added file into the rename, and blanks the deleted one.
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

func (s *Set) pairSimilar(deleted, added []*File) error {
	deleted = slices.DeleteFunc(deleted, func(file *File) bool { return !file.From.Mode.IsFile() })
	added = slices.DeleteFunc(added, func(file *File) bool { return !file.To.Mode.IsFile() })
	if pairs := len(deleted) * len(added); pairs == 0 || pairs > maxComparedPairs {
		return nil
	}
	var contents [][]byte
	size := 0
	for _, file := range slices.Concat(deleted, added) {
		text, err := s.Text(*file)
		// What cannot be read is reported where its lines are wanted.
		if size += len(text.Before) + len(text.After); err != nil || size > maxComparedBytes {
			return nil //nolint:nilerr // see above
		}
		contents = append(contents, append(text.Before, text.After...))
	}
	renames, err := odb.FindRenames(contents[:len(deleted)], contents[len(deleted):])
	for _, found := range renames {
		rename(deleted[found.Deleted], added[found.Added], min(found.Similarity, 99))
	}
	return err
}
