package restore

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"viberevert/git"
)

const headChoices = "--keep-commits takes the changes back in the working tree and leaves history alone; " +
	"--force moves HEAD too"

// branchFacts is how the branches stand now.
type branchFacts struct {
	tips map[string]git.ID
	// elsewhere maps a branch to the other working tree that has it checked out.
	elsewhere map[string]string
}

// planRefs decides where HEAD and the branches go, unless somebody has moved them since.
func (p *planner) planRefs() (err error) {
	if p.refs == nil || p.KeepCommits || p.Select != nil {
		return nil
	}
	var now branchFacts
	if now.tips, err = p.objects.Branches(p.now); err != nil {
		return err
	}
	if now.elsewhere, err = p.repo.CheckedOutElsewhere(); err != nil {
		return err
	}
	move := &RefDelta{From: p.now.Head, To: p.refs.To}
	for _, branch := range p.refs.Branches {
		move.Branches = append(move.Branches, p.planBranch(branch, now))
	}
	if p.headHasMoved(now.tips) && !p.Force {
		message := fmt.Sprintf("HEAD has moved since: it is on %s, not %s. %s", p.now.Head, p.refs.From, headChoices)
		dropped, err := p.commitsTakenBack(move)
		p.refuse(Refusal{Code: HeadMismatch, Message: message, Commits: dropped})
		return err
	}
	if move.From == move.To && !slices.ContainsFunc(move.Branches, BranchChange.moves) {
		return nil
	}
	// Record the branch that HEAD leaves, so that an undo knows its tip.
	leaving := p.now.Head.Branch
	if leaving != "" && !slices.ContainsFunc(move.Branches, func(b BranchChange) bool { return b.Name == leaving }) {
		tip := now.tips[leaving]
		move.Branches = append(move.Branches, BranchChange{Name: leaving, From: tip, To: tip})
	}
	p.plan.Refs = move
	return p.planCommits(move)
}

func (b BranchChange) moves() bool { return b.From != b.To }

// expects reports whether a branch is at either end of its change.
func (b BranchChange) expects(tip git.ID) bool { return tip == b.From || tip == b.To }

// carriesHead reports whether HEAD is on a branch before or after the move.
func (r *RefDelta) carriesHead(branch BranchChange) bool {
	return branch.Name == r.From.Branch || branch.Name == r.To.Branch
}

// onlyLeaves reports whether a branch keeps its tip, and HEAD does not end up on it.
func (r *RefDelta) onlyLeaves(branch BranchChange) bool {
	return !branch.moves() && branch.Name != r.To.Branch
}

// headHasMoved reports whether somebody has switched HEAD, or committed where the move would lose it.
func (p *planner) headHasMoved(tips map[string]git.ID) bool {
	if head := headFile(p.now.Head); head != headFile(p.refs.From) && head != headFile(p.refs.To) {
		return true
	}
	return slices.ContainsFunc(p.refs.Branches, func(branch BranchChange) bool {
		switch {
		case branch.expects(tips[branch.Name]):
			return false
		case p.refs.onlyLeaves(branch):
			return branch.Name == p.now.Head.Branch
		}
		return p.refs.carriesHead(branch)
	})
}

// planBranch plans a branch's move from its present tip. A branch that somebody else
// has moved stays where it is, unless --force is given and HEAD is, or will be, on it.
func (p *planner) planBranch(wanted BranchChange, now branchFacts) BranchChange {
	tip := now.tips[wanted.Name]
	stay := BranchChange{Name: wanted.Name, From: tip, To: tip}
	planned := BranchChange{Name: wanted.Name, From: tip, To: wanted.To}
	isForced := p.Force && p.refs.carriesHead(wanted)
	mayMove := wanted.expects(tip) || isForced
	if p.refs.onlyLeaves(wanted) || !mayMove {
		planned = stay
	}
	obstacle := p.obstacleTo(planned, now)
	headIsThere := p.now.Head.Branch == planned.Name && !planned.moves()
	headNeedsIt := planned.Name == p.refs.To.Branch && !headIsThere
	switch {
	case obstacle == "":
	case headNeedsIt:
		message := fmt.Sprintf("%s %s; --keep-commits restores the files alone", planned.Name, obstacle)
		p.refuse(Refusal{Code: HeadMismatch, Message: message})
	case planned.moves() && obstacle == collected:
		p.lose(GitDirLabel+planned.Name, obstacle)
		return stay
	case planned.moves():
		p.leave(GitDirLabel+planned.Name, obstacle)
		return stay
	}
	return planned
}

// headFile reduces a head to what the HEAD file says: a branch's name, or else a commit.
func headFile(head git.Head) git.Head {
	if head.Branch != "" {
		head.Commit = git.ID{}
	}
	return head
}

// obstacleTo says why a branch cannot be set or checked out, if it cannot.
func (p *planner) obstacleTo(branch BranchChange, now branchFacts) string {
	switch {
	case now.elsewhere[branch.Name] != "":
		return "is checked out in " + now.elsewhere[branch.Name]
	case branch.To.IsZero():
		return ""
	case p.objects.Public.Require(branch.To) != nil:
		return collected
	}
	// Git cannot have both `a` and `a/b`.
	for other, tip := range now.tips {
		isNested := strings.HasPrefix(other, branch.Name+"/") || strings.HasPrefix(branch.Name, other+"/")
		if isNested && !tip.IsZero() {
			return "cannot come back until " + other + " is renamed"
		}
	}
	return ""
}

// knownCommits lists the target's tips. A rollback takes back nothing that they reach.
func (p *planner) knownCommits(move *RefDelta) ([]git.ID, error) {
	known, err := p.objects.Branches(p.goal)
	return append(slices.Collect(maps.Values(known)), move.To.Commit), err
}

func (p *planner) commitsTakenBack(move *RefDelta) ([]git.LogEntry, error) {
	bases, err := p.knownCommits(move)
	if err != nil {
		return nil, err
	}
	return p.repo.Log(move.leftBehind(), bases)
}

// planCommits lists the commits that the move takes back, and refuses if a remote has them.
func (p *planner) planCommits(move *RefDelta) (err error) {
	if p.plan.Commits, err = p.commitsTakenBack(move); err != nil {
		return err
	}
	if len(p.plan.Commits) == 0 || p.Force || p.replay {
		return nil
	}
	bases, err := p.knownCommits(move)
	if err != nil {
		return err
	}
	pushed, err := p.repo.Pushed(move.leftBehind(), bases)
	if pushed {
		message := "commits of the session have been pushed, or were pulled from a remote. " + headChoices
		p.refuse(Refusal{Code: HeadMismatch, Message: message})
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
		if branch.moves() {
			commits = append(commits, branch.From)
		}
	}
	return commits
}
