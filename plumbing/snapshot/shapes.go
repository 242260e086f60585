package snapshot

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"viberevert/git"
	"viberevert/git/odb"
)

// parts are what a checkpoint is made of. They are stored in one of two shapes:
// as a commit like a stash, or for a step as a tree.
type parts struct {
	work, index, untracked, meta git.ID // trees; zero if empty

	label   Label
	head    git.Head
	keep    []git.ID // further commits of the project
	store   string   // see storeID
	private git.ID   // the root of the private part
	source  string   // in a backup's copy; see SourceOf
	retake  int      // tells a step from an equal one that is disowned

	// These are set by reading.
	own   []git.ID // see Outline.Own
	about git.ID   // the blob of metadata of a step
}

// The parents of a checkpoint that is a commit. The first three are those of a stash.
const (
	headParent = iota
	indexParent
	untrackedParent
	metaParent
	parentCount
)

// The entries of a checkpoint that is a tree.
const (
	workEntry      = "work"
	indexEntry     = "index"
	untrackedEntry = "untracked"
	metaEntry      = "meta"
	aboutEntry     = "about"
)

// unbornMessage is the message of the commit that stands in for HEAD before the project's first commit.
const unbornMessage = "viberevert: no commit yet"

// IsStandIn reports whether a checkpoint's first parent only says that there was no commit yet.
func IsStandIn(r odb.Reader, head git.ID) bool {
	commit, err := odb.ReadCommit(r, head)
	return err == nil && commit.Message == unbornMessage
}

func (p parts) isTree() bool { return !p.about.IsZero() }

func (p parts) projectCommits() []git.ID {
	return slices.DeleteFunc(append(slices.Clone(p.keep), p.head.Commit), git.ID.IsZero)
}

func (p parts) putCommit(w odb.Writer) (git.ID, error) {
	var errs []error
	commit := func(tree git.ID, message string, parents ...git.ID) git.ID {
		id, err := odb.PutCommit(w, odb.CommitData{Tree: tree, Parents: parents, Time: p.label.Time, Message: message})
		errs = append(errs, err)
		return id
	}
	head, unborn := p.head.Commit, ""
	if head.IsZero() {
		head, unborn = commit(git.ID{}, unbornMessage), "true"
	}
	subject := "viberevert: " + strings.TrimSpace(string(p.label.Origin)+" checkpoint "+p.label.Name)
	id := commit(p.work, message(subject, "Id", p.label.ID, "Origin", string(p.label.Origin), "Name", p.label.Name),
		head,
		commit(p.index, "viberevert: index", head),
		commit(p.untracked, "viberevert: untracked files"),
		commit(p.meta, p.metadata("Unborn", unborn), p.keep...))
	return id, errors.Join(errs...)
}

func (p parts) putTree(w odb.Writer) (git.ID, error) {
	retake := ""
	if p.retake > 0 {
		retake = strconv.Itoa(p.retake)
	}
	text := p.metadata("Head", joinIDs(p.head.Commit), "Keep", joinIDs(p.keep...), "Retake", retake)
	about, err := w.Put(odb.Blob, []byte(text+"\n"))
	entries := []odb.TreeEntry{
		{Name: workEntry, Mode: git.ModeTree, ID: p.work},
		{Name: indexEntry, Mode: git.ModeTree, ID: p.index},
		{Name: untrackedEntry, Mode: git.ModeTree, ID: p.untracked},
	}
	// These three are there even if empty, so that a git command can always name them.
	for i := range entries {
		if err == nil && entries[i].ID.IsZero() {
			entries[i].ID, err = w.Put(odb.Tree, nil)
		}
	}
	if err != nil {
		return git.ID{}, err
	}
	return odb.PutTree(w, append(entries,
		odb.TreeEntry{Name: metaEntry, Mode: git.ModeTree, ID: p.meta},
		odb.TreeEntry{Name: aboutEntry, Mode: git.ModeFile, ID: about}))
}

// metadata is the text that both shapes have, with further pairs of a key and a value.
func (p parts) metadata(pairs ...string) string {
	return message("viberevert: metadata", append([]string{
		"Format", strconv.Itoa(Format), "Branch", p.head.Branch,
		"Store", p.store, "Private", joinIDs(p.private), "Source", p.source,
	}, pairs...)...)
}

func (p *parts) parseMetadata(text string) error {
	written := trailer(text, "Format")
	format, err := strconv.Atoi(written)
	isKnown := format >= 1 && format <= Format
	if err != nil || !isKnown {
		return fmt.Errorf("it has format %.20q, and this release reads up to format %d; upgrade git viberevert",
			written, Format)
	}
	p.head.Branch = trailer(text, "Branch")
	p.store = trailer(text, "Store")
	p.source = trailer(text, "Source")
	p.private, _ = git.ParseID(trailer(text, "Private")) // without one, the checkpoint is Foreign
	return nil
}

func readParts(r odb.Reader, id git.ID) (parts, error) {
	data, err := r.Read(id)
	switch {
	case err != nil:
		return parts{}, err
	case bytes.HasPrefix(data, []byte("tree ")): // a commit; a tree would begin with a mode
		return readCommitParts(r, id)
	}
	return readTreeParts(r, id)
}

func readCommitParts(r odb.Reader, id git.ID) (parts, error) {
	top, err := readStashCommit(r, id)
	if err != nil {
		return parts{}, err
	}
	index, indexErr := odb.ReadCommit(r, top.Parents[indexParent])
	untracked, untrackedErr := odb.ReadCommit(r, top.Parents[untrackedParent])
	meta, metaErr := odb.ReadCommit(r, top.Parents[metaParent])
	if err := cmp.Or(indexErr, untrackedErr, metaErr); err != nil {
		return parts{}, err
	}
	p := parts{
		work: top.Tree, index: index.Tree, untracked: untracked.Tree, meta: meta.Tree,
		label: labelOf(top), keep: meta.Parents, own: append([]git.ID{id}, top.Parents[indexParent:]...),
	}
	if trailer(meta.Message, "Unborn") == "" {
		p.head.Commit = top.Parents[headParent]
	} else {
		p.own = append(p.own, top.Parents[headParent])
	}
	err = p.parseMetadata(meta.Message)
	return p, err
}

func readTreeParts(r odb.Reader, id git.ID) (parts, error) {
	ids, err := odb.ReadTreeIDs(r, id)
	if err != nil || ids[aboutEntry].IsZero() {
		return parts{}, fmt.Errorf("object %s is not a checkpoint", id)
	}
	maps.DeleteFunc(ids, func(_ string, tree git.ID) bool { return tree == odb.EmptyTree(id.Format()) })
	p := parts{
		work: ids[workEntry], index: ids[indexEntry], untracked: ids[untrackedEntry], meta: ids[metaEntry],
		label: Label{Origin: Step}, about: ids[aboutEntry], own: []git.ID{id, ids[aboutEntry]},
	}
	about, err := r.Read(ids[aboutEntry])
	if err == nil {
		err = p.parseMetadata(string(about))
	}
	if head := trailer(string(about), "Head"); err == nil && head != "" {
		p.head.Commit, err = git.ParseID(head)
	}
	for hex := range strings.FieldsSeq(trailer(string(about), "Keep")) {
		commit, notID := git.ParseID(hex)
		p.keep = append(p.keep, commit)
		err = cmp.Or(err, notID)
	}
	return p, err
}

// ReadLabel reads no more of a checkpoint than its own commit. It fails for a step that is a tree.
func ReadLabel(r odb.Reader, id git.ID) (label Label, head git.ID, err error) {
	commit, err := readStashCommit(r, id)
	if err != nil {
		return Label{}, git.ID{}, err
	}
	return labelOf(commit), commit.Parents[headParent], nil
}

func readStashCommit(r odb.Reader, id git.ID) (odb.CommitData, error) {
	commit, err := odb.ReadCommit(r, id)
	isCheckpoint := len(commit.Parents) == parentCount && trailer(commit.Message, "Origin") != ""
	if err == nil && !isCheckpoint {
		err = fmt.Errorf("commit %s is not a checkpoint", id)
	}
	return commit, err
}

func labelOf(commit odb.CommitData) Label {
	text := commit.Message
	return Label{
		ID: trailer(text, "Id"), Origin: Origin(trailer(text, "Origin")), Name: trailer(text, "Name"),
		Time: commit.Time,
	}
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

func trailer(message, key string) string {
	_, rest, _ := strings.Cut(message, "\nViberevert-"+key+": ")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

// joinIDs writes the ids that are not zero, with blanks between them.
func joinIDs(ids ...git.ID) string {
	var words []string
	for _, id := range ids {
		if !id.IsZero() {
			words = append(words, id.String())
		}
	}
	return strings.Join(words, " ")
}
