package workspace

import (
	"os"
	"syscall"
	"testing"
	"time"
)

func TestAWriteThroughAMemoryMapIsFound(t *testing.T) {
	classes := map[string]string{"untracked": "true", "tracked": "git add .", "ignored": "echo data >.gitignore"}
	for class, setUp := range classes {
		t.Run(class, func(t *testing.T) {
			tree := newTestTree(t)
			tree.shell("echo 0 >data")
			mapped := mapForWriting(t, tree.path("data"), 2)

			mapped[0] = '1'
			time.Sleep(20 * time.Millisecond) // or the stamp is too young to be trusted
			tree.shell(setUp)
			tree.record(CaptureOptions{Recount: true})
			mapped[0] = '2'
			tree.record(CaptureOptions{Step: true})
			start := tree.record(CaptureOptions{Recount: true})
			if content, err := start.Objects.ReadContent(tree.at(start, "data")); string(content) != "2\n" {
				t.Errorf("the session starts with %q (%v)", content, err)
			}
		})
	}
}

func TestAFirstCheckpointFindsAMappedWriteThatGitHasMissed(t *testing.T) {
	tree := newTestTree(t)
	tree.shell("mkdir folder; echo 0 >folder/data")
	mapped := mapForWriting(t, tree.path("folder/data"), 2)
	mapped[0] = '1'
	time.Sleep(20 * time.Millisecond) // or the stamp is too young to be trusted
	tree.shell("git add .")
	mapped[0] = '2'
	first := tree.record(CaptureOptions{})
	if content, err := first.Objects.ReadContent(tree.at(first, "folder/data")); string(content) != "2\n" {
		t.Errorf("the checkpoint has %q (%v)", content, err)
	}
}

// mapForWriting maps the start of a file into memory until the test ends.
func mapForWriting(t *testing.T, name string, size int) []byte {
	t.Helper()
	file, err := os.OpenFile(name, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	mapped, err := syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(mapped) })
	return mapped
}
