package odb

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"viberevert/git"
)

// Hash returns the id that an object has.
func Hash(format git.ObjectFormat, kind Type, data []byte) git.ID {
	hash := format.NewHash()
	hash.Write(header(kind, len(data)))
	hash.Write(data)
	return format.ID(hash.Sum(nil))
}

func header(kind Type, size int) []byte {
	text := append(append(make([]byte, 0, 32), kind.String()...), ' ')
	return append(strconv.AppendInt(text, int64(size), 10), 0)
}

// TreeEntry is one name in a tree.
type TreeEntry struct {
	Name string
	Mode git.Mode
	ID   git.ID
}

// AppendTo adds the entry to the content of a tree.
func (e TreeEntry) AppendTo(tree []byte) []byte {
	tree = append(strconv.AppendUint(tree, uint64(e.Mode), 8), ' ')
	return append(append(append(tree, e.Name...), 0), e.ID.Bytes()...)
}

// CompareEntries is git's order, in which a folder's name ends in a slash.
func CompareEntries(a, b TreeEntry) int {
	shared := min(len(a.Name), len(b.Name))
	next := func(e TreeEntry) byte {
		switch {
		case len(e.Name) > shared:
			return e.Name[shared]
		case e.Mode == git.ModeTree:
			return '/'
		}
		return 0
	}
	if order := strings.Compare(a.Name[:shared], b.Name[:shared]); order != 0 {
		return order
	}
	return cmp.Compare(next(a), next(b))
}

// PutTree stores a tree of those entries that have an id, in any order.
// With none it stores nothing, and returns the zero id.
func PutTree(w Writer, entries []TreeEntry) (git.ID, error) {
	entries = slices.DeleteFunc(entries, func(e TreeEntry) bool { return e.ID.IsZero() })
	if len(entries) == 0 {
		return git.ID{}, nil
	}
	slices.SortFunc(entries, CompareEntries)
	data := make([]byte, 0, 48*len(entries))
	for _, entry := range entries {
		data = entry.AppendTo(data)
	}
	return w.Put(Tree, data)
}

// EmptyTree is the id of the tree without entries, which git knows without storing it.
func EmptyTree(format git.ObjectFormat) git.ID { return emptyTrees[format] }

var emptyTrees = [...]git.ID{git.SHA1: Hash(git.SHA1, Tree, nil), git.SHA256: Hash(git.SHA256, Tree, nil)}

// ReadTree lists a tree. The zero id lists as empty.
func ReadTree(r Reader, id git.ID) ([]TreeEntry, error) {
	if id.IsZero() || id == EmptyTree(id.Format()) {
		return nil, nil
	}
	data, err := r.Read(id)
	if err != nil {
		return nil, err
	}
	entries := make([]TreeEntry, 0, len(data)/36)
	format := id.Format()
	for text := string(data); text != ""; {
		head, rest, _ := strings.Cut(text, "\x00")
		octal, name, _ := strings.Cut(head, " ")
		mode, err := strconv.ParseUint(octal, 8, 32)
		if err != nil || len(rest) < format.Size() {
			return nil, fmt.Errorf("object %s is not a tree", id)
		}
		entries = append(entries, TreeEntry{
			Name: name, Mode: git.Mode(mode), ID: format.ID(data[len(data)-len(rest):]),
		})
		text = rest[format.Size():]
	}
	return entries, nil
}

// ReadTreeIDs is ReadTree for a tree that is looked into by name.
func ReadTreeIDs(r Reader, id git.ID) (map[string]git.ID, error) {
	entries, err := ReadTree(r, id)
	ids := make(map[string]git.ID, len(entries))
	for _, entry := range entries {
		ids[entry.Name] = entry.ID
	}
	return ids, err
}

// CommitData is what we write into a commit, and read from one.
type CommitData struct {
	Tree    git.ID
	Parents []git.ID
	Time    time.Time
	Message string
}

// PutCommit stores a commit under the tool's own name. A zero tree is the empty one.
func PutCommit(w Writer, commit CommitData) (git.ID, error) {
	if commit.Tree.IsZero() {
		var err error
		if commit.Tree, err = w.Put(Tree, nil); err != nil {
			return git.ID{}, err
		}
	}
	data := fmt.Appendf(nil, "tree %s\n", commit.Tree)
	for _, parent := range commit.Parents {
		data = fmt.Appendf(data, "parent %s\n", parent)
	}
	for _, role := range []string{"author", "committer"} {
		data = fmt.Appendf(data, "%s %s\n", role, git.Signature(commit.Time))
	}
	return w.Put(Commit, fmt.Appendf(data, "\n%s\n", commit.Message))
}

// ReadCommit reads a commit. The empty tree comes back as the zero id.
func ReadCommit(r Reader, id git.ID) (CommitData, error) {
	data, err := r.Read(id)
	if err != nil {
		return CommitData{}, err
	}
	if !bytes.HasPrefix(data, []byte("tree ")) {
		return CommitData{}, fmt.Errorf("object %s is not a commit", id)
	}
	headers, message, _ := strings.Cut(string(data), "\n\n")
	commit := CommitData{Message: strings.TrimSuffix(message, "\n")}
	for line := range strings.SplitSeq(headers, "\n") {
		var parent git.ID
		switch key, value, _ := strings.Cut(line, " "); key {
		case "tree":
			commit.Tree, err = git.ParseID(value)
		case "parent":
			parent, err = git.ParseID(value)
			commit.Parents = append(commit.Parents, parent)
		case "committer":
			unix, _, _ := strings.Cut(strings.TrimSpace(value[strings.LastIndexByte(value, '>')+1:]), " ")
			seconds, _ := strconv.ParseInt(unix, 10, 64) // git too reads a bad date as zero
			commit.Time = time.Unix(seconds, 0).UTC()
		}
		if err != nil {
			return CommitData{}, fmt.Errorf("commit %s: %w", id, err)
		}
	}
	if commit.Tree == EmptyTree(id.Format()) {
		commit.Tree = git.ID{}
	}
	return commit, nil
}
