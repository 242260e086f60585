// Package stakes tells the gate what a call would destroy or reveal, whose that is, and whether a checkpoint
// saves it. It only reads.
//
// Start at Assessor.Assess, which answers the threats of rules/stake. Each assess method adds what would be
// lost to a Finding. own.go works out which files are only the session's work.
package stakes

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
	"viberevert/rules/policy"
	"viberevert/rules/stake"
)

// Assessor answers for a conversation that is recorded in Dir.
type Assessor struct {
	Dir string
	// Conversation is the key of the agent's conversation. If it is empty, the newest open session stands in.
	Conversation string
}

// Assess implements stake.Assessor. What it cannot find out is Unknown, so it returns no error.
func (a Assessor) Assess(threats []stake.Threat) ([]stake.Finding, error) {
	run := &assessment{
		Assessor: a, project: policy.Locate(a.Dir), trees: map[string]*tree{}, roots: map[string]string{},
	}
	defer run.close()
	findings := make([]stake.Finding, len(threats))
	for i, threat := range threats {
		if err := run.assess(threat, &findings[i]); err != nil {
			findings[i].Merge(stake.Finding{Level: stake.Unknown, Cause: err.Error()})
		}
	}
	return findings, nil
}

// assessment is one call of Assess. It opens and reads each tree at most once.
type assessment struct {
	Assessor
	project policy.Place
	trees   map[string]*tree  // by root; the outside store's is outsideRoot
	roots   map[string]string // maps a folder to the root of the tree that holds it
}

const outsideRoot = "/"

func (a *assessment) close() {
	for _, t := range a.trees {
		t.close()
	}
}

func (a *assessment) assess(threat stake.Threat, found *stake.Finding) error {
	switch threat.Kind {
	case stake.Files, stake.Trees, stake.Output, stake.Vendored, stake.Secret, stake.Worktree:
		for _, path := range threat.Paths {
			if err := a.assessPath(threat, path, found); err != nil {
				return err
			}
		}
		return nil
	}
	place := policy.Locate(threat.Dir)
	if place.GitDir == "" { // git will refuse
		return nil
	}
	t, err := a.open(place.Root)
	if err != nil {
		return err
	}
	switch threat.Kind {
	case stake.Edits:
		return t.assessEdits(threat, found)
	case stake.Untracked:
		return t.assessClean(threat, found)
	case stake.Reset:
		return t.assessReset(threat, found)
	case stake.Branches:
		return t.assessBranches(threat.Refs, found)
	case stake.Stashes:
		return t.assessStashes(threat.Refs, found)
	case stake.Rewind:
		return t.assessRewind(threat.Source, found)
	}
	return fmt.Errorf("%q is no kind of threat; install both programs from the same release", threat.Kind)
}

func (a *assessment) assessPath(threat stake.Threat, path string, found *stake.Finding) error {
	if threat.Kind == stake.Worktree {
		return a.assessWorktreeRemoval(path, threat.Force, found)
	}
	root := a.rootAbove(path)
	if threat.Name != "" { // a search starts inside its folder
		root = a.rootAbove(path + "/any")
	}
	switch {
	case threat.Kind == stake.Secret:
		return a.assessSecret(root, path, threat.Lines, found)
	case root == outsideRoot:
		return a.assessOutside(threat, path, found)
	}
	t, err := a.open(root)
	if err != nil {
		return err
	}
	return t.assessDeletion(threat, t.Relative(path), found)
}

// rootAbove finds the working tree whose checkpoint would hold a path.
func (a *assessment) rootAbove(path string) string {
	folder := filepath.Dir(path)
	if a.roots[folder] == "" {
		a.roots[folder] = outsideRoot
		if place := a.project.TreeAt(folder); place.GitDir != "" {
			a.roots[folder] = place.Root
		}
	}
	return a.roots[folder]
}

func (a *assessment) open(root string) (t *tree, err error) {
	if known := a.trees[root]; known != nil {
		return known, nil
	}
	t = &tree{spell: a.spell, commits: map[git.ID]*snapshot.View{}}
	if root == outsideRoot {
		t.Workspace, err = workspace.OpenOutside(a.outsideStore(), outsideRoot)
	} else {
		t.Workspace, err = workspace.OpenElsewhere(root)
	}
	if err != nil {
		return nil, err
	}
	a.trees[root] = t
	t.session = a.sessionIn(t.Workspace)
	return t, nil
}

func (a *assessment) outsideStore() string {
	if a.project.GitDir == "" {
		return workspace.OutsideStore(a.Dir, false)
	}
	return workspace.OutsideStore(a.project.CommonDir, true)
}

// sessionIn finds the session that records the conversation in a workspace, or returns nil.
func (a *assessment) sessionIn(w *workspace.Workspace) *session.Session {
	homeRoot := a.project.Root
	if a.project.GitDir == "" {
		homeRoot = outsideRoot
	}
	if w.Repo.Root == homeRoot && a.Conversation != "" {
		return session.ForConversation(w, a.Conversation)
	} else if w.Repo.Root == homeRoot {
		open, _ := session.ListOpen(w) // without one, all is the user's
		return append(open, nil)[0]
	}
	home, err := a.open(homeRoot)
	if err != nil || home.session == nil {
		return nil
	}
	ids := []string{home.session.ID}
	for _, guest := range home.session.Guests {
		ids = append(ids, guest.ID)
	}
	for _, id := range ids {
		if s, err := session.Load(w, id); err == nil {
			return s
		}
	}
	return nil
}

// spell writes an absolute path as the project's user would.
func (a *assessment) spell(path string) string { return a.project.Name(path) }

// assessOutside handles a path in no repository. A file that the call names is saved before the call, but a
// folder is not.
func (a *assessment) assessOutside(threat stake.Threat, path string, found *stake.Finding) error {
	info, err := os.Lstat(path)
	name := a.spell(path)
	switch {
	case err != nil:
		return err
	case threat.Kind == stake.Output:
	case info.IsDir() && isEmpty(path):
	case info.IsDir():
		noteNotStored(found, name, "it is in no repository")
	case info.Size() > maxSavedFile:
		noteNotStored(found, name, "it is in no repository, and too large to be saved")
	case a.isOwnOutside(path):
		found.Note(stake.Own, name)
	default:
		found.Note(stake.Users, name)
	}
	return nil
}

func (a *assessment) isOwnOutside(path string) bool {
	t, err := a.open(outsideRoot)
	if err != nil {
		return false
	}
	entry, err := t.at(t.Relative(path))
	return err == nil && t.workOn(t.Relative(path)).made(t.Relative(path), entry.Node)
}

func isEmpty(folder string) bool {
	entries, err := os.ReadDir(folder)
	return err == nil && !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return !entry.IsDir() || !isEmpty(filepath.Join(folder, entry.Name()))
	})
}

func noteNotStored(found *stake.Finding, name, cause string) {
	found.Merge(stake.Finding{Level: stake.NotStored, Names: []string{name}, Count: 1, Cause: cause})
}

// assessWorktreeRemoval handles `git worktree remove`, which deletes the ignored files too.
func (a *assessment) assessWorktreeRemoval(path string, force bool, found *stake.Finding) error {
	place := policy.Locate(path)
	if place.Root != path || place.GitDir == place.CommonDir {
		if force { // git also accepts the end of a worktree's path
			return errors.New("no linked working tree is at that path")
		}
		return nil
	}
	t, err := a.open(path)
	if errors.Is(err, git.ErrNoRepository) {
		return nil
	} else if err != nil {
		return err
	}
	all := stake.Threat{Dir: path, Staged: true, WithUntracked: true, WithIgnored: true, Submodules: true}
	return t.assessEdits(all, found)
}
