// Package purge removes all that recording has left in a repository, and for it in the user's state folder.
// Prepare makes a Plan, and Plan.Apply carries it out.
package purge

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"viberevert/git"
	"viberevert/plumbing/prune"
	"viberevert/plumbing/restore"
	"viberevert/plumbing/safecopy"
	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
)

// settingKeys matches our settings, and the hooks that we put into git's config.
const settingKeys = `^(viberevert\.|hook\.viberevert)`

// Plan is what a purge removes.
type Plan struct {
	Refs     []git.Ref
	Sessions int
	// LostCommits are those of the project that nothing but our refs reaches.
	LostCommits []git.LogEntry
	// Folders hold the state of the working trees, and the files that were saved outside them.
	Folders  []string
	Settings []git.ConfigSection
	SafeCopy *safecopy.Copy // nil if there is none
	// Obstacle is work in progress that needs what would go.
	Obstacle error

	workspace *workspace.Workspace
}

// Prepare finds what a purge would remove. It writes nothing.
func Prepare(w *workspace.Workspace) (*Plan, error) {
	p := &Plan{workspace: w, SafeCopy: safecopy.Of(w.Repo)}
	trees, err := w.Linked()
	if err != nil {
		return nil, err
	}
	p.Folders = slices.DeleteFunc(p.allFolders(trees), func(folder string) bool {
		_, err := os.Lstat(folder)
		return err != nil
	})
	for _, tree := range trees {
		p.Obstacle = errors.Join(p.Obstacle, obstacleIn(tree))
	}
	ids, _ := session.IDs(w) // they are only counted
	p.Sessions = len(ids)
	if p.Settings, err = w.Repo.ConfigSections(settingKeys); err != nil {
		return nil, err
	}
	if p.Refs, err = w.Repo.Refs(workspace.RefPrefix); err != nil {
		return nil, err
	}
	p.LostCommits, _ = prune.OnlyInRecords(w) // damage must not prevent a purge
	return p, nil
}

// allFolders lists our folders. The one that holds the lock comes last, so that it is removed last.
func (p *Plan) allFolders(trees []*workspace.Workspace) []string {
	folders := []string{workspace.OutsideStore(p.workspace.Repo.CommonDir, true)}
	for _, tree := range slices.Backward(trees) {
		folders = append(folders, tree.OwnPath())
	}
	return folders
}

func obstacleIn(tree *workspace.Workspace) error {
	if name, _ := restore.Interrupted(tree); name != "" {
		return errors.New("a rollback was interrupted, and `git viberevert status` says how to finish it")
	}
	if active, _ := session.Active(tree); active != nil {
		return fmt.Errorf("session %s is still being recorded; `git viberevert end` closes it", active.ID)
	}
	return nil
}

// IsEmpty reports whether there is nothing to remove.
func (p *Plan) IsEmpty() bool {
	return len(p.Refs)+len(p.Folders)+len(p.Settings) == 0 && p.SafeCopy == nil
}

// Apply removes it all. After a kill, a second purge finds the rest.
func (p *Plan) Apply() error {
	w := p.workspace
	unlock, err := w.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	// Remove the safe copy first, while the repository's tag still names it. Remove it again at the end, in
	// case an update was under way.
	safeCopy := safecopy.Of(w.Repo)
	removeCopy := func() error {
		if safeCopy == nil {
			return nil
		}
		return safeCopy.Remove()
	}
	for _, step := range []func() error{removeCopy, p.removeRefs, p.removeSettings, p.removeFolders, removeCopy} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) removeRefs() error {
	repo := p.workspace.Repo
	broken, err := repo.BrokenRefs(workspace.RefPrefix)
	for _, name := range broken {
		err = errors.Join(err, repo.RemoveBrokenRef(name))
	}
	refs, listErr := repo.Refs(workspace.RefPrefix)
	if err := errors.Join(err, listErr); err != nil {
		return err
	}
	deletions := make([]git.RefUpdate, len(refs))
	for i, ref := range refs {
		deletions[i] = git.RefUpdate{Name: ref.Name}
	}
	if err := repo.UpdateRefs("viberevert: purge", deletions...); err != nil {
		return err
	}
	// Git leaves the folders of refs and of their logs.
	return errors.Join(
		os.RemoveAll(filepath.Join(repo.CommonDir, workspace.RefPrefix)),
		os.RemoveAll(filepath.Join(repo.CommonDir, "logs", workspace.RefPrefix)))
}

func (p *Plan) removeSettings() error {
	sections, err := p.workspace.Repo.ConfigSections(settingKeys)
	for _, section := range sections {
		err = errors.Join(err, p.workspace.Repo.RemoveConfigSection(section))
	}
	return err
}

func (p *Plan) removeFolders() error {
	trees, err := p.workspace.Linked()
	if err != nil {
		return err
	}
	for _, tree := range trees {
		tree.StopMonitor()
	}
	err = p.workspace.Public.ForgetOwnPacks()
	for _, folder := range p.allFolders(trees) {
		err = errors.Join(err, os.RemoveAll(folder))
	}
	return err
}
