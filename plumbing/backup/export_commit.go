package backup

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
)

// put stores the export as the child of previous, which may be zero.
func (e export) put(objects snapshot.Objects, previous git.ID) (git.ID, error) {
	last := e.Marks[len(e.Marks)-1]
	// REF^ is the last checkpoint, in the shape that `git stash` reads.
	newest, err := objects.AsCommit(last.Commit, last.At)
	if err != nil {
		return git.ID{}, err
	}
	tree, commits, err := e.putTree(objects.Public)
	if err != nil {
		return git.ID{}, err
	}
	if !previous.IsZero() {
		// This parent keeps git from sending the untracked files again: a push skips only the files of direct parents.
		before, _ := odb.ReadCommit(objects.Public, previous) // readExport has accepted it
		if untracked, err := snapshot.UntrackedCommit(objects.Public, before.Parents[0]); err == nil {
			commits = append(commits, untracked)
		}
		commits = append(commits, previous)
	}
	parents, seen := []git.ID{newest}, map[git.ID]bool{newest: true}
	for _, commit := range commits {
		if !seen[commit] {
			parents, seen[commit] = append(parents, commit), true
		}
	}
	return odb.PutCommit(objects.Public, odb.CommitData{
		Tree: tree, Parents: parents, Time: last.At, Message: "viberevert: session " + e.ID,
	})
}

// putTree stores the export's tree. It also returns the commits that the export needs as parents.
func (e export) putTree(objects *odb.Batch) (tree git.ID, commits []git.ID, err error) {
	var steps snapshot.StepList
	marks := e.marks()
	for i, mark := range marks {
		if i > 0 && mark.Commit == marks[i-1].Commit {
			continue
		}
		outline, err := snapshot.ReadOutline(objects, mark.Commit)
		if err != nil {
			return tree, nil, err
		}
		if !outline.IsTree {
			commits = append(commits, mark.Commit)
			continue
		}
		commits = append(commits, outline.Commits...)
		if err := steps.Add(objects, mark.Commit, mark.Moment()); err != nil {
			return tree, nil, err
		}
	}
	list, listErr := steps.Put(objects)
	timeline, timelineErr := objects.Put(odb.Blob, e.encode())
	tree, err = odb.PutTree(objects, []odb.TreeEntry{
		{Name: exportFile, Mode: git.ModeFile, ID: timeline},
		{Name: exportSteps, Mode: git.ModeTree, ID: list},
	})
	return tree, commits, errors.Join(listErr, timelineErr, err)
}

// readExport reads an export from a remote, and trusts nothing in it. Its checkpoints are yet to be verified.
func readExport(store *odb.Store, id string, commitID git.ID) (e export, err error) {
	if store.TypeOf(commitID) != odb.Commit {
		return e, fmt.Errorf("object %s is not a commit", commitID)
	}
	commit, err := odb.ReadCommit(store, commitID)
	if err != nil {
		return e, err
	}
	files, err := odb.ReadTreeIDs(store, commit.Tree)
	if err != nil {
		return e, err
	}
	if size, found := store.Size(files[exportFile]); !found || size > maxExportSize {
		return e, fmt.Errorf("it has no %s of at most %d MiB", exportFile, maxExportSize>>20)
	}
	if err := store.View(files[exportFile], func(data []byte) error { return json.Unmarshal(data, &e) }); err != nil {
		return e, fmt.Errorf("its %s cannot be read: %w", exportFile, err)
	}
	if e.Format < 1 || e.Format > exportFormat {
		return e, fmt.Errorf("it has format %d, and this release reads up to format %d; upgrade git viberevert",
			e.Format, exportFormat)
	}
	complete, err := completeCheckpoints(store, commit.Parents, files[exportSteps])
	if err == nil && !e.isValid(id, complete) {
		err = errors.New("its timeline is not that of this session")
	}
	return e, err
}

// completeCheckpoints lists the checkpoints of an export that the fetch has brought whole. Git makes sure
// of that for the parents. A step is a tree, and counts only if each commit that it names is a parent.
func completeCheckpoints(store *odb.Store, parents []git.ID, list git.ID) (map[git.ID]bool, error) {
	complete := make(map[git.ID]bool, len(parents))
	for _, parent := range parents {
		complete[parent] = true
	}
	isNoParent := func(commit git.ID) bool { return !slices.Contains(parents, commit) }
	steps, err := snapshot.ListedSteps(store, list)
	for _, step := range steps {
		outline, err := snapshot.ReadOutline(store, step)
		if err != nil {
			return nil, err
		}
		complete[step] = !slices.ContainsFunc(outline.Commits, isNoParent)
	}
	return complete, err
}
