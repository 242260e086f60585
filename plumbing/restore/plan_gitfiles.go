package restore

import (
	"maps"
	"slices"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
)

// planGitFiles does for the git directory what planFiles does for the working tree.
func (p *planner) planGitFiles() error {
	if p.Select != nil {
		return nil
	}
	present, err := p.objects.GitFiles(p.now.Local)
	if err != nil {
		return err
	}
	headStaysElsewhere := p.KeepCommits && p.now.Head != p.goal.Head
	byPath := historiesOf(p.deltas, func(d Delta) []snapshot.Change { return d.GitFiles })
	for _, name := range slices.Sorted(maps.Keys(byPath)) {
		// A merge or rebase in progress makes sense only on the HEAD that it was begun on.
		if git.IsOperationFile(name) && headStaysElsewhere {
			continue
		}
		history := byPath[name]
		if commit, isStash := git.StashedCommit(name); isStash {
			// A stash that the session made stays, as a new branch does.
			if history.goal().Kind == snapshot.Absent {
				continue
			}
			if p.objects.Public.Require(commit) != nil {
				p.lose(GitDirLabel+name, collected)
				continue
			}
		}
		for i := range history {
			history[i].Path = GitDirLabel + name
		}
		result, err := p.merge(present[name], history)
		if err != nil {
			return err
		}
		if !result.SameOnDisk(present[name]) {
			edit := snapshot.Change{Path: name, From: present[name], To: result}
			p.plan.GitFiles = append(p.plan.GitFiles, edit)
		}
	}
	return nil
}

// GitDirLabel stands before a path in the git directory wherever users see one.
const GitDirLabel = ".git/"

const collected = "cannot come back, since git has collected its commit"
