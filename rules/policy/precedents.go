package policy

import (
	"path"
	"slices"
	"strings"

	"viberevert/rules/shell"
	"viberevert/rules/stake"
)

// precedents is what the line does to a repository before one of its commands. What
// raises the stakes always counts. What lowers them counts only if the command depends on its success.
type precedents struct {
	added, unstaged, committed bool
	// uncommitted is where a reset that keeps the files has moved HEAD.
	uncommitted string
	// saved says that all tracked changes are in a stash or a commit, and savedUntracked the same of new files.
	saved, savedUntracked bool
	bookmarked            bool // a new branch or tag keeps HEAD's commits
	merged                []string
	// branches are those that may be checked out by then. The empty name is the present HEAD.
	branches []string

	stashed                  bool
	stash                    stake.Threat // what has gone into the line's own entry
	popped, applied, dropped bool
}

func (j parsedLine) precedentsOf(at int) precedents {
	p, later := precedents{branches: []string{""}}, j.Commands[at]
	addedAll := false
	for _, c := range j.Commands[:at] {
		if !strings.HasPrefix(c.Program, "git ") || c.Host != later.Host {
			continue
		}
		isSure := c.Chain == later.Chain && path.Clean(c.Dir) == path.Clean(later.Dir)
		switch action := firstOf(c.Operands); c.Program {
		case "git add":
			p.added = p.added || !c.Has("-u", "--update")
			addedAll = isSure && c.Has("-A", "--all") && action == ""
		case "git commit":
			p.committed, p.bookmarked = true, false
			takesAll := addedAll || c.Has("-a", "--all")
			p.saved, p.savedUntracked = isSure && takesAll, isSure && addedAll
		case "git reset":
			p.noteReset(c)
		case "git rm", "git restore":
			p.unstaged = p.unstaged || c.Has("--cached", "--staged", "-S")
		case "git stash":
			p.noteStash(c, isSure)
		case "git merge":
			if isSure && !c.Has("--abort", "--no-commit", "--squash") {
				p.merged = append(p.merged, c.Operands...)
			}
		case "git branch", "git tag":
			if isSure && len(c.Operands) == 1 && len(c.Flags) == 0 {
				p.bookmarked = true
			}
		case "git checkout", "git switch":
			p.noteSwitch(c, isSure)
		}
	}
	return p
}

func (p *precedents) noteReset(c shell.Command) {
	if c.Has("--hard") {
		return
	}
	p.unstaged, p.saved, p.savedUntracked = true, false, false
	if target := firstOf(c.Operands); len(c.Operands) == 1 && target != "HEAD" && !exists(c.Path(target)) {
		p.uncommitted = target
	}
}

func (p *precedents) noteStash(c shell.Command, isSure bool) {
	action := firstOf(c.Operands)
	if len(c.Argv) > 2 && strings.HasPrefix(c.Argv[2], "-") {
		action, c.Operands = "push", append([]string{"push"}, c.Operands...)
	}
	switch action {
	case "", "push", "save":
		p.stashed, p.stash = true, stake.Threat{Staged: true, WithIgnored: c.Has("-a", "--all")}
		p.stash.WithUntracked = p.stash.WithIgnored || c.Has("-u", "--include-untracked")
		if action == "push" {
			p.stash.Paths = c.Operands[1:]
		}
		p.saved = isSure && len(p.stash.Paths) == 0 && !c.Has("-k", "--keep-index", "-p", "--patch", "-S", "--staged")
		p.savedUntracked = p.saved && p.stash.WithUntracked
	case "pop":
		p.popped = p.popped || !p.stashed
		p.stashed, p.saved, p.savedUntracked, p.dropped = false, false, false, true
	case "apply":
		p.applied = isSure && len(c.Operands) == 1
		p.stashed, p.saved, p.savedUntracked = p.stashed && !p.applied, false, false
	case "drop":
		p.dropped = true
	}
}

func (p *precedents) noteSwitch(c shell.Command, isSure bool) {
	target := firstOf(c.Operands)
	switch {
	case c.Has("-b", "-c"):
		p.bookmarked = isSure && !p.committed
	case len(c.Operands) != 1 || c.Has("--") || slices.Contains(p.branches, target):
	case isSure:
		p.branches, p.bookmarked = []string{target}, false
	default:
		p.branches = append(p.branches, target)
	}
}
