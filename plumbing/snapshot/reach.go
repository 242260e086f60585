package snapshot

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"viberevert/git"
	"viberevert/git/odb"
)

// Ancestry is what a checkpoint holds of the project's own history.
type Ancestry struct {
	Branch  string
	Commits []git.ID // HEAD, and those that it keeps reachable besides
}

// ReadAncestry reads a checkpoint's branch and commits, but none of its folders.
func ReadAncestry(r odb.Reader, checkpoint git.ID) (Ancestry, error) {
	parts, err := readParts(r, checkpoint)
	return Ancestry{Branch: parts.head.Branch, Commits: parts.projectCommits()}, err
}

// UntrackedCommit finds the parent of a checkpoint that holds its untracked files.
func UntrackedCommit(r odb.Reader, checkpoint git.ID) (git.ID, error) {
	top, err := readStashCommit(r, checkpoint)
	if err != nil {
		return git.ID{}, err
	}
	return top.Parents[untrackedParent], nil
}

// Outline is what a checkpoint names in the repository's own store.
type Outline struct {
	// IsTree marks a step, which does not keep the commits of the project reachable by itself.
	IsTree bool
	// Own are the objects that describe the checkpoint: its commits, or its tree and the blob in it.
	Own     []git.ID
	About   git.ID   // the blob of a step
	Trees   []git.ID // of tracked files, index, untracked files and metadata
	Commits []git.ID // of the project
	// Source marks a copy that a backup has made. See SourceOf.
	Source string
}

// ReadOutline reads the ids that a checkpoint names, but none of its folders.
func ReadOutline(r odb.Reader, checkpoint git.ID) (Outline, error) {
	parts, err := readParts(r, checkpoint)
	return Outline{
		IsTree: parts.isTree(), Own: parts.own, About: parts.about,
		Commits: parts.projectCommits(), Source: parts.source,
		Trees: slices.DeleteFunc([]git.ID{parts.work, parts.index, parts.untracked, parts.meta}, git.ID.IsZero),
	}, err
}

// RequireCommits fails unless a checkpoint and the commits that it names exist. Git cannot walk past a missing one.
func RequireCommits(store *odb.Store, checkpoint git.ID) error {
	outline, err := ReadOutline(store, checkpoint)
	for _, id := range slices.Concat(outline.Own, outline.Commits) {
		if err == nil && !store.Has(id) {
			err = fmt.Errorf("commit %s %w", id, odb.ErrMissing)
		}
	}
	return err
}

// disownedNote is the private blob that cuts a checkpoint off from the private store. A fetched checkpoint
// gets one, since anybody can copy our trailer. So does one whose private part has been pruned.
func disownedNote(checkpoint git.ID) []byte { return []byte("fetched " + checkpoint.String()) }

// Disown makes a checkpoint Foreign, whatever it claims.
func (o Objects) Disown(checkpoint git.ID) error {
	parts, err := readParts(o.Public, checkpoint)
	if err == nil && parts.store == o.storeID() {
		_, err = o.Private.Put(odb.Blob, disownedNote(checkpoint))
	}
	return err
}

func (o Objects) isDisowned(checkpoint git.ID) bool {
	return o.Private.Store().Has(o.Private.Hash(odb.Blob, disownedNote(checkpoint)))
}

// takenHere reports whether a checkpoint's private part was put into this store.
func (o Objects) takenHere(checkpoint git.ID, parts parts) bool {
	return len(o.Salt) > 0 && parts.store == o.storeID() && !o.isDisowned(checkpoint)
}

// privateRoot finds a checkpoint's private part. It is zero if that is on another machine, or lost.
func (o Objects) privateRoot(checkpoint git.ID, parts parts) git.ID {
	if parts.private.IsZero() || !o.takenHere(checkpoint, parts) || o.Private.Require(parts.private) != nil {
		return git.ID{}
	}
	return parts.private
}

// LostPrivatePart reports whether a checkpoint was taken here, and is Foreign only because of damage.
func (o Objects) LostPrivatePart(checkpoint git.ID) bool {
	parts, err := readParts(o.Public, checkpoint)
	return err == nil && o.privateRoot(checkpoint, parts).IsZero() && o.takenHere(checkpoint, parts)
}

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

// object takes in one object. A ledger may also name content that the public trees hold.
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
