package privacy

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

// Taint is a private file in a commit that the user has not made, or has taken back.
type Taint struct {
	Commit git.ID
	Path   string
}

// history tells the user's own commits from the others. Only the user's commit lets a private file leave.
type history struct {
	workspace *workspace.Workspace
	unpushed  map[git.ID]bool
	// suspects are the unpushed commits that an agent made, or that no branch or tag reaches.
	suspects map[git.ID]bool
	// usersTree is the tree of HEAD, or of its latest ancestor that is no suspect.
	usersTree git.ID
	taints    map[git.ID]Taint // zero for a commit that was found clean
	anyTaint  bool
}

func readHistory(w *workspace.Workspace, records []*inventory.Record, published []git.ID) (*history, error) {
	head, err := w.Repo.Head()
	if err != nil {
		return nil, err
	}
	ancestries := map[git.ID]bool{}
	for checkpoint := range inventory.Checkpoints(records) {
		ancestry, _ := snapshot.ReadAncestry(w.Public, checkpoint) // a damaged one does not leave
		maps.Copy(ancestries, setOf(ancestry.Commits))
	}
	tips := slices.Collect(maps.Keys(ancestries))
	unpushed, err := w.Repo.Unpushed(tips, published)
	if err != nil {
		return nil, err
	}
	abandoned, err := w.Repo.Abandoned(tips, published)
	if err != nil {
		return nil, err
	}
	h := &history{workspace: w, unpushed: setOf(unpushed), suspects: setOf(abandoned), taints: map[git.ID]Taint{}}
	for _, r := range records {
		if err := h.suspectAgent(r); err != nil {
			return nil, err
		}
	}
	h.usersTree = h.treeBeforeSuspects(head.Commit)
	return h, nil
}

// suspectAgent adds to the suspects the commits that a session has made, or may have.
func (h *history) suspectAgent(r *inventory.Record) error {
	if r.Session == nil {
		return nil
	}
	userWorksToo := r.Session.Kind == session.Manual || r.Session.Kind == session.Watch
	if userWorksToo || !h.movesToUnpushed(r) {
		return nil
	}
	objects := h.workspace.Reader()
	for _, tree := range r.Session.Trees() {
		spans, _ := r.Session.In(tree).Spans(session.Query{Objects: objects}) // a damaged one does not leave
		for _, span := range spans {
			from, to := span.From.Head.Commit, span.To.Head.Commit
			if !span.OwnsHead || from == to || !h.unpushed[to] {
				continue
			}
			branches, _ := objects.Branches(span.From) // a fetched state knows none
			made, err := h.workspace.Repo.Unpushed([]git.ID{to}, append(slices.Collect(maps.Values(branches)), from))
			if err != nil {
				return err
			}
			maps.Copy(h.suspects, setOf(slices.DeleteFunc(made, func(id git.ID) bool { return !h.unpushed[id] })))
		}
	}
	return nil
}

// movesToUnpushed reports whether a session came upon an unpushed commit. Most do not, and need no closer look.
func (h *history) movesToUnpushed(r *inventory.Record) bool {
	start, _ := snapshot.ReadAncestry(h.workspace.Public, r.Session.Start) // a damaged one does not leave
	isNew := func(commit git.ID) bool { return h.unpushed[commit] && !slices.Contains(start.Commits, commit) }
	return slices.ContainsFunc(r.Checkpoints, func(checkpoint git.ID) bool {
		ancestry, _ := snapshot.ReadAncestry(h.workspace.Public, checkpoint)
		return slices.ContainsFunc(ancestry.Commits, isNew)
	})
}

func (h *history) treeBeforeSuspects(id git.ID) git.ID {
	for {
		commit, _ := odb.ReadCommit(h.workspace.Public, id) // there is none before the first
		if !h.suspects[id] {
			return commit.Tree
		}
		if len(commit.Parents) == 0 {
			return git.ID{}
		}
		id = commit.Parents[0]
	}
}

// findTaints finds the suspects that bring a private file.
func (h *history) findTaints(sieve *snapshot.Sieve) {
	for commit := range h.suspects {
		// A commit that cannot be read is stopped by the scan for secrets.
		if withheld, _ := sieve.Commit(commit); len(withheld) > 0 {
			h.taints[commit], h.anyTaint = Taint{Commit: commit, Path: withheld[0]}, true
		}
	}
}

// taint finds the taint of a commit, or else of an unpushed ancestor.
func (h *history) taint(id git.ID) (Taint, bool) {
	taint, known := h.taints[id]
	mayInherit := h.anyTaint && h.unpushed[id]
	if !known && mayInherit {
		commit, _ := odb.ReadCommit(h.workspace.Public, id) // git has just listed it
		for i := 0; i < len(commit.Parents) && taint.Path == ""; i++ {
			taint, _ = h.taint(commit.Parents[i])
		}
		h.taints[id] = taint
	}
	return taint, taint.Path != ""
}
