package workspace

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"viberevert/plumbing/snapshot"
)

var seeds = flag.Int("seeds", 8, "how many seeds the property tests try")

func TestPartialScanReadsOnlyTheNamedPaths(t *testing.T) {
	tree := newTestTree(t)
	tree.shell(`mkdir src docs; for f in src/a src/b src/gone docs/c docs/target; do echo $f >$f; done
		ln -s docs/target link; echo .env >.gitignore; git add .`)
	before := tree.record(CaptureOptions{})
	tree.shell(`for f in src/a src/b docs/c link; do echo more >>$f; done; rm src/gone
		mkdir -p new/deep; echo x >new/deep/file; echo y >new/other; echo secret >.env; git add src/b`)
	after := tree.record(CaptureOptions{
		Only: []string{"src/a", "src/gone", "new/deep/file", ".env", "link", "never/was", "../out"},
	})

	var changed []string
	for _, change := range tree.diff(before, after) {
		changed = append(changed, change.Path)
	}
	want := []string{".env", "docs/target", "new", "new/deep", "new/deep/file", "src/a", "src/gone"}
	if !after.Partial || !slices.Equal(changed, want) {
		t.Errorf("partial: %v, changed %q, want %q", after.Partial, changed, want)
	}
	if after.State.Index != before.State.Index || tree.isPublic(after, ".env") {
		t.Error("the index was recorded anew, or the ignored file is public")
	}
}

func TestPartialScanObeysRulesThatItDoesNotRecord(t *testing.T) {
	tree := newTestTree(t)
	tree.shell(`echo a >keys; echo b >tracked; git add tracked`)
	tree.record(CaptureOptions{})
	tree.shell(`printf 'keys\ntracked\n' >.gitignore; git rm -q --cached tracked; echo secret | tee -a keys >>tracked`)
	after := tree.record(CaptureOptions{Only: []string{"keys", "tracked"}})
	if !after.Partial || tree.isPublic(after, "keys") || tree.isPublic(after, "tracked") {
		t.Error("a file that git ignores by now was published")
	}
}

// randomChange changes one path, which it returns, and sometimes git's view of it.
func randomChange(tree *testTree, random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	name := pick("", "a/", "a/b/", "c/", "c/build/") + pick("x", "x", "y", "z.tmp", "b", ".gitignore", ".gitattributes")
	file := tree.path(name)
	content := fmt.Sprint(name, random.Int(), pick("\n", "\r\n"))
	switch path.Base(name) {
	case ".gitignore":
		content = pick("*.tmp\n", "x\n", "b/\n", "build\n", "!x\n")
	case ".gitattributes":
		content = pick("* text\n", "x -text\n", "y ident\n")
	}
	// Many of these fail, as where a file is in a folder's way. That is one more case.
	switch random.IntN(14) {
	case 0, 1:
		_ = os.RemoveAll(file)
	case 2:
		_ = os.RemoveAll(tree.path(pick("a/b", "c")))
	case 3:
		_ = os.Chmod(file, 0o700)
	case 4:
		if !strings.Contains(name, ".git") && os.Remove(file) == nil {
			_ = os.Symlink("nowhere", file)
		}
	case 5, 6:
		tree.shell("git " + pick("add -f", "rm -qrf --cached", "add -fN", "update-index --skip-worktree") + " " +
			name + " || true")
	default:
		_ = os.MkdirAll(path.Dir(file), 0o755)
		_ = os.WriteFile(file, []byte(content), 0o644)
	}
	return name
}

func TestPartialScansHideNothingFromAFullOne(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			tree, random := newTestTree(t), rand.New(rand.NewPCG(uint64(seed), 0))
			for range 15 {
				randomChange(tree, random)
			}
			tree.shell("git add .")
			tree.record(CaptureOptions{})
			for range 4 {
				for range 1 + random.IntN(4) {
					names := []string{
						randomChange(tree, random), randomChange(tree, random), randomChange(tree, random),
					}
					// Stamps of the present tick are never trusted, which would hide most faults.
					time.Sleep(5 * time.Millisecond)
					names = names[:1+random.IntN(2)]
					partial, want := tree.record(CaptureOptions{Only: names}), tree.fresh()
					for _, name := range names {
						if got, want := tree.at(partial, name), tree.at(want, name); !got.SameOnDisk(want) {
							t.Fatalf("%s is %+v after a partial scan, want %+v", name, got, want)
						}
					}
				}
				expectSameState(tree, tree.record(CaptureOptions{}), tree.fresh())
			}
		})
	}
}

func expectSameState(tree *testTree, got, want *Capture) {
	tree.t.Helper()
	// What git would store for a file with CRLF depends on the index at the moment of reading.
	changes := slices.DeleteFunc(tree.diff(got, want), func(c snapshot.Change) bool {
		if !c.From.Blob.IsZero() && !c.To.Blob.IsZero() && c.From.Class == snapshot.Tracked {
			c.From.Blob = c.To.Blob
		}
		return c.From == c.To
	})
	if len(changes) > 0 || got.State.Index != want.State.Index {
		tree.t.Fatalf("the scan differs from a fresh one: %+v", changes)
	}
}

func TestAnEditOfASecretFindsItsCopyInAnotherFolder(t *testing.T) {
	tree := newTestTree(t)
	tree.shell("chmod 755 .; mkdir -p a/deep; echo password | tee a/copy >a/deep/copy; echo 1 >a/deep/file")
	tree.shell("echo .env >.gitignore")
	tree.record(CaptureOptions{})
	tree.shell("echo password >.env")
	got := tree.record(CaptureOptions{Only: []string{".env"}})
	if tree.isPublic(got, "a/copy") || tree.isPublic(got, "a/deep/copy") || !tree.isPublic(got, "a/deep/file") {
		t.Error("the copies must become private, and nothing else")
	}
}

// A first checkpoint writes most folders out early, which a preview never does.
func TestAFirstCheckpointEqualsAPreviewAndLeavesASoundCache(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			tree, random := newTestTree(t), rand.New(rand.NewPCG(uint64(seed), 2))
			tree.shell("mkdir -p plain/one plain/two empty; echo 1 >plain/one/file; echo 2 >plain/two/file")
			for range 15 {
				randomChange(tree, random)
			}
			time.Sleep(10 * time.Millisecond) // or the stamps are too young to be trusted
			tree.shell("git add .")
			randomChange(tree, random)
			reader, err := Open(tree.Repo.Root)
			tree.check(err)
			defer reader.Close()
			want, err := reader.Peek(CaptureOptions{})
			tree.check(err)
			defer want.Close()
			if got := tree.record(CaptureOptions{}); got.State != want.State {
				t.Fatalf("the checkpoint differs: %+v", tree.diff(got, want))
			}
			tree.shell("echo more >>plain/one/file")
			got := tree.record(CaptureOptions{})
			if got.Last == nil {
				t.Error("the next checkpoint has found no cache")
			}
			if drafts, _ := filepath.Glob(tree.OwnPath(".new-cache-*")); len(drafts) > 0 {
				t.Errorf("%v are left", drafts)
			}
			if want := tree.fresh(); got.State != want.State {
				t.Fatalf("the next checkpoint differs: %+v", tree.diff(got, want))
			}
		})
	}
}
