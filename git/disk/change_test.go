package disk

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func newFiles(t *testing.T) (a, b string) {
	a, b = filepath.Join(t.TempDir(), "file"), filepath.Join(t.TempDir(), "file")
	for _, file := range []string{a, b} {
		if err := os.WriteFile(file, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return a, b
}

func TestOpenForWriting(t *testing.T) {
	written, read := newFiles(t)
	for file, flag := range map[string]int{written: os.O_WRONLY | os.O_APPEND, read: os.O_RDONLY} {
		opened, err := os.OpenFile(file, flag, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer opened.Close()
	}
	if open := OpenForWriting([]string{written, read}); !open[written] || open[read] {
		t.Errorf("got %v, want only %s", open, written)
	}
}

func TestCopyAttributes(t *testing.T) {
	from, to := newFiles(t)
	if err := unix.Setxattr(from, "user.tag", []byte("red"), 0); err != nil {
		t.Skip("this disk has no extended attributes: ", err)
	}
	CopyAttributes(from, to)
	value := make([]byte, 3)
	if _, err := unix.Getxattr(to, "user.tag", value); err != nil || string(value) != "red" {
		t.Errorf("got %q, %v", value, err)
	}
}
