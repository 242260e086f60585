package odb

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"viberevert/git"
)

func TestSizesInPacksAreThoseThatGitGives(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, setting := range []string{"repack.useDeltaBaseOffset=true", "repack.useDeltaBaseOffset=false"} {
		root := t.TempDir()
		script := exec.Command("sh", "-ec", `git init -q
			for i in 0 1 15 16 200 2047 2048 30000 30001 30002; do
				seq $i >file; seq 100 | sed "s/$/ $i/" >>file; head -c $i file >short; git add .
				git -c user.name=a -c user.email=a@example.com commit -qm $i
			done
			git -c `+setting+` repack -qadf
			git cat-file --batch-all-objects --batch-check='%(objectname) %(objectsize) %(deltabase)'`)
		script.Dir = root
		listing, err := script.Output()
		repo, discoverErr := git.Discover(root)
		if err != nil || discoverErr != nil {
			t.Fatal(err, discoverErr)
		}
		store, deltas := Open(repo, repo.ObjectsDir), 0
		pack := (*store.packs.Load())[0]
		for line := range strings.Lines(string(listing)) {
			fields := strings.Fields(line)
			id, _ := git.ParseID(fields[0])
			offset, _ := pack.index().offsetOf(id)
			size, found := pack.sizeAt(offset, repo.Format)
			if found && strings.Trim(fields[2], "0") != "" {
				deltas++
			}
			whole, _ := store.Size(id)
			if disagrees := found && size != whole; disagrees || fmt.Sprint(whole) != fields[1] {
				t.Errorf("%s has the size %d, and %d in its pack", line, whole, size)
			}
		}
		store.Close()
		if deltas == 0 {
			t.Error("no delta's size was read from the pack")
		}
	}
}
