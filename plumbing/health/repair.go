package health

import (
	"path"
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/plumbing/inventory"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// Repaired is a ref that was set again, or removed if To is zero.
type Repaired struct {
	Ref string
	To  git.ID
}

// Repair points each broken or missing ref at its commit, and removes the ref if that is lost.
func Repair(w *workspace.Workspace) ([]Repaired, error) {
	unlock, err := w.Lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	broken, err := brokenRefs(w)
	if err != nil {
		return nil, err
	}
	// Search before the broken refs are removed: their names are all that says what to look for.
	repaired, err := findCommits(w, broken)
	if err != nil {
		return nil, err
	}
	for _, name := range broken {
		if err := w.Repo.RemoveBrokenRef(name); err != nil {
			return nil, err
		}
	}
	if err := setRefs(w, repaired); err != nil {
		return nil, err
	}
	records, err := inventory.List(w)
	if err != nil {
		return nil, err
	}
	var restored []Repaired
	for _, r := range records {
		for _, ref := range append(missingRefs(r), restorableRefs(w, r)...) {
			if w.Public.Has(ref.To) {
				restored = append(restored, ref)
				repaired = slices.DeleteFunc(repaired, func(earlier Repaired) bool { return earlier.Ref == ref.Ref })
			}
		}
	}
	return append(repaired, restored...), setRefs(w, restored)
}

func setRefs(w *workspace.Workspace, refs []Repaired) error {
	var updates []git.RefUpdate
	for _, ref := range refs {
		updates = append(updates, git.RefUpdate{Name: ref.Ref, To: ref.To})
	}
	return w.AdoptRefs("viberevert: repair", updates...)
}

// brokenRefs names our refs that hold no id, or that of an object which is gone.
func brokenRefs(w *workspace.Workspace) ([]string, error) {
	broken, err := w.Repo.BrokenRefs(workspace.RefPrefix)
	if err != nil {
		return nil, err
	}
	refs, err := w.Repo.Refs(workspace.RefPrefix)
	for _, ref := range refs {
		if !w.Public.Has(ref.ID) && !slices.Contains(broken, ref.Name) {
			broken = append(broken, ref.Name)
		}
	}
	return broken, err
}

// missingRefs lists the refs that a session's timeline needs, and that do not exist.
func missingRefs(r *inventory.Record) []Repaired {
	if r.Session == nil {
		return nil
	}
	wanted := []Repaired{
		{workspace.SessionRefs + r.ID, r.Session.Start}, {workspace.StepRefs + r.ID, r.Marks[len(r.Marks)-1].Link},
	}
	return slices.DeleteFunc(wanted, func(ref Repaired) bool { return ref.To.IsZero() || !r.Refs[ref.Ref].IsZero() })
}

// findCommits searches all commits for the checkpoints that the refs stood for. Each has its id in its message.
func findCommits(w *workspace.Workspace, refs []string) ([]Repaired, error) {
	if len(refs) == 0 {
		return nil, nil
	}
	commits, err := w.Repo.AllCommits()
	byID := map[string]git.ID{}
	for _, commit := range commits {
		label, _, notOurs := snapshot.ReadLabel(w.Public, commit)
		if notOurs == nil && snapshot.RequireCommits(w.Public, commit) == nil {
			byID[label.ID] = commit
		}
	}
	found := make([]Repaired, len(refs))
	for i, name := range refs {
		id := path.Base(name)
		if strings.HasPrefix(name, workspace.SessionRefs) {
			id = workspace.StartID(id)
		}
		found[i] = Repaired{Ref: name, To: byID[id]}
	}
	return found, err
}
