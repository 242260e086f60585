package restore

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/git"
)

const headChoices = "--keep-commits restores the files and leaves HEAD where it is; --force moves HEAD too"

// planRefs decides where HEAD and the branches go, unless somebody has moved them since.
func (p *planner) planRefs() error {
	if p.refs == nil || p.KeepCommits || p.Select != nil {
		return nil
	}
	tips, err := p.objects.Branches(p.now)
	if err != nil {
		return err
	}
	elsewhere, err := p.checkedOutElsewhere()
	if err != nil {
		return err
	}
	move := &RefDelta{From: p.now.Head, To: p.refs.To}
	movedSince := pointer(p.now.Head) != pointer(p.refs.From) && pointer(p.now.Head) != pointer(p.refs.To)
	changes := move.From != move.To
	for _, branch := range p.refs.Branches {
		tip, carriesHead := tips[branch.Name], branch.Name == p.refs.From.Branch || branch.Name == p.refs.To.Branch
		if branch.From == branch.To && branch.Name != p.refs.To.Branch {
			movedSince = movedSince || tip != branch.To && branch.Name == p.now.Head.Branch
			branch.To = tip
		} else if tip != branch.From && tip != branch.To && (!p.Force || !carriesHead) {
			movedSince = movedSince || carriesHead
			branch.To = tip
		}
		needed := branch.Name == move.To.Branch && (tip != branch.To || branch.Name != move.From.Branch)
		if obstacle := p.obstacleTo(branch, tips, elsewhere); obstacle != "" && needed {
			p.refuse(Refusal{Code: HeadMismatch, Message: fmt.Sprintf("%s %s; --keep-commits restores the files alone", branch.Name, obstacle)})
		} else if obstacle != "" && tip != branch.To {
			p.plan.Left = append(p.plan.Left, Left{Path: GitDirLabel + branch.Name, Reason: obstacle, Lost: obstacle == collected})
			branch.To = tip
		}
		move.Branches = append(move.Branches, BranchChange{Name: branch.Name, From: tip, To: branch.To})
		changes = changes || tip != branch.To
	}
	if movedSince && !p.Force {
		p.refuse(Refusal{Code: HeadMismatch, Message: fmt.Sprintf("HEAD has moved since: it is on %s, not %s. %s", p.now.Head, p.refs.From, headChoices)})
		return nil
	}
	if !changes {
		return nil
	}
	if name := p.now.Head.Branch; name != "" && !slices.ContainsFunc(move.Branches, func(b BranchChange) bool { return b.Name == name }) {
		move.Branches = append(move.Branches, BranchChange{Name: name, From: tips[name], To: tips[name]})
	}
	p.plan.Refs = move
	return p.listCommits(move)
}

// pointer is what the HEAD file says.
func pointer(head git.Head) git.Head {
	if head.Branch != "" {
		head.Commit = git.ID{}
	}
	return head
}

// checkedOutElsewhere asks git only where there are linked worktrees.
func (p *planner) checkedOutElsewhere() (map[string]string, error) {
	if linked, _ := os.ReadDir(filepath.Join(p.workspace.Repo.CommonDir, "worktrees")); len(linked) == 0 {
		return nil, nil
	}
	return p.workspace.Repo.CheckedOutElsewhere()
}

// obstacleTo says why a branch cannot be set or checked out, if it cannot.
func (p *planner) obstacleTo(branch BranchChange, tips map[string]git.ID, elsewhere map[string]string) string {
	switch {
	case elsewhere[branch.Name] != "":
		return "is checked out in " + elsewhere[branch.Name]
	case branch.To.IsZero():
		return ""
	case p.objects.Public.Require(branch.To) != nil:
		return collected
	}
	for other, tip := range tips {
		if !tip.IsZero() && (strings.HasPrefix(other, branch.Name+"/") || strings.HasPrefix(branch.Name, other+"/")) {
			return "cannot come back until " + other + " is renamed"
		}
	}
	return ""
}

func (p *planner) listCommits(move *RefDelta) error {
	known, err := p.objects.Branches(p.goal)
	if err != nil {
		return err
	}
	tips, bases := move.leftBehind(), append(slices.Collect(maps.Values(known)), move.To.Commit)
	if p.plan.Commits, err = p.workspace.Repo.Log(tips, bases); err != nil || len(p.plan.Commits) == 0 || p.Force || p.replay {
		return err
	}
	pushed, err := p.workspace.Repo.Pushed(tips, bases)
	if pushed {
		p.refuse(Refusal{Code: HeadMismatch, Message: "commits of the session have been pushed, or were pulled from a remote. " + headChoices})
	}
	return err
}

// leftBehind lists the commits that HEAD and the branches move away from.
func (r *RefDelta) leftBehind() []git.ID {
	if r == nil {
		return nil
	}
	commits := []git.ID{r.From.Commit}
	for _, branch := range r.Branches {
		if branch.From != branch.To {
			commits = append(commits, branch.From)
		}
	}
	return commits
}
