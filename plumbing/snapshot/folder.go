package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/git/odb"
)

// Layers are the four trees that together describe one folder. Any may be zero.
type Layers struct {
	Work      git.ID // tracked files, as `git add` would store them
	Untracked git.ID
	Modes     git.ID // the public ledger: permission bits, empty folders, files outside a sparse checkout
	Private   git.ID // the private ledger: what a restore needs and a push must not send
}

// Entry is a name in a folder.
type Entry struct {
	Name string
	// GitName is the name in the trees, where the index has it in another letter case than the disk.
	GitName string
	Node
	Inside Layers // of a Folder
}

// PutFolder stores one folder, whose subfolders are stored already. The entries are sorted by name.
func (o Objects) PutFolder(entries []Entry) (Layers, error) {
	work := make([]odb.TreeEntry, 0, len(entries))
	var untracked []odb.TreeEntry
	var modes, private ledger
	for i := range entries {
		entry := &entries[i]
		name := cmp.Or(entry.GitName, entry.Name)
		if name != entry.Name {
			modes.spell(name, entry.Name)
		}
		recorded := odb.TreeEntry{Name: name, Mode: entry.Mode, ID: entry.Blob}
		switch {
		case entry.Blob.IsZero():
		case entry.Class == Tracked:
			work = append(work, recorded)
		default:
			untracked = append(untracked, recorded)
		}
		if entry.Kind == Folder {
			work = append(work, odb.TreeEntry{Name: name, Mode: git.ModeTree, ID: entry.Inside.Work})
			untracked = append(untracked, odb.TreeEntry{Name: name, Mode: git.ModeTree, ID: entry.Inside.Untracked})
			modes.addFolder(name, entry.Inside.Modes)
			private.addFolder(name, entry.Inside.Private)
		}
		if entry.needsPublicNote() {
			modes.note(name, Node{Kind: entry.Kind, Perm: entry.Perm})
		}
		if entry.isPrivate() {
			private.note(name, entry.Node)
		}
	}
	var layers Layers
	var errs [4]error
	layers.Work, errs[0] = odb.PutTree(o.Public, work)
	layers.Untracked, errs[1] = odb.PutTree(o.Public, untracked)
	layers.Modes, errs[2] = modes.put(o.Public)
	layers.Private, errs[3] = private.put(o.Private)
	return layers, errors.Join(errs[:]...)
}

// needsPublicNote reports whether the public trees alone would give a wrong picture of the entry.
func (e *Entry) needsPublicNote() bool {
	switch e.Kind {
	case Absent:
		return !e.Blob.IsZero()
	case File:
		return !e.Blob.IsZero() && e.Perm != impliedNode(e.Mode, e.Blob, e.Class).Perm
	case Folder:
		implied := e.Inside != Layers{Private: e.Inside.Private}
		isUsual := implied && e.Perm == UsualFolderPerm
		return !e.isPrivate() && !isUsual
	}
	return false
}

// listing is a folder while its layers are laid over each other.
type listing map[string]*Entry

func (l listing) at(name string) *Entry {
	if l[name] == nil {
		l[name] = &Entry{Name: name}
	}
	return l[name]
}

func (l listing) folder(name string) *Layers {
	entry := l.at(name)
	if entry.Kind != Folder {
		entry.Node = Node{Kind: Folder, Perm: UsualFolderPerm}
	}
	return &entry.Inside
}

// List reads one folder, sorted by name.
func (o Objects) List(layers Layers) ([]Entry, error) {
	trees, err := o.readTrees(layers)
	if err != nil {
		return nil, err
	}
	return o.list(layers, trees)
}

// folderTrees are the entries of a folder's two trees, by Class.
type folderTrees [2][]odb.TreeEntry

func (o Objects) readTrees(layers Layers) (trees folderTrees, err error) {
	if trees[Tracked], err = odb.ReadTree(o.Public, layers.Work); err == nil {
		trees[Untracked], err = odb.ReadTree(o.Public, layers.Untracked)
	}
	return trees, err
}

func (o Objects) list(layers Layers, trees folderTrees) ([]Entry, error) {
	names := listing{}
	if err := o.listPublic(layers, trees, names); err != nil {
		return nil, err
	}
	err := readLedger(o.Private, layers.Private, func(name string, node Node) {
		entry := names.at(name)
		node.Blob, node.Mode = entry.Blob, entry.Mode
		entry.Node = node
	}, func(name string, inside git.ID) { names.folder(name).Private = inside })
	if err == nil {
		err = o.respell(names, layers.Modes)
	}
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, len(names))
	for _, entry := range names {
		if entry.Kind != Folder {
			entry.Inside = Layers{}
		}
		entries = append(entries, *entry)
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

// listPublic reads the layers that may have come from another machine, and trusts nothing in them.
func (o Objects) listPublic(layers Layers, trees folderTrees, names listing) error {
	for class, entries := range trees {
		for _, entry := range entries {
			switch {
			case entry.Mode != git.ModeTree:
				names.at(entry.Name).Node = impliedNode(entry.Mode, entry.ID, Class(class))
			case Class(class) == Tracked:
				names.folder(entry.Name).Work = entry.ID
			default:
				names.folder(entry.Name).Untracked = entry.ID
			}
		}
	}
	err := readLedger(o.Public, layers.Modes, func(name string, note Node) {
		switch entry := names.at(name); {
		case note.Kind == Absent:
			entry.Node = Node{Blob: entry.Blob, Mode: entry.Mode}
		case note.Kind == Folder:
			entry.Kind, entry.Perm, entry.Content = Folder, note.Perm, git.ID{}
		case entry.Kind == File:
			entry.Perm = note.Perm
		}
	}, func(name string, inside git.ID) { names.folder(name).Modes = inside })
	for name := range names {
		if err == nil && !git.StorableName(name, git.ModeFile) {
			err = fmt.Errorf("the checkpoint holds the unsafe name %q, which could reach outside the working tree",
				name)
		}
	}
	return err
}
