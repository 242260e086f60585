package restore

import (
	"maps"
	"path"
	"slices"

	"viberevert/plumbing/snapshot"
)

// ownerAccess is what it takes to change a folder's entries.
const ownerAccess = 0o700

// fitFolders makes the edits of single paths fit together as a tree: each file gets its folders,
// a folder goes only if it is empty, and a read-only one can be written in.
func (p *planner) fitFolders() error {
	for _, name := range slices.Sorted(maps.Keys(p.edits)) {
		if p.edits[name].To.Kind == snapshot.Absent {
			continue
		}
		fits, err := p.provideFolder(path.Dir(name))
		if err != nil {
			return err
		}
		if !fits {
			p.conflicts[name] = true
			delete(p.edits, name)
		}
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(p.edits))) {
		if edit := p.edits[name]; edit.From.Kind == snapshot.Folder && edit.To.Kind != snapshot.Folder {
			if err := p.keepUnlessEmptied(edit); err != nil {
				return err
			}
		}
	}
	for _, name := range slices.Collect(maps.Keys(p.edits)) {
		if err := p.allowWritingIn(path.Dir(name)); err != nil {
			return err
		}
	}
	return nil
}

// planned returns what a path is now, and what the edits make of it.
func (p *planner) planned(name string) (now, then snapshot.Node, err error) {
	if edit := p.edits[name]; edit != nil {
		return edit.From, edit.To, nil
	}
	present, err := p.current.At(name)
	return present.Node, present.Node, err
}

// provideFolder plans a folder that a restored file needs. It reports false if a file has the folder's place.
func (p *planner) provideFolder(name string) (fits bool, err error) {
	now, then, err := p.planned(name)
	if err != nil || then.Kind != snapshot.Absent {
		return then.Kind == snapshot.Folder, err
	}
	if fits, err := p.provideFolder(path.Dir(name)); !fits {
		return false, err
	}
	if now.Kind == snapshot.Folder {
		delete(p.edits, name)
		return true, nil
	}
	wanted, err := p.wanted.At(name)
	if wanted.Kind != snapshot.Folder {
		wanted.Node = snapshot.Node{Kind: snapshot.Folder, Perm: snapshot.UsualFolderPerm}
	}
	if p.goal.Foreign {
		wanted.Perm &^= specialBits
	}
	p.edits[name] = &snapshot.Change{Path: name, From: now, To: wanted.Node}
	return true, err
}

// keepUnlessEmptied cancels the removal of a folder in which something stays.
// If a file was to take the folder's place, that file is then blocked or in conflict.
func (p *planner) keepUnlessEmptied(edit *snapshot.Change) error {
	staying, err := p.firstToStay(edit.Path)
	if err != nil || staying.Kind == snapshot.Absent {
		return err
	}
	delete(p.edits, edit.Path)
	switch {
	case edit.To.Kind == snapshot.Absent:
	case staying.Kind == snapshot.NotStored || p.Force:
		p.blocked = append(p.blocked, edit.Path)
	default:
		p.conflicts[edit.Path] = true
	}
	return nil
}

// firstToStay returns an entry of a folder that the edits do not delete, if there is one.
func (p *planner) firstToStay(folder string) (snapshot.Node, error) {
	entries, err := p.current.List(folder)
	for _, entry := range entries {
		name, err := p.names.spelling(folder + "/" + entry.Name)
		if err != nil {
			return snapshot.Node{}, err
		}
		if entry.Kind != snapshot.Absent && !p.deletes(name) {
			return entry.Node, nil
		}
	}
	return snapshot.Node{}, err
}

func (p *planner) deletes(name string) bool {
	return p.edits[name] != nil && p.edits[name].To.Kind == snapshot.Absent
}

func isReadOnlyFolder(node snapshot.Node) bool {
	return node.Kind == snapshot.Folder && node.Perm&ownerAccess != ownerAccess
}

// allowWritingIn adds an empty edit for a read-only folder, since the apply makes each edited folder
// writable while it works. It skips a folder that was made read-only after the target: somebody
// meant to protect that one, so the apply refuses.
func (p *planner) allowWritingIn(name string) error {
	now, _, err := p.planned(name)
	isUnedited := name != "." && p.edits[name] == nil
	if err != nil || !isUnedited || !isReadOnlyFolder(now) {
		return err
	}
	wanted, err := p.wanted.At(name)
	if wanted.SameOnDisk(now) || wanted.Kind != snapshot.Folder {
		p.edits[name] = &snapshot.Change{Path: name, From: now, To: now}
	}
	return err
}
