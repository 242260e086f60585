package check

import (
	"slices"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/changes"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// committed lists the changes from a tree to a commit.
func committed(w *workspace.Workspace, base, until git.ID) (*changes.Set, error) {
	commit, err := odb.ReadCommit(w.Public, until)
	if err != nil {
		return nil, err
	}
	return changes.SinceTree(w.Repo, w.Reader(), base, snapshot.Layers{Work: commit.Tree})
}

// keepOnly narrows a set to some paths.
func keepOnly(set *changes.Set, paths []string) {
	paths = slices.Sorted(slices.Values(paths))
	set.Files = slices.DeleteFunc(set.Files, func(file changes.File) bool {
		_, wanted := slices.BinarySearch(paths, file.Path)
		return !wanted
	})
}
