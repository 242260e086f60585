// Package stakes tells the gate what a call would destroy or reveal, whose that is, and
// whether a checkpoint holds it. It only reads.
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
	// Conversation is the key of the agent's. Without one, the newest open session stands in.
	Conversation string
}

// Assess implements stake.Assessor. What it cannot find out is Unknown, so it returns no error.
func (a Assessor) Assess(threats []stake.Threat) ([]stake.Finding, error) {
	look := &look{Assessor: a, project: policy.Locate(a.Dir), trees: map[string]*tree{}, roots: map[string]string{}}
	defer look.close()
	findings := make([]stake.Finding, len(threats))
	for i, threat := range threats {
		if err := look.assess(threat, &findings[i]); err != nil {
			findings[i].Merge(stake.Finding{Level: stake.Unknown, Cause: err.Error()})
		}
	}
	return findings, nil
}

// look is one assessment. It opens each tree, and reads it, at most once.
type look struct {
	Assessor
	project policy.Place
	trees   map[string]*tree  // by root; the outside store's is outsideRoot
	roots   map[string]string // of the tree that holds a folder
}

const outsideRoot = "/"

func (l *look) close() {
	for _, t := range l.trees {
		t.close()
	}
}

func (l *look) assess(threat stake.Threat, found *stake.Finding) error {
	switch threat.Kind {
	case stake.Files, stake.Trees, stake.Output, stake.Vendored, stake.Secret, stake.Worktree:
		for _, path := range threat.Paths {
			if err := l.assessPath(threat, path, found); err != nil {
				return err
			}
		}
		return nil
	}
	place := policy.Locate(threat.Dir)
	if place.GitDir == "" { // git will refuse
		return nil
	}
	t, err := l.open(place.Root)
	if err != nil {
		return err
	}
	switch threat.Kind {
	case stake.Edits:
		return t.edits(threat, found)
	case stake.Untracked:
		return t.untracked(threat, found)
	case stake.Reset:
		return t.reset(threat, found)
	case stake.Branches:
		return t.branches(threat.Refs, found)
	case stake.Stashes:
		return t.stashes(threat.Refs, found)
	case stake.Rewind:
		return t.rewind(threat.Source, found)
	}
	return fmt.Errorf("%q is no kind of threat; install both programs from the same release", threat.Kind)
}

func (l *look) assessPath(threat stake.Threat, path string, found *stake.Finding) error {
	if threat.Kind == stake.Worktree {
		return l.worktree(path, threat.Force, found)
	}
	root := l.rootAbove(path)
	if threat.Name != "" { // a search starts inside its folder
		root = l.rootAbove(path + "/any")
	}
	switch {
	case threat.Kind == stake.Secret:
		return l.secret(root, path, threat.Lines, found)
	case root == outsideRoot:
		return l.outside(threat, path, found)
	}
	t, err := l.open(root)
	if err != nil {
		return err
	}
	return t.deletion(threat, t.Relative(path), found)
}

// rootAbove finds the working tree whose checkpoint would hold a path.
func (l *look) rootAbove(path string) string {
	folder := filepath.Dir(path)
	if l.roots[folder] == "" {
		l.roots[folder] = outsideRoot
		if place := l.project.TreeAt(folder); place.GitDir != "" {
			l.roots[folder] = place.Root
		}
	}
	return l.roots[folder]
}

func (l *look) open(root string) (t *tree, err error) {
	if known := l.trees[root]; known != nil {
		return known, nil
	}
	t = &tree{spell: l.spell, commits: map[git.ID]*snapshot.View{}}
	if root == outsideRoot {
		t.Workspace, err = workspace.OpenOutside(l.outsideStore(), outsideRoot)
	} else {
		t.Workspace, err = workspace.OpenElsewhere(root)
	}
	if err != nil {
		return nil, err
	}
	l.trees[root] = t
	t.session = l.sessionIn(t.Workspace)
	return t, nil
}

func (l *look) outsideStore() string {
	if l.project.GitDir == "" {
		return workspace.OutsideStore(l.Dir, false)
	}
	return workspace.OutsideStore(l.project.CommonDir, true)
}

// sessionIn finds the session that records the conversation in a workspace, or returns nil.
func (l *look) sessionIn(w *workspace.Workspace) *session.Session {
	homeRoot := l.project.Root
	if l.project.GitDir == "" {
		homeRoot = outsideRoot
	}
	if w.Repo.Root == homeRoot && l.Conversation != "" {
		return session.ForConversation(w, l.Conversation)
	} else if w.Repo.Root == homeRoot {
		open, _ := session.ListOpen(w) // without one, all is the user's
		return append(open, nil)[0]
	}
	home, err := l.open(homeRoot)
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
func (l *look) spell(path string) string { return l.project.Name(path) }

// outside judges a path in no repository. A file that the call names is saved before it, and no folder is.
func (l *look) outside(threat stake.Threat, path string, found *stake.Finding) error {
	info, err := os.Lstat(path)
	name := l.spell(path)
	switch {
	case err != nil:
		return err
	case threat.Kind == stake.Output:
	case info.IsDir() && isEmpty(path):
	case info.IsDir():
		noteNotStored(found, name, "it is in no repository")
	case info.Size() > maxSavedFile:
		noteNotStored(found, name, "it is in no repository, and too large to be saved")
	case l.isOwnOutside(path):
		found.Note(stake.Own, name)
	default:
		found.Note(stake.Users, name)
	}
	return nil
}

func (l *look) isOwnOutside(path string) bool {
	t, err := l.open(outsideRoot)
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

// worktree judges `git worktree remove`, which takes the ignored files too.
func (l *look) worktree(path string, force bool, found *stake.Finding) error {
	place := policy.Locate(path)
	if place.Root != path || place.GitDir == place.CommonDir {
		if force { // git also takes the end of a path for the whole
			return errors.New("no linked working tree is at that path")
		}
		return nil
	}
	t, err := l.open(path)
	if errors.Is(err, git.ErrNoRepository) {
		return nil
	} else if err != nil {
		return err
	}
	all := stake.Threat{Dir: path, Staged: true, WithUntracked: true, WithIgnored: true, Submodules: true}
	return t.edits(all, found)
}
