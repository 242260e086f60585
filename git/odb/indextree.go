package odb

import (
	"slices"

	"viberevert/git"
)

// oursStage is the side of a conflict that stands for it in a tree.
const oursStage = 2

// hashedTree is a tree that has an id but is not stored yet.
type hashedTree struct {
	id       git.ID
	data     []byte
	subtrees []hashedTree
}

// PutIndexTree stores the tree of the rows that include accepts, all of which
// are inside folder. A conflict is represented by our side. The rows may be Folded.
func (b *Batch) PutIndexTree(rows git.IndexRows, folder string, include func(*git.IndexRow) bool) (git.ID, error) {
	tree := b.hashIndexTree(rows, folder, include)
	return tree.id, b.putHashed(tree)
}

func (b *Batch) hashIndexTree(rows git.IndexRows, folder string, include func(*git.IndexRow) bool) (tree hashedTree) {
	for child := range rows.Children(folder) {
		subfolderLength := len(folder) + len(child.Name) + len("/")
		if folded := child.Rows[0]; folded.Mode == git.ModeTree && len(folded.Path) == subfolderLength {
			tree.data = TreeEntry{Name: child.Name, Mode: git.ModeTree, ID: folded.ID}.AppendTo(tree.data)
			continue
		}
		if child.IsFolder {
			subtree := b.hashIndexTree(child.Rows, child.Rows[0].Path[:subfolderLength], include)
			if !subtree.id.IsZero() {
				tree.subtrees = append(tree.subtrees, subtree)
				tree.data = TreeEntry{Name: child.Name, Mode: git.ModeTree, ID: subtree.id}.AppendTo(tree.data)
			}
			continue
		}
		row := &child.Rows[0]
		if row.Stage != 0 {
			ours := slices.IndexFunc(child.Rows, func(row git.IndexRow) bool { return row.Stage == oursStage })
			// In a conflict a file may share its name with a folder, which a tree cannot say.
			if ours < 0 || len(rows.Under(row.Path+"/")) > 0 {
				continue
			}
			row = &child.Rows[ours]
		}
		if include(row) && !b.abandoned[row.ID] {
			tree.data = TreeEntry{Name: child.Name, Mode: row.Mode, ID: row.ID}.AppendTo(tree.data)
		}
	}
	if len(tree.data) > 0 {
		tree.id = b.Hash(Tree, tree.data)
	}
	return tree
}

// putHashed stops at a tree that is stored already, since git stores none without its content.
func (b *Batch) putHashed(tree hashedTree) error {
	if tree.id.IsZero() || b.has(tree.id, false) {
		return nil
	}
	for _, subtree := range tree.subtrees {
		if err := b.putHashed(subtree); err != nil {
			return err
		}
	}
	_, err := b.Put(Tree, tree.data)
	return err
}
