package safecopy

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/plumbing/workspace"
)

var errDamaged = errors.New("the repository is damaged")

// findLoss compares a repository with the files that its copy lists. It fails with errDamaged if the
// repository has lost something that it needs. Git removes files all the time, so most that are gone prove
// nothing.
func (c *Copy) findLoss(w *workspace.Workspace, listed []file, now listing) error {
	has := func(name string) bool {
		_, isListed := now[filepath.Join(w.Repo.CommonDir, name)]
		return isListed
	}
	vital := []string{"HEAD", "config", "index", "viberevert/private/salt"}
	if !has("reftable") {
		vital = append(vital, "packed-refs")
	}
	var branches []string
	lostObjects := false
	for _, f := range listed {
		name, isInside := strings.CutPrefix(f.Path, c.CommonDir+"/")
		switch {
		case !isInside || f.Mode.IsDir() || f.Aside || has(name):
		case slices.Contains(vital, name):
			return fmt.Errorf("%w: %s is missing", errDamaged, filepath.Join(w.Repo.CommonDir, name))
		case strings.HasPrefix(name, git.BranchPrefix) && has("logs/"+name): // git deletes a reflog with its branch
			branches = append(branches, name)
		case strings.HasPrefix(name, "objects/") && !lostObjects:
			lostObjects = !c.isStoredElsewhere(w, f, has)
		}
	}
	if err := requireBranches(w.Repo, branches); err != nil || !lostObjects {
		return err
	}
	if err := w.Repo.CheckConnected(); err != nil {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	return nil
}

// isStoredElsewhere reports whether the repository still has the objects of a file that is gone, as after a repack.
func (c *Copy) isStoredElsewhere(w *workspace.Workspace, gone file, has func(name string) bool) bool {
	folder, name := filepath.Split(gone.Path)
	if id, notLoose := git.ParseID(filepath.Base(folder) + name); notLoose == nil {
		return w.Public.Has(id)
	}
	if stem, isPack := strings.CutSuffix(name, ".pack"); isPack {
		return !has("objects/pack/" + stem + ".idx") // if its index is gone too, the index is checked for both
	}
	return !strings.HasSuffix(name, ".idx") || w.Public.HasAllOf(c.path(contentFolder, gone.Content))
}

func requireBranches(repo *git.Repo, names []string) error {
	if len(names) == 0 {
		return nil
	}
	branches, err := repo.Refs(git.BranchPrefix)
	if err != nil {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	for _, name := range names {
		if !slices.ContainsFunc(branches, func(branch git.Ref) bool { return branch.Name == name }) {
			return fmt.Errorf("%w: the file of %s is missing", errDamaged, name)
		}
	}
	return nil
}
