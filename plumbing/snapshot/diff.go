package snapshot

import (
	"fmt"
	"slices"

	"viberevert/git/odb"
)

// Limits on what a comparison follows. Real trees stay far below them; a crafted one need not.
const (
	maxDepth   = 2048 // no path that the system can open is deeper
	maxChanges = 5_000_000
)

// Change is one path that differs between two states.
type Change struct {
	Path     string
	From, To Node
}

// Reversed is the change in the other direction.
func (c Change) Reversed() Change { return Change{Path: c.Path, From: c.To, To: c.From} }

// Diff lists the paths that differ in any way, each folder before its content.
// It reads only the folders that differ. Inside a NotStored folder, all is NotStored.
func (o Objects) Diff(from, to Layers) ([]Change, error) { return o.DiffWithin(from, to, nil) }

// DiffWithin is Diff, but looks only into the folders that enters accepts. Their paths end in a slash.
func (o Objects) DiffWithin(from, to Layers, enters func(folder string) bool) ([]Change, error) {
	d := differ{objects: o, enters: enters}
	err := d.folders("", Entry{Inside: from}, Entry{Inside: to}, 0)
	return d.changes, err
}

type differ struct {
	objects Objects
	enters  func(folder string) bool
	changes []Change
	visited int
}

func (d *differ) folders(prefix string, from, to Entry, depth int) error {
	if from.Inside == to.Inside {
		return nil
	}
	isFiltered := depth > 0 && d.enters != nil
	if isFiltered && !d.enters(prefix) {
		return nil
	}
	before, after, err := d.objects.listBoth(from.Inside, to.Inside)
	if err != nil {
		return err
	}
	d.visited += max(len(before), len(after))
	if depth > maxDepth || d.visited > maxChanges {
		return fmt.Errorf("the change is beyond the limits of %d paths and %d nested folders", maxChanges, maxDepth)
	}
	for len(before) > 0 || len(after) > 0 {
		a, b := Entry{Node: from.within()}, Entry{Node: to.within()}
		name := firstName(before, after)
		if len(before) > 0 && before[0].Name == name {
			a, before = before[0], before[1:]
		}
		if len(after) > 0 && after[0].Name == name {
			b, after = after[0], after[1:]
		}
		if a.Node != b.Node {
			d.changes = append(d.changes, Change{Path: prefix + name, From: a.Node, To: b.Node})
		}
		if err := d.folders(prefix+name+"/", a, b, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// listBoth lists two versions of a folder. It may leave out names that are the same in both, as most are.
func (o Objects) listBoth(from, to Layers) (before, after []Entry, err error) {
	fromTrees, err := o.readTrees(from)
	if err != nil {
		return nil, nil, err
	}
	toTrees, err := o.readTrees(to)
	if err != nil {
		return nil, nil, err
	}
	// With equal ledgers, a name that the trees leave out gets the same entry on both sides.
	hasEqualLedgers := from.Modes == to.Modes && from.Private == to.Private
	bothExist := from != (Layers{}) && to != (Layers{})
	if hasEqualLedgers && bothExist {
		differing := map[string]bool{}
		for class := range fromTrees {
			addDifferingNames(differing, fromTrees[class], toTrees[class])
		}
		isSame := func(entry odb.TreeEntry) bool { return !differing[entry.Name] }
		for class := range fromTrees {
			fromTrees[class] = slices.DeleteFunc(fromTrees[class], isSame)
			toTrees[class] = slices.DeleteFunc(toTrees[class], isSame)
		}
	}
	if before, err = o.list(from, fromTrees); err != nil {
		return nil, nil, err
	}
	after, err = o.list(to, toTrees)
	return before, after, err
}

// addDifferingNames adds the name of each entry that is not the same in both trees.
func addDifferingNames(names map[string]bool, a, b []odb.TreeEntry) {
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(a) == 0:
			names[b[0].Name], b = true, b[1:]
		case len(b) == 0:
			names[a[0].Name], a = true, a[1:]
		case a[0] == b[0]:
			a, b = a[1:], b[1:]
		case odb.CompareEntries(a[0], b[0]) <= 0:
			names[a[0].Name], a = true, a[1:]
		default:
			names[b[0].Name], b = true, b[1:]
		}
	}
}

// within is what is known of a name below n that no layer lists.
func (n Node) within() Node {
	if n.Kind == NotStored {
		return Node{Kind: NotStored, Class: n.Class, Reason: n.Reason}
	}
	return Node{}
}

// firstName returns the lowest name in two sorted lists, of which one may be empty.
func firstName(a, b []Entry) string {
	switch {
	case len(a) == 0:
		return b[0].Name
	case len(b) == 0:
		return a[0].Name
	}
	return min(a[0].Name, b[0].Name)
}
