package restore

import (
	"path"
	"slices"
	"strings"

	"viberevert/plumbing/snapshot"
)

// spared maps the paths that a rollback must not touch to the reason.
func (p *planner) spared() (map[string]string, error) {
	reasons := map[string]string{}
	if err := p.spareDanglingGitFiles(reasons); err != nil {
		return nil, err
	}
	if p.replay || p.spareNothing {
		return reasons, nil
	}
	var deletions []snapshot.Change
	for name, history := range p.histories {
		present, err := p.current.At(name)
		if err != nil {
			return nil, err
		}
		isDeletion := history.goal().Kind == snapshot.Absent && present.Kind != snapshot.Absent
		if isDeletion && !p.isInReplacedFolder(name) {
			deletions = append(deletions, snapshot.Change{Path: name, From: present.Node})
		}
	}
	if err := p.spareNewRepositories(deletions, reasons); err != nil {
		return nil, err
	}
	return reasons, p.spareIgnored(deletions, reasons)
}

// spareDanglingGitFiles does not restore the `.git` file of a submodule whose
// git directory is gone. Such a file would make `git status` fail.
func (p *planner) spareDanglingGitFiles(reasons map[string]string) error {
	for name, history := range p.histories {
		if path.Base(name) != ".git" || history.goal().Kind != snapshot.File {
			continue
		}
		content, err := p.objects.ReadContent(history.goal())
		if err != nil {
			return err
		}
		if link := p.repo.submoduleLink(path.Dir(name), content); !link.exists {
			reasons[name] = "not restored, since the git directory that it points to is gone"
		} else if link.otherFolder != "" {
			p.note("The submodule in %s still takes %s for its folder. "+
				"Set core.worktree in %s/config back, before you remove that one.",
				path.Dir(name), link.otherFolder, link.gitDir)
		}
	}
	return nil
}

// isInReplacedFolder reports whether a path lies in a folder that a restored file replaces.
func (p *planner) isInReplacedFolder(name string) bool {
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if history := p.histories[folder]; history != nil && history.goal().HasContent() {
			return true
		}
	}
	return false
}

// spareNewRepositories keeps a new nested repository whole, since its git directory must stay anyway.
func (p *planner) spareNewRepositories(deletions []snapshot.Change, reasons map[string]string) error {
	slices.SortFunc(deletions, func(a, b snapshot.Change) int { return strings.Compare(a.Path, b.Path) })
	for _, deletion := range deletions {
		if reason := reasons[path.Dir(deletion.Path)]; reason != "" {
			reasons[deletion.Path] = reason
		} else if deletion.From.Kind == snapshot.Folder {
			gitDir, err := p.current.At(deletion.Path + "/.git")
			if err != nil {
				return err
			}
			if gitDir.Kind != snapshot.Absent {
				reasons[deletion.Path] = "kept, since it is a repository of its own"
			}
		}
	}
	return nil
}
