package prune

import (
	"maps"
	"slices"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/inventory"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// usage is the disk space that our records alone take in both stores, assuming that some actions are done.
// Records share objects, so it counts how many records need each object.
type usage struct {
	total int64

	workspace *workspace.Workspace
	sizes     map[object]int64
	needed    map[object]int
	byRecord  map[*inventory.Record][]object
	children  map[git.ID][]git.ID // of the public objects that were read
}

type object struct {
	id      git.ID
	private bool
}

func measure(w *workspace.Workspace, records []*inventory.Record) (*usage, error) {
	u := &usage{
		workspace: w, sizes: map[object]int64{}, needed: map[object]int{},
		byRecord: map[*inventory.Record][]object{}, children: map[git.ID][]git.ID{},
	}
	private, err := w.Private.Sizes()
	if err != nil {
		return nil, err
	}
	public, err := publicSizes(w, records)
	if err != nil {
		return nil, err
	}
	for id, size := range private {
		u.sizes[object{id: id, private: true}] = size
	}
	for id, size := range public {
		u.sizes[object{id: id}] = size
	}
	for _, r := range records {
		u.assume(Action{Record: r})
	}
	return u, nil
}

// publicSizes has the objects that the records reach, and the project's own refs do not.
func publicSizes(w *workspace.Workspace, records []*inventory.Record) (map[git.ID]int64, error) {
	var tips []git.ID
	ancestry := map[git.ID]bool{}
	for checkpoint := range inventory.Checkpoints(records) {
		if snapshot.RequireCommits(w.Public, checkpoint) != nil {
			continue // what is missing takes no room
		}
		outline, _ := snapshot.ReadOutline(w.Public, checkpoint) // it was just read
		tips = append(tips, checkpoint)
		for _, commit := range outline.Commits {
			ancestry[commit] = true
		}
	}
	ours, err := w.Repo.CommitsOnlyIn(workspace.RefPrefix, slices.Collect(maps.Keys(ancestry)))
	if err != nil {
		return nil, err
	}
	for _, commit := range ours {
		delete(ancestry, commit)
	}
	// Git does not know which commit a step stands on, and would count that commit's files.
	var projectTrees []git.ID
	for id := range ancestry {
		commit, _ := odb.ReadCommit(w.Public, id) // git has just read it
		projectTrees = append(projectTrees, commit.Tree)
	}
	return w.Repo.SizesOnlyIn(workspace.RefPrefix, append(tips, ours...), projectTrees)
}

// assume updates the total as if an action were done. It replaces any earlier assumption about that record.
func (u *usage) assume(action Action) {
	for _, o := range u.byRecord[action.Record] {
		u.needed[o]--
		if u.needed[o] == 0 {
			u.total -= u.sizes[o]
		}
	}
	u.byRecord[action.Record] = u.objectsAfter(action)
	for _, o := range u.byRecord[action.Record] {
		u.needed[o]++
		if u.needed[o] == 1 {
			u.total += u.sizes[o]
		}
	}
}

// objectsAfter lists the objects that a record still needs after an action.
func (u *usage) objectsAfter(action Action) (objects []object) {
	if action.Removes {
		return nil
	}
	checkpoints := action.Checkpoints
	if action.Thinned != nil {
		checkpoints = session.Checkpoints(action.Thinned)
	}
	public, private := map[git.ID]bool{}, u.workspace.Reader().PrivateSet()
	for _, checkpoint := range checkpoints {
		ancestry, _ := snapshot.ReadAncestry(u.workspace.Public, checkpoint) // what is missing takes no room
		for _, id := range append(ancestry.Commits, checkpoint) {
			u.walk(id, public)
		}
		if !action.Releases {
			_ = private.Add(checkpoint)
		}
	}
	for id := range public {
		objects = append(objects, object{id: id})
	}
	for id := range private.Live {
		objects = append(objects, object{id: id, private: true})
	}
	return objects
}

func (u *usage) walk(id git.ID, seen map[git.ID]bool) {
	if seen[id] || !u.takesRoom(id) {
		return
	}
	seen[id] = true
	if _, read := u.children[id]; !read {
		u.children[id] = u.readChildren(id)
	}
	for _, child := range u.children[id] {
		u.walk(child, seen)
	}
}

// takesRoom is false for an object that the project's own refs keep anyway.
func (u *usage) takesRoom(public git.ID) bool { return u.sizes[object{id: public}] > 0 }

// readChildren lists the objects that a commit or tree names. A damaged one names none.
func (u *usage) readChildren(id git.ID) (children []git.ID) {
	switch store := u.workspace.Public; store.TypeOf(id) {
	case odb.Commit:
		commit, _ := odb.ReadCommit(store, id)
		return append(commit.Parents, commit.Tree)
	case odb.Tree:
		entries, _ := odb.ReadTree(store, id)
		for _, entry := range entries {
			if u.takesRoom(entry.ID) {
				children = append(children, entry.ID)
			}
		}
	}
	return children
}
