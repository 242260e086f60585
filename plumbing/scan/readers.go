package scan

import (
	"path/filepath"
	"strings"

	"viberevert/git"
	"viberevert/git/disk"
	"viberevert/git/odb"
)

// readers is a set of other users, as their read bits in a mode.
//
// Content must be no more readable than its file was. A `git gc` gives all that a ref reaches one
// mode, so a file that is closed to a reader of the repository can only go into the private store.
type readers uint8

const (
	group    readers = 0o040
	everyone readers = 0o044
)

// readersOf tells who can read a file, or list and enter a folder.
func readersOf(stat stamp) readers {
	switch perm := stat.Perm(); {
	case stat.IsSymlink():
		return everyone
	case stat.IsFolder():
		return readers(perm&(perm<<2)) & everyone // the shift puts each execute bit on its read bit
	default:
		return readers(perm) & everyone
	}
}

// readersApart tells who can pass through the folders that lead to path and not to other.
func readersApart(path, other string, passing func(stamp) readers) readers {
	allowed := everyone
	for ; path != filepath.Dir(path) && !strings.HasPrefix(other+"/", path+"/"); path = filepath.Dir(path) {
		if stat, err := disk.Lstat(path + "/."); err == nil {
			allowed &= passing(stat)
		}
	}
	return allowed
}

// objectReaders tells who can reach the repository's objects, and who can reach the top of the working tree.
func objectReaders(repo *git.Repo) (ofObjects, ofTop readers) {
	// Objects have names that can be found without listing a folder.
	entering := func(stat stamp) readers { return readers(stat.Perm()<<2) & everyone }
	return readersApart(repo.ObjectsDir, repo.Root, entering), readersApart(repo.Root, repo.ObjectsDir, entering)
}

// narrowReaders removes from the scope's readers those whom the folder's own mode shuts out.
func (f *folder) narrowReaders(own stamp) {
	if left := f.scope.readers & readersOf(own); left != f.scope.readers && f.path != "" {
		f.scope.readers = left
		f.scope.rules.ignore = f.scope.rules.ignore.with([]byte{byte(left)})
	}
}

// isGuarded reports whether someone who can read the repository's objects cannot read a file.
func (s *scanner) isGuarded(f *folder, file stamp) bool {
	return s.objectReaders&^(f.scope.readers&readersOf(file)) != 0
}

// privateBatch is the part of the private store for a file: the group's, if that can read the file.
func (s *scanner) privateBatch(file *unreadFile) *odb.Batch {
	if file.folder.scope.readers&readersOf(file.entry().stamp)&group != 0 {
		return s.objects.Private
	}
	return s.objects.Private.Own()
}
