package risk

import (
	"io/fs"
)

// maxSideFile bounds a file that is read only to understand another.
const maxSideFile = 1 << 20

// readTree returns a file of the project, or nothing. It never opens a pipe, which some tools make of .env.
func (c Change) readTree(name string) string {
	if c.Tree == nil {
		return ""
	}
	if info, err := fs.Stat(c.Tree, name); err != nil || !info.Mode().IsRegular() || info.Size() > maxSideFile {
		return ""
	}
	text, _ := fs.ReadFile(c.Tree, name) // a file that cannot be read tells nothing
	return string(text)
}

// listTree returns the entries of a folder of the project, in the order of their names.
func (c Change) listTree(folder string) []fs.DirEntry {
	if c.Tree == nil {
		return nil
	}
	entries, _ := fs.ReadDir(c.Tree, folder) // a folder that cannot be read tells nothing
	return entries
}
