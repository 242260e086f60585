package snapshot

import (
	"path"
	"slices"
	"strings"
)

// View looks up single paths in a snapshot. It reads each folder once.
type View struct {
	objects Objects
	root    Layers
	folders map[string][]Entry
}

// View starts a view of the tree whose top folder is root.
func (o Objects) View(root Layers) *View {
	return &View{objects: o, root: root, folders: map[string][]Entry{}}
}

// At returns what stands at a path. The top folder is ".".
func (v *View) At(name string) (Entry, error) {
	if name == "." {
		return Entry{Node: Node{Kind: Folder}, Inside: v.root}, nil
	}
	entries, err := v.List(path.Dir(name))
	if err != nil {
		return Entry{}, err
	}
	i, found := slices.BinarySearchFunc(entries, path.Base(name), func(e Entry, name string) int {
		return strings.Compare(e.Name, name)
	})
	if found {
		return entries[i], nil
	}
	parent, err := v.At(path.Dir(name))
	return Entry{Node: parent.within()}, err
}

// List returns the entries of a folder; none if the path is not one.
func (v *View) List(folder string) ([]Entry, error) {
	if entries, known := v.folders[folder]; known {
		return entries, nil
	}
	entry, err := v.At(folder)
	if err != nil {
		return nil, err
	}
	entries, err := v.objects.List(entry.Inside)
	if err == nil {
		v.folders[folder] = entries
	}
	return entries, err
}
