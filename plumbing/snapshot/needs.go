package snapshot

import (
	"slices"

	"viberevert/git"
	"viberevert/git/odb"
)

// PublicNeeds lists the objects of the repository that a state names. It leaves out those that the commit at its HEAD,
// or one of the other states, has at the same path. It reads only the folders that differ.
func (o Objects) PublicNeeds(state State, others ...State) *Needs {
	needs := &Needs{objects: o, Users: map[git.ID][]git.ID{}}
	var known []git.ID
	if head, err := odb.ReadCommit(o.Public.Quiet(), state.Head.Commit); err == nil {
		known = append(known, head.Tree)
	}
	for _, other := range others {
		known = append(known, other.publicTrees()...)
	}
	for i, tree := range state.publicTrees() {
		needs.inIndex = i < indexTrees
		needs.publicTree(tree, git.ID{}, known)
	}
	return needs
}

// indexTrees is how many of the publicTrees, from the start, come from the index.
const indexTrees = 2

func (s State) publicTrees() []git.ID {
	return []git.ID{s.Index.Tree, s.Index.Extras, s.Files.Work, s.Files.Untracked, s.Files.Modes}
}

// PrivateNeeds lists the objects of the private store that a state names.
func (o Objects) PrivateNeeds(state State) *Needs {
	needs := &Needs{objects: o, Users: map[git.ID][]git.ID{}}
	needs.ledger(state.Files.Private, git.ID{})
	return needs
}

// Needs are the objects that a state cannot do without. An unreadable object
// is listed, but the objects that it names are not.
type Needs struct {
	// Users has, for each object, the trees and lists that name it.
	Users map[git.ID][]git.ID
	// FromIndex are the blobs that the index names.
	FromIndex []git.ID

	objects Objects
	inIndex bool
}

// add reports whether an object is met for the first time.
func (n *Needs) add(id, user git.ID) bool {
	if id.IsZero() {
		return false
	}
	users, met := n.Users[id]
	n.Users[id] = append(users, user)
	return !met
}

// MarkWithUsers puts an object into a set, with all that leads to it.
func (n *Needs) MarkWithUsers(set map[git.ID]bool, id git.ID) {
	if id.IsZero() || set[id] {
		return
	}
	set[id] = true
	for _, user := range n.Users[id] {
		n.MarkWithUsers(set, user)
	}
}

func (n *Needs) publicTree(tree, user git.ID, known []git.ID) {
	if slices.Contains(known, tree) || !n.add(tree, user) {
		return
	}
	reader := n.objects.Public.Quiet()
	entries, _ := odb.ReadTree(reader, tree)
	slices.SortFunc(known, git.ID.Compare)
	var beside [][]odb.TreeEntry
	for _, other := range slices.Compact(known) {
		listed, _ := odb.ReadTree(reader, other) // one that cannot be read covers nothing
		beside = append(beside, listed)
	}
	for _, entry := range entries {
		var sameName []git.ID
		for _, listed := range beside {
			if i, found := slices.BinarySearchFunc(listed, entry, odb.CompareEntries); found {
				sameName = append(sameName, listed[i].ID)
			}
		}
		switch {
		case entry.Mode == git.ModeTree:
			n.publicTree(entry.ID, tree, sameName)
		case entry.Mode == git.ModeSubmodule || slices.Contains(sameName, entry.ID):
		case n.add(entry.ID, tree) && n.inIndex:
			n.FromIndex = append(n.FromIndex, entry.ID)
		}
	}
}

func (n *Needs) ledger(id, user git.ID) {
	if !n.add(id, user) {
		return
	}
	reader := n.objects.Private.Quiet()
	ids, _ := odb.ReadTreeIDs(reader, id)
	n.add(ids[ledgerNotes], id)
	_ = readLedger(reader, id, func(_ string, node Node) { n.content(node, id) },
		func(_ string, inside git.ID) { n.ledger(inside, id) })
}

func (n *Needs) content(node Node, ledger git.ID) {
	stored := node.Stored()
	if !n.add(stored, ledger) {
		return
	}
	parts, _ := n.objects.Parts(node)
	for _, part := range parts {
		if part != stored {
			n.add(part, stored)
		}
	}
}
