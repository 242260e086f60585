package workspace

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
)

// testTree is a repository with a private HOME.
type testTree struct {
	*Workspace
	t *testing.T
}

func newTestTree(t *testing.T) *testTree {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	tree, root := &testTree{t: t}, t.TempDir()
	tree.check(exec.Command("git", "init", "-q", root).Run())
	var err error
	tree.Workspace, err = Open(root)
	tree.check(err)
	t.Cleanup(tree.Close)
	unlock, err := tree.Lock()
	tree.check(err)
	t.Cleanup(unlock)
	return tree
}

func (tree *testTree) check(err error) {
	tree.t.Helper()
	if err != nil {
		tree.t.Fatal(err)
	}
}

func (tree *testTree) path(name string) string { return filepath.Join(tree.Repo.Root, name) }

// shell runs a line in the top folder.
func (tree *testTree) shell(line string) {
	tree.t.Helper()
	process := exec.Command("sh", "-ec", line)
	process.Dir = tree.Repo.Root
	if out, err := process.CombinedOutput(); err != nil {
		tree.t.Fatalf("%s: %v\n%s", line, err, out)
	}
}

// record takes a checkpoint, which the stat cache then remembers.
func (tree *testTree) record(reading CaptureOptions) *Capture {
	tree.t.Helper()
	capture, err := tree.Capture(reading)
	tree.check(err)
	defer capture.Close()
	checkpoint, err := capture.Commit(snapshot.Label{Origin: snapshot.Manual})
	tree.check(err)
	tree.check(capture.Publish(checkpoint.Commit))
	return capture
}

// fresh reads the tree without the stat cache, and leaves that as it is.
func (tree *testTree) fresh() *Capture {
	tree.t.Helper()
	cache := tree.OwnPath(CacheFile)
	tree.check(os.Rename(cache, cache+".aside"))
	capture, err := tree.Peek(CaptureOptions{})
	tree.check(err)
	tree.t.Cleanup(capture.Close)
	tree.check(os.Rename(cache+".aside", cache))
	return capture
}

func (tree *testTree) at(capture *Capture, path string) snapshot.Node {
	tree.t.Helper()
	entry, err := capture.Objects.View(capture.State.Files).At(path)
	tree.check(err)
	return entry.Node
}

func (tree *testTree) diff(from, to *Capture) []snapshot.Change {
	tree.t.Helper()
	changes, err := to.Objects.Diff(from.State.Files, to.State.Files)
	tree.check(err)
	return changes
}

func (tree *testTree) isPublic(capture *Capture, path string) bool {
	return tree.at(capture, path).Blob != git.ID{}
}
