package snapshot

import (
	"errors"
	"fmt"
	"maps"

	"viberevert/git"
	"viberevert/git/odb"
)

// PrivateSet gathers the objects of the private store that checkpoints need. It reads each folder once.
type PrivateSet struct {
	Live map[git.ID]bool
	// Unreadable is set if something that exists could not be read, so that Live may lack what it names.
	Unreadable error
	// Verify makes Add read each object, and not just check that it exists.
	Verify bool

	objects Objects
	sound   map[git.ID]bool
	walked  map[git.ID]error
}

// PrivateSet starts an empty set.
func (o Objects) PrivateSet() *PrivateSet {
	return &PrivateSet{Live: map[git.ID]bool{}, objects: o, sound: map[git.ID]bool{}, walked: map[git.ID]error{}}
}

// Add takes in all that it can find of a checkpoint, and returns the first damage that it met.
func (p *PrivateSet) Add(checkpoint git.ID) error {
	return p.once(checkpoint, func(report func(error)) {
		p.Live[p.objects.Private.Hash(odb.Blob, disownedNote(checkpoint))] = true
		read, root, err := p.objects.readCheckpoint(checkpoint)
		report(err)
		report(p.tree(root))
		report(p.tree(read.Local.GitFiles))
		report(p.ledger(read.Files.Private))
	})
}

// Retry lets Add look again at what was damaged, which a later checkpoint may have stored anew.
func (p *PrivateSet) Retry() {
	maps.DeleteFunc(p.walked, func(_ git.ID, err error) bool { return err != nil })
	p.Unreadable = nil
}

// once walks an object the first time, and repeats the outcome afterwards.
func (p *PrivateSet) once(id git.ID, walk func(report func(error))) error {
	first, walked := p.walked[id]
	if walked || id.IsZero() {
		return first
	}
	p.Live[id] = true
	walk(func(err error) {
		if first == nil {
			first = err
		}
		if err != nil && !errors.Is(err, odb.ErrMissing) {
			p.Unreadable = err
		}
	})
	p.walked[id] = first
	return first
}

// tree takes in a tree and the objects that it names itself.
func (p *PrivateSet) tree(id git.ID) error {
	return p.once(id, func(report func(error)) { p.entries(id, report) })
}

func (p *PrivateSet) entries(tree git.ID, report func(error)) {
	entries, err := odb.ReadTree(p.objects.Private, tree)
	report(err)
	for _, entry := range entries {
		report(p.object(entry.ID))
	}
}

func (p *PrivateSet) ledger(id git.ID) error {
	return p.once(id, func(report func(error)) {
		p.entries(id, report)
		// Subfolders sort before the notes, so lost notes hide none of them.
		report(readLedger(p.objects.Private, id, func(name string, node Node) {
			if node.Content.IsZero() {
				return
			}
			parts, err := p.objects.Parts(node)
			for _, part := range append(parts, node.Stored()) {
				err = errors.Join(err, p.object(part))
			}
			if err != nil {
				report(fmt.Errorf("%s: %w", name, err))
			}
		}, func(_ string, inside git.ID) { report(p.ledger(inside)) }))
	})
}

// object takes in one object. A ledger may also name content that is in the public trees.
func (p *PrivateSet) object(id git.ID) error {
	p.Live[id] = true
	store := p.objects.Private.Store()
	switch {
	case !store.Has(id):
		return p.objects.Public.Require(id)
	case !p.Verify || p.sound[id]:
		return nil
	}
	err := store.Verify(id)
	p.sound[id] = err == nil
	return err
}
