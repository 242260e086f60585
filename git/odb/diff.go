package odb

import (
	"bytes"
	"strconv"
	"strings"

	git2go "github.com/libgit2/git2go/v34"

	"viberevert/git"
)

// HunkOptions say how lines are compared and printed.
type HunkOptions struct {
	ContextLines uint32
	IgnoreSpace  bool
}

// Hunks returns the unified diff of two texts, from its first `@@` on.
func Hunks(before, after []byte, style HunkOptions) (string, error) {
	if bytes.IndexByte(before, 0) < 0 && bytes.IndexByte(after, 0) < 0 {
		return hunksWithoutNUL(before, after, style)
	}
	// git2go ends a patch at its first NUL, which git allows in text past the first 8000 bytes.
	escape := strings.NewReplacer("\x00", "\x01\x02", "\x01", "\x01\x03")
	hunks, err := hunksWithoutNUL([]byte(escape.Replace(string(before))), []byte(escape.Replace(string(after))), style)
	return strings.NewReplacer("\x01\x02", "\x00", "\x01\x03", "\x01").Replace(hunks), err
}

func hunksWithoutNUL(before, after []byte, style HunkOptions) (string, error) {
	options := git2go.DiffOptions{
		Flags: git2go.DiffForceText | git2go.DiffIndentHeuristic, ContextLines: style.ContextLines,
	}
	if style.IgnoreSpace {
		options.Flags |= git2go.DiffIgnoreWhitespace
	}
	// Buffers are compared without any repository.
	patch, err := (*git2go.Repository)(nil).PatchFromBuffers("a", "b", before, after, &options)
	if err != nil {
		return "", err
	}
	defer patch.Free()
	text, err := patch.String()
	if start := strings.Index(text, "\n@@ "); start >= 0 {
		return text[start+1:], err
	}
	return "", err
}

// Rename pairs a deleted file with an added one, by their places in the lists given to FindRenames.
type Rename struct {
	Deleted, Added int
	Similarity     int // percent
}

// FindRenames has libgit2 pair up files that are at least half alike.
func FindRenames(deleted, added [][]byte) ([]Rename, error) {
	memory, err := git2go.NewOdb()
	if err != nil {
		return nil, err
	}
	defer memory.Free()
	if _, err := git2go.NewMempack(memory); err != nil {
		return nil, err
	}
	repo, err := git2go.NewRepositoryWrapOdb(memory)
	if err != nil {
		return nil, err
	}
	defer repo.Free()
	var trees [2]*git2go.Tree
	for side, contents := range [][][]byte{deleted, added} {
		if trees[side], err = numberedTree(repo, memory, side, contents); err != nil {
			return nil, err
		}
		defer trees[side].Free()
	}
	diff, err := repo.DiffTreeToTree(trees[0], trees[1], nil)
	if err != nil {
		return nil, err
	}
	defer diff.Free()
	search := git2go.DiffFindOptions{
		Flags:       git2go.DiffFindRenames | git2go.DiffFindDontIgnoreWhitespace,
		RenameLimit: uint(len(deleted) + 1),
	}
	if err := diff.FindSimilar(&search); err != nil {
		return nil, err
	}
	return renamesOf(diff)
}

// numberedTree names each file by its side's digit and its place in the list.
func numberedTree(repo *git2go.Repository, memory *git2go.Odb, side int, contents [][]byte) (*git2go.Tree, error) {
	writer := memoryWriter{memory}
	entries := make([]TreeEntry, len(contents))
	for i, content := range contents {
		id, err := writer.Put(Blob, content)
		if err != nil {
			return nil, err
		}
		entries[i] = TreeEntry{Name: strconv.Itoa(side) + strconv.Itoa(i), Mode: git.ModeFile, ID: id}
	}
	id, err := PutTree(writer, entries)
	if err != nil {
		return nil, err
	}
	return repo.LookupTree(oid(id))
}

type memoryWriter struct{ odb *git2go.Odb }

func (w memoryWriter) Put(kind Type, data []byte) (git.ID, error) {
	id, err := w.odb.Write(data, git2go.ObjectType(kind))
	if err != nil {
		return git.ID{}, err
	}
	return git.SHA1.ID(id[:]), nil
}

func renamesOf(diff *git2go.Diff) (renames []Rename, err error) {
	count, err := diff.NumDeltas()
	for i := 0; err == nil && i < count; i++ {
		var delta git2go.DiffDelta
		if delta, err = diff.Delta(i); err == nil && delta.Status == git2go.DeltaRenamed {
			deleted, _ := strconv.Atoi(delta.OldFile.Path[1:]) // numberedTree wrote both
			added, _ := strconv.Atoi(delta.NewFile.Path[1:])
			renames = append(renames, Rename{Deleted: deleted, Added: added, Similarity: int(delta.Similarity)})
		}
	}
	return renames, err
}
