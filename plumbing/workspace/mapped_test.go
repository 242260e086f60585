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
			file, err := os.OpenFile(tree.path("data"), os.O_RDWR, 0)
			tree.check(err)
			defer file.Close()
			mapped, err := syscall.Mmap(int(file.Fd()), 0, 2, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
			tree.check(err)
			defer syscall.Munmap(mapped)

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
	file, err := os.OpenFile(tree.path("folder/data"), os.O_RDWR, 0)
	tree.check(err)
	defer file.Close()
	mapped, err := syscall.Mmap(int(file.Fd()), 0, 2, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	tree.check(err)
	defer syscall.Munmap(mapped)
	mapped[0] = '1'
	time.Sleep(20 * time.Millisecond) // or the stamp is too young to be trusted
	tree.shell("git add .")
	mapped[0] = '2'
	first := tree.record(CaptureOptions{})
	if content, err := first.Objects.ReadContent(tree.at(first, "folder/data")); string(content) != "2\n" {
		t.Errorf("the checkpoint has %q (%v)", content, err)
	}
}
