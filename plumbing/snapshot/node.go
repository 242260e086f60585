// Package snapshot is the storage format: how the exact state of a working tree becomes git
// objects, and how it is read and compared. docs/storage.md describes it.
//
// Start at State, which is a whole working tree, and at Node, which is one path. Objects has the operations:
// PutFolder and PutCheckpoint write, ReadCheckpoint and List read, and Diff compares.
package snapshot

import (
	"cmp"

	"viberevert/git"
)

// Kind is what stands at a path.
type Kind uint8

// The kinds.
const (
	Absent Kind = iota
	File
	Symlink
	Folder
	NotStored // something is there, but the snapshot does not store it
)

// Class is how git saw a path.
type Class uint8

// The classes.
const (
	Tracked Class = iota
	Untracked
	Ignored
	Nested // inside a submodule or another repository
)

// Reason says why a path is NotStored.
type Reason uint8

// The reasons.
const (
	_ Reason = iota
	Rebuildable
	Excluded
	OverBudget
	TooLarge
	Unreadable
	Special
	Repository
	Worktree
	NoRoom
	OutsideFolder
)

var (
	kindWords   = []string{Absent: "absent", File: "file", Symlink: "symlink", Folder: "folder", NotStored: "unheld"}
	classWords  = []string{Tracked: "tracked", Untracked: "untracked", Ignored: "ignored", Nested: "nested"}
	reasonWords = []string{Rebuildable: "rebuildable", Excluded: "excluded", OverBudget: "over-budget",
		TooLarge:   "too-large",
		Unreadable: "unreadable", Special: "special", Repository: "repository", Worktree: "worktree",
		OutsideFolder: "outside-folder", NoRoom: "no-room"}
)

// Word is the reason's name in stored data and in JSON.
func (r Reason) Word() string { return reasonWords[r] }

func (r Reason) String() string {
	return [...]string{
		Rebuildable:   "ignored and rebuildable",
		Excluded:      "matched by rollback.exclude",
		OverBudget:    "over the budget",
		TooLarge:      "larger than 2 GiB",
		Unreadable:    "unreadable",
		Special:       "a socket, pipe or device",
		Repository:    "a nested git directory",
		OutsideFolder: "a folder outside any repository",
		NoRoom:        "too little room on the disk",
		Worktree:      "a linked worktree, with checkpoints of its own",
	}[r]
}

// Permission bits that need no note.
const (
	usualFilePerm       = 0o644
	usualExecutablePerm = 0o755
	UsualFolderPerm     = 0o755
)

// Node is everything that a snapshot knows of one path.
type Node struct {
	Kind    Kind
	Class   Class
	Reason  Reason
	Chunked bool // Content is a list of chunks
	// Guarded marks a tracked file that other users must not read. Its edits are private, and Blob is the index's.
	Guarded bool
	Perm    uint16 // of a file or folder
	// Content is the exact bytes of a file, or a symlink's target. It is in the
	// private store unless it equals Blob.
	Content git.ID
	// Blob and Mode are what git would record. They are zero for a path that must stay
	// out of the public trees, and for a folder, unless it stands for a tree of the index.
	Blob git.ID
	Mode git.Mode
	// Pieces, unless zero, lists the private blobs that make up Content, which is then not stored whole.
	Pieces git.ID
	Trace  Trace // of a NotStored path
}

// HasContent reports whether the node is a file or a symlink.
func (n Node) HasContent() bool { return n.Kind == File || n.Kind == Symlink }

// AsRuleFile returns the node as git reads a .gitignore or a .gitattributes: from the
// index if it lies outside a sparse checkout, and never through a link.
func (n Node) AsRuleFile() (_ Node, isFile bool) {
	if n.Kind == Absent && n.Mode.IsFile() {
		n.Kind, n.Content = File, n.Blob
	}
	return n, n.Kind == File
}

// Stored is the object that a store has for the content: the bytes themselves, or the list of their parts.
func (n Node) Stored() git.ID { return cmp.Or(n.Pieces, n.Content) }

// SameOnDisk reports whether two nodes look the same in a working tree.
func (n Node) SameOnDisk(other Node) bool {
	return n.Kind == other.Kind && n.Perm == other.Perm && n.Content == other.Content
}

// isPrivate reports whether restoring the node takes the private store.
func (n Node) isPrivate() bool {
	isConverted := n.HasContent() && n.Content != n.Blob
	standsForLink := n.Kind == File && n.Mode == git.ModeSymlink
	isUnseenByGit := n.Class == Ignored || n.Class == Nested
	differsFromBlob := isConverted || standsForLink
	return n.Kind == NotStored || isUnseenByGit || differsFromBlob
}

// ModeOnDisk is the mode that git gives a file or symlink by its kind and permission bits alone.
func (n Node) ModeOnDisk() git.Mode {
	switch {
	case n.Kind == Symlink:
		return git.ModeSymlink
	case n.Perm&0o100 != 0:
		return git.ModeExecutable
	}
	return git.ModeFile
}

// impliedNode is the node that a tree entry stands for when no ledger says more.
func impliedNode(mode git.Mode, id git.ID, class Class) Node {
	node := Node{Kind: File, Class: class, Perm: usualFilePerm, Content: id, Blob: id, Mode: git.ModeFile}
	switch {
	case mode == git.ModeSubmodule:
		return Node{Blob: id, Mode: mode}
	case mode == git.ModeSymlink:
		node.Kind, node.Perm, node.Mode = Symlink, 0, mode
	case mode&0o100 != 0:
		node.Perm, node.Mode = usualExecutablePerm, git.ModeExecutable
	}
	return node
}
