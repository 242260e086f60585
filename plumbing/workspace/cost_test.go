package workspace

import (
	"bytes"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"viberevert/plumbing/snapshot"
)

func (tree *testTree) storedBytes() (total int64) {
	tree.check(filepath.Walk(tree.Repo.GitDir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			total += info.Size()
		}
		return err
	}))
	return total
}

func TestSmallChangesCostLittle(t *testing.T) {
	setUps := map[string]string{"untracked": "true", "tracked": "git add .", "ignored": "echo data >.gitignore"}
	for class, setUp := range setUps {
		t.Run(class, func(t *testing.T) {
			tree, data := newTestTree(t), make([]byte, 5<<20)
			_, _ = rand.NewChaCha8([32]byte{}).Read(data)
			step := func(at int) *Capture {
				data = slices.Insert(data, at, []byte("one more line\n")...)
				tree.check(os.WriteFile(tree.path("data"), data, 0o644))
				capture := tree.record(CaptureOptions{Step: true})
				stored, err := capture.Objects.ReadContent(tree.at(capture, "data"))
				if err != nil || !bytes.Equal(stored, data) {
					t.Fatalf("the step does not hold the file: %v", err)
				}
				return capture
			}
			step(0)
			tree.shell(setUp)
			step(0)
			before := tree.storedBytes()
			step(0)
			step(2 << 20)
			last := step(len(data))
			if cost := tree.storedBytes() - before; cost > 1<<20 {
				t.Errorf("three small changes cost %d bytes", cost)
			}

			whole := tree.record(CaptureOptions{})
			node := tree.at(whole, "data")
			if !node.SameOnDisk(tree.at(last, "data")) || (node.Blob == node.Content) != (class != "ignored") {
				t.Errorf("outside a step the file is %+v", node)
			}
		})
	}
}

func TestAStoreIsHeldWholeOrNotAtAll(t *testing.T) {
	tree := newTestTree(t)
	tree.shell(`printf 'db\n*.log\n' >.gitignore; mkdir -p db/build; cd db
		for f in CURRENT MANIFEST-1 000003.log build/table messages.log; do echo $f >$f; done`)
	whole := tree.record(CaptureOptions{})
	for path, want := range map[string]bool{"db/000003.log": true, "db/build/table": true, "db/messages.log": false} {
		if tree.at(whole, path).HasContent() != want {
			t.Errorf("%s is held: %v", path, !want)
		}
	}
	tree.shell("truncate -s 300M db/build/huge")
	for _, reading := range []CaptureOptions{{Step: true}, {}, {Recount: true}} {
		if node := tree.at(tree.record(reading), "db"); node.Reason != snapshot.OverBudget {
			t.Errorf("with %+v a store that does not fit is %+v", reading, node)
		}
	}
	tree.shell("rm db/build/huge")
	if !tree.at(tree.record(CaptureOptions{Recount: true}), "db/CURRENT").HasContent() {
		t.Error("a store that fits again is not held")
	}
}
