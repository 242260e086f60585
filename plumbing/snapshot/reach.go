package snapshot

import (
	"errors"
	"fmt"
	"maps"

	"viberevert/git"
	"viberevert/git/odb"
)

// Footing is what a checkpoint holds of the project's own history.
type Footing struct {
	Branch  string
	Commits []git.ID // HEAD, and those that it keeps reachable besides
}

// ReadFooting reads no more of a checkpoint than two commits.
func ReadFooting(r odb.Reader, checkpoint git.ID) (Footing, error) {
	top, meta, err := readMeta(r, checkpoint)
	if err != nil {
		return Footing{}, err
	}
	footing := Footing{Branch: trailer(meta, "Branch"), Commits: meta.Parents}
	if trailer(meta, "Unborn") == "" {
		footing.Commits = append(footing.Commits, top.Parents[headParent])
	}
	return footing, nil
}

// UntrackedCommit finds the parent of a checkpoint that holds its untracked files.
func UntrackedCommit(r odb.Reader, checkpoint git.ID) (git.ID, error) {
	top, err := readStashCommit(r, checkpoint)
	if err != nil {
		return git.ID{}, err
	}
	return top.Parents[untrackedParent], nil
}

func readMeta(r odb.Reader, checkpoint git.ID) (top, meta odb.CommitData, err error) {
	if top, err = readStashCommit(r, checkpoint); err == nil {
		meta, err = odb.ReadCommit(r, top.Parents[metaParent])
	}
	return top, meta, err
}

// disownedNote is the private blob that says that a checkpoint came from a
// remote. Its own word is not enough: anybody can copy a trailer.
func disownedNote(checkpoint git.ID) []byte { return []byte("fetched " + checkpoint.String()) }

// Disown makes a checkpoint that has arrived from a remote Foreign, whatever it claims.
func (o Objects) Disown(checkpoint git.ID) error {
	_, meta, err := readMeta(o.Public, checkpoint)
	if err == nil && trailer(meta, "Store") == o.storeID() {
		_, err = o.Private.Put(odb.Blob, disownedNote(checkpoint))
	}
	return err
}

// takenHere reports whether a checkpoint's private part was put into this store.
func (o Objects) takenHere(checkpoint git.ID, meta odb.CommitData) bool {
	return len(o.Salt) > 0 && trailer(meta, "Store") == o.storeID() && !o.Private.Store().Has(o.Private.Hash(odb.Blob, disownedNote(checkpoint)))
}

// privateRoot finds a checkpoint's private part. It is zero if that is on another machine, or lost.
func (o Objects) privateRoot(checkpoint git.ID, meta odb.CommitData) git.ID {
	root, err := git.ParseID(trailer(meta, "Private"))
	if err != nil || !o.takenHere(checkpoint, meta) || o.Private.Require(root) != nil {
		return git.ID{}
	}
	return root
}

// LostPrivatePart tells a checkpoint that is Foreign by damage from one that came from elsewhere.
func (o Objects) LostPrivatePart(checkpoint git.ID) bool {
	_, meta, err := readMeta(o.Public, checkpoint)
	return err == nil && o.privateRoot(checkpoint, meta).IsZero() && o.takenHere(checkpoint, meta)
}

// PrivateSet gathers the objects of the private store that checkpoints need. It reads each folder once.
type PrivateSet struct {
	Live map[git.ID]bool
	// Unreadable is set if something that exists could not be read, so that Live may lack what it names.
	Unreadable error

	objects Objects
	walked  map[git.ID]error
}

// PrivateSet starts an empty set.
func (o Objects) PrivateSet() *PrivateSet {
	return &PrivateSet{Live: map[git.ID]bool{}, objects: o, walked: map[git.ID]error{}}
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
			for _, part := range append(parts, node.Content) {
				err = errors.Join(err, p.object(part))
			}
			if err != nil {
				report(fmt.Errorf("%s: %w", name, err))
			}
		}, func(_ string, inside git.ID) { report(p.ledger(inside)) }))
	})
}

// object takes in one object. A ledger may also name content that the public trees hold.
func (p *PrivateSet) object(id git.ID) error {
	if p.Live[id] = true; p.objects.Private.Store().Has(id) {
		return nil
	}
	return p.objects.Public.Require(id)
}
