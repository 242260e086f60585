package snapshot

import (
	"fmt"
	"slices"
	"time"

	"viberevert/git"
	"viberevert/git/odb"
)

// Format is the version of the storage format that is written. All earlier ones are read.
const Format = 2

// State is the exact state of a working tree. Equal states compare equal.
type State struct {
	Head  git.Head
	Files Layers
	Index Index
	Local Local
	// Foreign marks a state without its private part: one from another machine, or whose private store is lost.
	Foreign bool
}

// Origin says why a checkpoint was taken.
type Origin string

// The origins.
const (
	Manual       Origin = "manual"
	SessionStart Origin = "session"
	Step         Origin = "step"
	Emergency    Origin = "emergency"
)

// Label is what a checkpoint's commit message says. A step has only the origin.
type Label struct {
	ID     string
	Origin Origin
	Name   string
	Time   time.Time
}

// Checkpoint is a stored state.
type Checkpoint struct {
	// Commit names the stored state: a commit in the shape of a stash, or for a step a tree.
	Commit git.ID
	Label
	State
}

// PutCheckpoint stores a state as a commit. It also keeps the commits in keep reachable.
func (o Objects) PutCheckpoint(state State, label Label, keep []git.ID) (Checkpoint, error) {
	parts, err := o.putParts(state, keep)
	if err != nil {
		return Checkpoint{}, err
	}
	parts.label = label
	id, err := parts.putCommit(o.Public)
	return Checkpoint{Commit: id, Label: label, State: state}, err
}

// PutStep stores a state as a tree, which adds nothing to git's log. Equal states get the same id.
// The caller keeps the tree reachable, and the commits of its Ancestry.
func (o Objects) PutStep(state State, keep []git.ID) (Checkpoint, error) {
	parts, err := o.putParts(state, keep)
	if err != nil {
		return Checkpoint{}, err
	}
	// An equal step may have been disowned, and would leave this one without its private part. So vary the id.
	for ; ; parts.retake++ {
		id, err := parts.putTree(o.Public)
		if err != nil || !o.isDisowned(id) {
			return Checkpoint{Commit: id, Label: Label{Origin: Step}, State: state}, err
		}
	}
}

// AsCommit returns a checkpoint in the shape of a stash. For a step it makes one, which no ref reaches.
func (o Objects) AsCommit(checkpoint git.ID, at time.Time) (git.ID, error) {
	parts, err := readParts(o.Public, checkpoint)
	if err != nil || !parts.isTree() {
		return checkpoint, err
	}
	parts.label.Time = at
	// The commit is only for stock git, and nothing would keep a private part for it.
	parts.store, parts.private = "", git.ID{}
	return parts.putCommit(o.Public)
}

func (o Objects) putParts(state State, keep []git.ID) (parts, error) {
	private, err := o.putPrivateRoot(state)
	if err != nil {
		return parts{}, err
	}
	p, err := o.putPublicParts(state, keep)
	p.store, p.private = o.storeID(), private
	return p, err
}

func (o Objects) putPublicParts(state State, keep []git.ID) (parts, error) {
	meta, err := odb.PutTree(o.Public, []odb.TreeEntry{
		{Name: "modes", Mode: git.ModeTree, ID: state.Files.Modes},
		{Name: "index", Mode: git.ModeTree, ID: state.Index.Extras},
	})
	keep = slices.DeleteFunc(slices.Clone(keep), func(id git.ID) bool {
		return id == state.Head.Commit || o.Public.Store().TypeOf(id) != odb.Commit
	})
	slices.SortFunc(keep, git.ID.Compare)
	return parts{
		work: state.Files.Work, index: state.Index.Tree, untracked: state.Files.Untracked, meta: meta,
		head: state.Head, keep: slices.Compact(keep),
	}, err
}

// storeID tells the checkpoints of this private store from those of any other.
func (o Objects) storeID() string { return o.Private.Hash(odb.Blob, o.Salt).String() }

func (o Objects) putPrivateRoot(state State) (git.ID, error) {
	salt, err := o.Private.Put(odb.Blob, o.Salt)
	if err != nil {
		return git.ID{}, err
	}
	return odb.PutTree(o.Private, []odb.TreeEntry{
		{Name: "salt", Mode: git.ModeFile, ID: salt},
		{Name: "files", Mode: git.ModeTree, ID: state.Files.Private},
		{Name: "git", Mode: git.ModeTree, ID: state.Local.GitFiles},
		{Name: "branches", Mode: git.ModeFile, ID: state.Local.Branches},
		{Name: "ignore", Mode: git.ModeFile, ID: state.Local.UserIgnore},
		{Name: "exclude", Mode: git.ModeFile, ID: state.Local.Exclude},
	})
}

// ReadCheckpoint reads a checkpoint of either shape, down to the ids of its top folders.
func (o Objects) ReadCheckpoint(id git.ID) (Checkpoint, error) {
	checkpoint, _, err := o.readCheckpoint(id)
	if err != nil {
		return Checkpoint{}, fmt.Errorf("checkpoint %s cannot be read: %w", id.Short(), err)
	}
	return checkpoint, nil
}

func (o Objects) readCheckpoint(id git.ID) (checkpoint Checkpoint, privateRoot git.ID, err error) {
	parts, err := readParts(o.Public, id)
	if err != nil {
		return checkpoint, privateRoot, err
	}
	public, err := odb.ReadTreeIDs(o.Public, parts.meta)
	if err != nil {
		return checkpoint, privateRoot, err
	}
	privateRoot = o.privateRoot(id, parts)
	private, err := odb.ReadTreeIDs(o.Private, privateRoot)
	state := State{Head: parts.head, Foreign: privateRoot.IsZero()}
	state.Files = Layers{
		Work: parts.work, Untracked: parts.untracked, Modes: public["modes"], Private: private["files"],
	}
	state.Index = Index{Tree: parts.index, Extras: public["index"]}
	state.Local = Local{
		GitFiles: private["git"], Branches: private["branches"], UserIgnore: private["ignore"],
		Exclude: private["exclude"],
	}
	return Checkpoint{Commit: id, Label: parts.label, State: state}, privateRoot, err
}
