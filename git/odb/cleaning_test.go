package odb_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"viberevert/git"
	"viberevert/git/odb"
)

func TestAPackThatAKillLeftWithoutItsIndexIsRemoved(t *testing.T) {
	repo, blobs := storeBlobs(t, git.ObjectFormats[0], 40)
	killed := odb.Open(repo, repo.ObjectsDir)
	defer killed.Close()
	batch := killed.NewBatch()
	batch.PreferPack()
	_, err := batch.Put(odb.Blob, []byte("new"))
	check(t, err)
	check(t, batch.Commit())
	keeps, _ := filepath.Glob(repo.ObjectsDir + "/pack/*.keep")
	if len(keeps) != 1 {
		t.Fatalf("these packs are kept: %v", keeps)
	}
	pack := strings.TrimSuffix(keeps[0], ".keep")
	check(t, os.Remove(pack+".idx"))

	next := odb.Open(repo, repo.ObjectsDir)
	defer next.Close()
	next.ReleaseKeeps()
	if left, _ := filepath.Glob(pack + ".*"); len(left) > 0 {
		t.Errorf("%v are left", left)
	}
	if failed := expectRightOrNamed(t, repo, blobs); failed > 0 {
		t.Errorf("%d objects of the other pack are gone", failed)
	}
}
