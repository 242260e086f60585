package snapshot

import (
	"fmt"
	"slices"

	"viberevert/git"
	"viberevert/git/odb"
)

// Ancestry is what a checkpoint refers to in the project's own history.
type Ancestry struct {
	Branch  string
	Commits []git.ID // HEAD, and the other commits that the checkpoint keeps reachable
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

// disownedNote is the content of a private blob whose existence cuts a checkpoint off from the private store. A
// fetched checkpoint gets one, since anybody can copy our trailer. So does one whose private part has been pruned.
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
	isOurs := !parts.private.IsZero() && o.takenHere(checkpoint, parts)
	if !isOurs || o.Private.Require(parts.private) != nil {
		return git.ID{}
	}
	return parts.private
}

// LostPrivatePart reports whether a checkpoint was taken here, and is Foreign only because of damage.
func (o Objects) LostPrivatePart(checkpoint git.ID) bool {
	parts, err := readParts(o.Public, checkpoint)
	return err == nil && o.privateRoot(checkpoint, parts).IsZero() && o.takenHere(checkpoint, parts)
}
