package snapshot

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"viberevert/git"
	"viberevert/git/odb"
)

// inMemory returns objects that write nothing.
func inMemory(t testing.TB) func() Objects {
	store := odb.Open(&git.Repo{}, t.TempDir())
	t.Cleanup(store.Close)
	return func() Objects {
		return Objects{Public: store.NewDryRun(), Private: store.NewDryRun(), Salt: []byte("salt")}
	}
}

func TestFolderAndCheckpointComeBack(t *testing.T) {
	objects, blob, exact := inMemory(t)(), odb.Hash(git.SHA1, odb.Blob, []byte("1")),
		odb.Hash(git.SHA1, odb.Blob, []byte("2"))
	want := []Entry{
		{Name: ".env", Node: Node{Kind: File, Class: Ignored, Perm: 0o600, Content: exact}},
		{Name: "a b\n", Node: Node{
			Kind: File, Class: Untracked, Perm: 0o4750, Content: blob, Blob: blob, Mode: git.ModeExecutable,
		}},
		{Name: "crlf", Node: Node{Kind: File, Perm: 0o644, Content: exact, Blob: blob, Mode: git.ModeFile}},
		{Name: "empty", Node: Node{Kind: Folder, Perm: 0o755}},
		{Name: "large", Node: Node{Kind: File, Class: Untracked, Chunked: true, Perm: 0o644, Content: exact}},
		{Name: "link", Node: Node{Kind: Symlink, Content: blob, Blob: blob, Mode: git.ModeSymlink}},
		{Name: "node_modules", Node: Node{Kind: NotStored, Class: Ignored, Reason: Rebuildable}},
		{Name: "sparse", Node: Node{Blob: blob, Mode: git.ModeFile}},
	}
	layers, err := objects.PutFolder(want)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := objects.List(layers); err != nil || !slices.Equal(got, want) {
		t.Fatalf("listed %+v, %v\nwant %+v", got, err, want)
	}
	stored, err := objects.PutCheckpoint(State{Head: git.Head{Branch: "refs/heads/main"}, Files: layers},
		Label{ID: "cp_1", Origin: Manual, Name: "a name", Time: time.Unix(1, 0).UTC()}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := objects.ReadCheckpoint(stored.Commit); err != nil || got != stored {
		t.Fatalf("read %+v, %v\nwant %+v", got, err, stored)
	}
}

// FuzzMetadata reads all the parts that can come from another machine. No path may lead out of the tree or into .git.
func FuzzMetadata(f *testing.F) {
	id := strings.Repeat("1", 40)
	f.Add([]byte("100644 name\x00"+id[:20]), []byte("folder tracked 700 - empty\x00"), []byte("100644 "+id+
		" 2 1 a/b\x00"), []byte("tree "+id+"\nparent "+id+"\ncommitter a <b> 1 +0000\n\nViberevert-Origin: step"))
	fresh := inMemory(f)
	f.Fuzz(func(t *testing.T, tree, notes, rows, commit []byte) {
		objects := fresh()
		put := func(kind odb.Type, data []byte) git.ID {
			id, _ := objects.Public.Put(kind, data)
			return id
		}
		holding := func(name string, data []byte) git.ID {
			return put(odb.Tree, odb.TreeEntry{Name: name, Mode: git.ModeFile, ID: put(odb.Blob, data)}.AppendTo(nil))
		}
		expectSafe := func(path string) {
			entersGit := slices.Contains(strings.Split(strings.ToLower(path), "/"), ".git")
			if !filepath.IsLocal(path) || path != filepath.Clean(path) || entersGit {
				t.Fatalf("the unsafe path %q got through", path)
			}
		}
		_, _ = objects.ReadCheckpoint(put(odb.Commit, commit))
		changes, _ := objects.Diff(Layers{}, Layers{Work: put(odb.Tree, tree), Modes: holding(ledgerNotes, notes)})
		for _, change := range changes {
			expectSafe(change.Path)
		}
		entries, _ := objects.DiffIndex(Index{}, Index{Extras: holding(indexRowsName, rows)})
		for _, change := range entries {
			expectSafe(change.Path)
		}
	})
}
