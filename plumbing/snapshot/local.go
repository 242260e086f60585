package snapshot

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/git/odb"
)

// Local is the part of a state, besides its private files, that never leaves
// the machine. Each field names an object in the private store, or is zero.
type Local struct {
	GitFiles   git.ID
	Branches   git.ID
	UserIgnore git.ID // the content of core.excludesFile
	Exclude    git.ID // the globs of rollback.exclude
}

// PutLocal stores what Local names.
func (o Objects) PutLocal(files git.GitFiles, branches []git.Ref, userIgnore []byte, exclude []string) (Local, error) {
	var entries []odb.TreeEntry
	for name, data := range files {
		id, err := o.Private.Put(odb.Blob, data)
		if err != nil {
			return Local{}, err
		}
		entries = append(entries, odb.TreeEntry{Name: url.PathEscape(name), Mode: git.ModeFile, ID: id})
	}
	var tips, globs []byte
	for _, branch := range branches {
		tips = fmt.Appendf(tips, "%s %s\x00", branch.ID, branch.Name)
	}
	for _, glob := range exclude {
		globs = append(append(globs, glob...), 0)
	}
	var local Local
	var errs [4]error
	local.GitFiles, errs[0] = odb.PutTree(o.Private, entries)
	local.Branches, errs[1] = putUnlessEmpty(o.Private, tips)
	local.UserIgnore, errs[2] = putUnlessEmpty(o.Private, userIgnore)
	local.Exclude, errs[3] = putUnlessEmpty(o.Private, globs)
	return local, errors.Join(errs[:]...)
}

// GitFiles returns a node for each of a state's files in the git directory.
func (o Objects) GitFiles(local Local) (map[string]Node, error) {
	entries, err := odb.ReadTree(o.Private, local.GitFiles)
	nodes := make(map[string]Node, len(entries))
	for _, entry := range entries {
		name, err := url.PathUnescape(entry.Name)
		if err != nil {
			return nil, err
		}
		nodes[name] = Node{Kind: File, Content: entry.ID}
	}
	return nodes, err
}

// OperationCommits lists what a state's merge or rebase in progress needs.
func (o Objects) OperationCommits(local Local) ([]git.ID, error) {
	nodes, err := o.GitFiles(local)
	files := git.GitFiles{}
	for name, node := range nodes {
		if err == nil && git.IsOperationFile(name) {
			files[name], err = o.Private.Read(node.Content)
		}
	}
	return files.Commits(), err
}

// DiffGitFiles lists the files in the git directory that differ, sorted.
func (o Objects) DiffGitFiles(from, to Local) ([]Change, error) {
	if from.GitFiles == to.GitFiles {
		return nil, nil
	}
	before, err := o.GitFiles(from)
	if err != nil {
		return nil, err
	}
	after, err := o.GitFiles(to)
	names := maps.Clone(before)
	maps.Copy(names, after)
	var changes []Change
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if before[name] != after[name] {
			changes = append(changes, Change{Path: name, From: before[name], To: after[name]})
		}
	}
	return changes, err
}

// Branches returns the tip of each local branch that a state knows.
func (o Objects) Branches(state State) (map[string]git.ID, error) {
	lines, err := readLines(o.Private, state.Local.Branches)
	tips := make(map[string]git.ID, len(lines)+1)
	if state.Head.Branch != "" {
		tips[state.Head.Branch] = state.Head.Commit
	}
	for i := 0; err == nil && i < len(lines); i++ {
		hex, name, _ := strings.Cut(lines[i], " ")
		tips[name], err = git.ParseID(hex)
	}
	return tips, err
}

// UserIgnore returns the content that core.excludesFile had.
func (o Objects) UserIgnore(local Local) ([]byte, error) {
	return readUnlessZero(o.Private, local.UserIgnore)
}

// Exclude returns the globs that rollback.exclude had.
func (o Objects) Exclude(local Local) ([]string, error) { return readLines(o.Private, local.Exclude) }
