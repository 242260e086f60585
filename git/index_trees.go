package git

import (
	"bytes"
	"strconv"
)

// cachedTree is an entry of the index's cache tree: the tree that a folder's rows make.
type cachedTree struct {
	id   ID
	rows int
}

// Folded returns the rows, with a single row for each folder that has a valid entry in the cache
// tree. As in a sparse index, such a row has ModeTree and a path that ends in a slash. Git
// invalidates the entries of the folders above each change.
func (index *Index) Folded() IndexRows {
	trees := parseCachedTrees(index.trees, index.format)
	var folded IndexRows
	var fold func(rows IndexRows, folder string)
	fold = func(rows IndexRows, folder string) {
		for child := range rows.Children(folder) {
			if !child.IsFolder {
				folded = append(folded, child.Rows...)
				continue
			}
			inner := child.Rows[0].Path[:len(folder)+len(child.Name)+1]
			if tree := trees[inner]; tree.rows == len(child.Rows) {
				folded = append(folded, IndexRow{IndexEntry: IndexEntry{Path: inner, ID: tree.id, Mode: ModeTree}})
			} else {
				fold(child.Rows, inner)
			}
		}
	}
	fold(index.Rows, "")
	return folded
}

// parseCachedTrees reads the TREE extension, without the folders inside a valid
// entry. It returns nil if the extension is damaged.
func parseCachedTrees(data []byte, format ObjectFormat) map[string]cachedTree {
	type parent struct {
		folder   string
		covered  bool // by its own valid entry, or by one above it
		children int  // still to come
	}
	trees := map[string]cachedTree{}
	var above []parent
	for len(data) > 0 {
		name, rest, _ := bytes.Cut(data, []byte{0})
		counts, rest, _ := bytes.Cut(rest, []byte{'\n'})
		rowCount, childCount, _ := bytes.Cut(counts, []byte{' '})
		rows, rowsErr := strconv.Atoi(string(rowCount))
		children, childrenErr := strconv.Atoi(string(childCount))
		lacksID := rows >= 0 && len(rest) < format.Size()
		if rowsErr != nil || childrenErr != nil || lacksID {
			return nil
		}
		var id ID
		data = rest
		if rows >= 0 { // an invalidated entry has -1, and no id
			id, data = format.ID(rest), rest[format.Size():]
		}
		for len(above) > 0 && above[len(above)-1].children == 0 {
			above = above[:len(above)-1]
		}
		this := parent{children: children}
		if len(above) > 0 {
			outer := &above[len(above)-1]
			outer.children--
			this.covered = outer.covered || rows >= 0
			if !outer.covered {
				this.folder = outer.folder + string(name) + "/"
				trees[this.folder] = cachedTree{id: id, rows: rows}
			}
		}
		above = append(above, this)
	}
	return trees
}
