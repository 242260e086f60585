package health

import (
	"fmt"
	"slices"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/inventory"
	"viberevert/plumbing/prune"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// Further kinds of damage.
const (
	RewrittenRef Kind = "rewritten-ref"
	FailedPrune  Kind = "failed-prune"
)

// rewrittenRefs lists the refs of a session that a tool such as git filter-branch has moved, each with the
// commit that it should point to.
func rewrittenRefs(w *workspace.Workspace, r *inventory.Record) (refs []Repaired) {
	if r.Session == nil {
		return nil
	}
	start, steps := workspace.SessionRefs+r.ID, workspace.StepRefs+r.ID
	link := r.Marks[len(r.Marks)-1].Link
	if tip := r.Refs[start]; !tip.IsZero() && tip != r.Session.Start {
		refs = append(refs, Repaired{Ref: start, To: r.Session.Start})
	}
	if tip := r.Refs[steps]; !tip.IsZero() && !link.IsZero() && isRewriteOf(w, tip, link) {
		refs = append(refs, Repaired{Ref: steps, To: link})
	}
	return refs
}

// isRewriteOf reports whether tip is a rewritten version of link. A kill can also leave the ref at an earlier
// or a later link, but that has another message.
func isRewriteOf(w *workspace.Workspace, tip, link git.ID) bool {
	if tip == link {
		return false
	}
	found, _ := odb.ReadCommit(w.Public, tip) // a broken ref has its own report
	original, err := odb.ReadCommit(w.Public, link)
	return err != nil || found.Message == original.Message || len(found.Parents) < min(len(original.Parents), 2)
}

// rewriteDamage explains a session whose refs were rewritten.
func rewriteDamage(w *workspace.Workspace, r *inventory.Record) (_ Damage, found bool) {
	if len(rewrittenRefs(w, r)) == 0 {
		return Damage{}, false
	}
	const cause = "A rewrite of history, as by git filter-branch or filter-repo, has changed the refs of this session"
	drop := "If the rewrite was to erase something, run `git viberevert drop " + r.ID + " --apply`: " +
		"the steps may still hold it."
	if len(restorableRefs(w, r)) > 0 {
		return Damage{RewrittenRef, r.ID, cause + ", so git gc will remove its checkpoints.",
			"Run `git viberevert doctor --repair` to keep the session, and the old commits under it. " + drop}, true
	}
	return Damage{RewrittenRef, r.ID, cause + ", and git has removed its checkpoints.",
		fmt.Sprintf("`git viberevert rollback %s` leads to its start as rewritten. %s",
			workspace.StartID(r.ID), drop)}, true
}

// restorableRefs are the rewrittenRefs, if all the objects that they reached are still there. A ref with
// missing objects would make git's gc fail.
func restorableRefs(w *workspace.Workspace, r *inventory.Record) []Repaired {
	refs := rewrittenRefs(w, r)
	if len(refs) == 0 || snapshot.RequireCommits(w.Public, r.Session.Start) != nil {
		return nil
	}
	var tips []git.ID
	for _, ref := range refs {
		tips = append(tips, ref.To)
	}
	needed, err := w.Repo.ObjectsOnlyIn(workspace.RefPrefix, tips)
	isMissing := func(id git.ID) bool { return !w.Public.Has(id) }
	if err != nil || slices.ContainsFunc(append(needed, tips...), isMissing) {
		return nil
	}
	return refs
}

// failedPrune reports why the last automatic prune failed.
func failedPrune(w *workspace.Workspace) []Damage {
	cause := prune.LastFailure(w)
	if cause == "" {
		return nil
	}
	return []Damage{{FailedPrune, "automatic prune", "The daily prune failed, so old records pile up: " + cause,
		"Remove the cause, and run `git viberevert prune --apply`."}}
}
