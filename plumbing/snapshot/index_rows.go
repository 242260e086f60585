package snapshot

import (
	"cmp"
	"slices"
	"strings"

	"viberevert/git"
)

// standIn is the name of a row that only shows that its folder is tracked. No file can have it.
const standIn = "\x00"

// RowsIn returns the part of a stored index that bears on one folder, without reading the folders below: the rows of
// its files, a stand-in for each subfolder, and all rows below it that have a flag or a stage. They have no stat data.
// The folder is empty or ends in a slash.
func (v *IndexView) RowsIn(folder string) (git.IndexRows, error) {
	entries, err := v.tree.List(cmp.Or(strings.TrimSuffix(folder, "/"), "."))
	var rows git.IndexRows
	for _, entry := range entries {
		row := git.IndexEntry{Path: folder + entry.Name, ID: entry.Blob, Mode: entry.Mode}
		if entry.Kind == Folder {
			row = git.IndexEntry{Path: row.Path + "/" + standIn, Mode: git.ModeFile}
		}
		if _, isExtra := v.extras[row.Path]; !isExtra {
			rows = append(rows, git.IndexRow{IndexEntry: row})
		}
	}
	for path, stages := range v.extras {
		if !strings.HasPrefix(path, folder) {
			continue
		}
		for _, stage := range stages {
			rows = append(rows, git.IndexRow{IndexEntry: stage})
		}
	}
	slices.SortFunc(rows, func(a, b git.IndexRow) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Stage, b.Stage))
	})
	return rows, err
}
