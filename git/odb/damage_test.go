package odb_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"viberevert/git"
	"viberevert/git/odb"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// storeBlobs fills a new store, and returns what it holds.
func storeBlobs(t *testing.T, format git.ObjectFormat, count int) (*git.Repo, map[git.ID][]byte) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	root := t.TempDir()
	check(t, exec.Command("git", "init", "-q", "--object-format="+format.String(), root).Run())
	repo, err := git.Discover(root)
	check(t, err)
	store := odb.Open(repo, repo.ObjectsDir)
	defer store.Close()
	batch, blobs := store.NewBatch(), map[git.ID][]byte{}
	for i := range count {
		data := []byte(strings.Repeat(fmt.Sprintln("line", i), 50))
		id, err := batch.Put(odb.Blob, data)
		check(t, err)
		blobs[id] = data
	}
	check(t, errors.Join(batch.Commit(), store.AfterRefs()))
	return repo, blobs
}

// expectRightOrNamed reads every blob, and counts those that fail.
func expectRightOrNamed(t *testing.T, repo *git.Repo, blobs map[git.ID][]byte) (failed int) {
	store := odb.Open(repo, repo.ObjectsDir)
	defer store.Close()
	for id, want := range blobs {
		store.Size(id)
		switch got, err := store.Read(id); {
		case err == nil && !bytes.Equal(got, want):
			t.Fatalf("%s reads as %q", id, got)
		case err != nil && !strings.Contains(err.Error(), id.String()):
			t.Fatalf("the error does not name %s: %v", id, err)
		case err != nil:
			failed++
		}
	}
	return failed
}

func TestDamageIsAnErrorThatNamesTheObject(t *testing.T) {
	for _, format := range git.ObjectFormats {
		for files, count := range map[string]int{"??/*": 1, "pack/*.pack": 33, "pack/*.idx": 33} {
			t.Run(format.String()+" "+files, func(t *testing.T) {
				repo, blobs := storeBlobs(t, format, count)
				if failed := expectRightOrNamed(t, repo, blobs); failed > 0 {
					t.Fatalf("%d sound objects cannot be read", failed)
				}
				matches, _ := filepath.Glob(filepath.Join(repo.ObjectsDir, files))
				sound, err := os.ReadFile(matches[0])
				check(t, err)
				random, failed := rand.New(rand.NewPCG(1, 2)), 0
				for round := range 12 {
					damaged, at := bytes.Clone(sound), random.IntN(len(sound))
					if damaged[at] ^= 1 << random.IntN(8); round%4 == 0 {
						damaged = damaged[:at]
					}
					check(t, errors.Join(os.Remove(matches[0]), os.WriteFile(matches[0], damaged, 0o600)))
					failed += expectRightOrNamed(t, repo, blobs)
				}
				if failed == 0 {
					t.Error("no damage was noticed")
				}
			})
		}
	}
}
