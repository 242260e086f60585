package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"viberevert/git"
	"viberevert/git/odb"
)

// Format is the version of the storage format.
const Format = 1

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

// Label is what a checkpoint's commit message says.
type Label struct {
	ID     string // empty for a step
	Origin Origin
	Name   string
	Time   time.Time
}

// Checkpoint is a stored state.
type Checkpoint struct {
	Commit git.ID
	Label
	State
}

// The parents of a checkpoint. The first three are those of a stash.
const (
	headParent = iota
	indexParent
	untrackedParent
	metaParent
	parentCount
)

// unbornMessage is that of the commit which stands in for HEAD before the first one.
const unbornMessage = "viberevert: no commit yet"

// IsStandIn reports whether a checkpoint's first parent only says that there was no commit yet.
func IsStandIn(r odb.Reader, head git.ID) bool {
	commit, err := odb.ReadCommit(r, head)
	return err == nil && commit.Message == unbornMessage
}

// PutCheckpoint stores a state as a commit. It also keeps the commits in keep reachable.
func (o Objects) PutCheckpoint(state State, label Label, keep []git.ID) (Checkpoint, error) {
	var errs []error
	commit := func(tree git.ID, message string, parents ...git.ID) git.ID {
		id, err := odb.PutCommit(o.Public, odb.CommitData{Tree: tree, Parents: parents, Time: label.Time, Message: message})
		errs = append(errs, err)
		return id
	}
	private, err := o.putPrivateRoot(state)
	if err != nil {
		return Checkpoint{}, err
	}
	meta, err := odb.PutTree(o.Public, []odb.TreeEntry{
		{Name: "modes", Mode: git.ModeTree, ID: state.Files.Modes},
		{Name: "index", Mode: git.ModeTree, ID: state.Index.Extras},
	})
	if err != nil {
		return Checkpoint{}, err
	}
	head, unborn := state.Head.Commit, ""
	if head.IsZero() {
		head, unborn = commit(git.ID{}, unbornMessage), "true"
	}
	keep = slices.DeleteFunc(slices.Clone(keep), func(id git.ID) bool { return id == head || !o.Public.Store().Has(id) })
	slices.SortFunc(keep, git.ID.Compare)

	id := commit(state.Files.Work,
		message("viberevert: "+strings.TrimSpace(string(label.Origin)+" checkpoint "+label.Name),
			"Id", label.ID, "Origin", string(label.Origin), "Name", label.Name),
		head,
		commit(state.Index.Tree, "viberevert: index", head),
		commit(state.Files.Untracked, "viberevert: untracked files"),
		commit(meta, message("viberevert: metadata", "Format", strconv.Itoa(Format), "Branch", state.Head.Branch, "Unborn", unborn,
			"Store", o.storeID(), "Private", private.String()), slices.Compact(keep)...))
	return Checkpoint{Commit: id, Label: label, State: state}, errors.Join(errs...)
}

// message builds a commit message with a trailer for each key that has a value.
func message(subject string, pairs ...string) string {
	lines := []string{subject, ""}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			lines = append(lines, "Viberevert-"+pair[0]+": "+pair[1])
		}
	}
	return strings.Join(lines, "\n")
}

func trailer(commit odb.CommitData, key string) string {
	_, rest, _ := strings.Cut(commit.Message, "\nViberevert-"+key+": ")
	value, _, _ := strings.Cut(rest, "\n")
	return value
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

// ReadLabel reads no more of a checkpoint than its own commit.
func ReadLabel(r odb.Reader, id git.ID) (label Label, head git.ID, err error) {
	commit, err := readStashCommit(r, id)
	if err != nil {
		return Label{}, git.ID{}, err
	}
	return labelOf(commit), commit.Parents[headParent], nil
}

func readStashCommit(r odb.Reader, id git.ID) (odb.CommitData, error) {
	commit, err := odb.ReadCommit(r, id)
	if err == nil && (len(commit.Parents) != parentCount || trailer(commit, "Origin") == "") {
		err = fmt.Errorf("commit %s is not a checkpoint", id)
	}
	return commit, err
}

func labelOf(commit odb.CommitData) Label {
	return Label{ID: trailer(commit, "Id"), Origin: Origin(trailer(commit, "Origin")), Name: trailer(commit, "Name"), Time: commit.Time}
}

// ReadCheckpoint reads a checkpoint down to the ids of its top folders.
func (o Objects) ReadCheckpoint(id git.ID) (Checkpoint, error) {
	checkpoint, _, err := o.readCheckpoint(id)
	if err != nil {
		return Checkpoint{}, fmt.Errorf("checkpoint %s cannot be read: %w", id.Short(), err)
	}
	return checkpoint, nil
}

func (o Objects) readCheckpoint(id git.ID) (checkpoint Checkpoint, privateRoot git.ID, err error) {
	top, err := readStashCommit(o.Public, id)
	if err != nil {
		return checkpoint, privateRoot, err
	}
	index, indexErr := odb.ReadCommit(o.Public, top.Parents[indexParent])
	untracked, untrackedErr := odb.ReadCommit(o.Public, top.Parents[untrackedParent])
	meta, metaErr := odb.ReadCommit(o.Public, top.Parents[metaParent])
	if err := cmp.Or(indexErr, untrackedErr, metaErr); err != nil {
		return checkpoint, privateRoot, err
	}
	if format := trailer(meta, "Format"); format != strconv.Itoa(Format) {
		return checkpoint, privateRoot, fmt.Errorf("it has format %.20q, and this release reads format %d; upgrade git viberevert", format, Format)
	}
	public, err := odb.ReadTreeIDs(o.Public, meta.Tree)
	if err != nil {
		return checkpoint, privateRoot, err
	}
	privateRoot = o.privateRoot(id, meta)
	state := State{Head: git.Head{Branch: trailer(meta, "Branch")}, Foreign: privateRoot.IsZero()}
	if trailer(meta, "Unborn") == "" {
		state.Head.Commit = top.Parents[headParent]
	}
	private, err := odb.ReadTreeIDs(o.Private, privateRoot)
	state.Files = Layers{Work: top.Tree, Untracked: untracked.Tree, Modes: public["modes"], Private: private["files"]}
	state.Index = Index{Tree: index.Tree, Extras: public["index"]}
	state.Local = Local{GitFiles: private["git"], Branches: private["branches"], UserIgnore: private["ignore"], Exclude: private["exclude"]}
	return Checkpoint{Commit: id, Label: labelOf(top), State: state}, privateRoot, err
}
