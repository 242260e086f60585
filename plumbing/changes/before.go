package changes

import (
	"cmp"
	"io/fs"
	"testing/fstest"
)

// Before is the working tree as it was before the set's files were changed or deleted.
// That holds for opening a file. Listing a folder still shows the present.
func (s *Set) Before(present fs.FS) fs.FS { return earlierTree{s, present} }

type earlierTree struct {
	set     *Set
	present fs.FS
}

func (t earlierTree) Stat(name string) (fs.FileInfo, error) { return fs.Stat(t.treeWith(name), name) }
func (t earlierTree) Open(name string) (fs.File, error)     { return t.treeWith(name).Open(name) }

func (t earlierTree) treeWith(name string) fs.FS {
	for i := range t.set.Files {
		if file := &t.set.Files[i]; cmp.Or(file.PreviousPath, file.Path) == name && file.From.Mode.IsFile() {
			data, _ := t.set.Read(file.From) // a file that cannot be read was still there
			return fstest.MapFS{name: {Data: data}}
		}
	}
	return t.present
}
