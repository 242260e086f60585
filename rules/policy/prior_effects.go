package policy

import (
	"path"
	"slices"
	"strings"

	"viberevert/rules/shell"
	"viberevert/rules/stake"
)

// priorEffects is what the earlier commands of a line do to the repository before a given command runs. An
// effect that raises the stakes always counts. One that lowers them counts only if the given command runs
// solely after the earlier one has succeeded.
type priorEffects struct {
	added     bool // `git add` may have staged untracked files
	unstaged  bool // staged changes may have left the index
	committed bool
	// uncommitted is where a reset that keeps the files has moved HEAD.
	uncommitted string
	// saved says that all tracked changes are in a stash or a commit, and savedUntracked the same of new files.
	saved, savedUntracked bool
	headIsKept            bool     // a new branch or tag keeps HEAD's commits
	merged                []string // the branches that have been merged
	// branches are those that may be checked out by then. The empty name is the present HEAD.
	branches []string

	stashed                  bool         // the line has made a stash entry, which is still there
	stash                    stake.Threat // what has gone into that entry
	popped, applied, dropped bool
}

func (l parsedLine) effectsBefore(at int) priorEffects {
	p := priorEffects{branches: []string{""}}
	later := l.Commands[at]
	addedAll := false
	for _, c := range l.Commands[:at] {
		if !strings.HasPrefix(c.Program, "git ") || c.Host != later.Host {
			continue
		}
		isSure := c.Chain == later.Chain && path.Clean(c.Dir) == path.Clean(later.Dir)
		switch action := firstOf(c.Operands); c.Program {
		case "git add":
			p.added = p.added || !c.Has("-u", "--update")
			addedAll = isSure && c.Has("-A", "--all") && action == ""
		case "git commit":
			p.committed = true
			p.headIsKept = false
			takesAll := addedAll || c.Has("-a", "--all")
			p.saved = isSure && takesAll
			p.savedUntracked = isSure && addedAll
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
				p.headIsKept = true
			}
		case "git checkout", "git switch":
			p.noteSwitch(c, isSure)
		}
	}
	return p
}

func (p *priorEffects) noteReset(c shell.Command) {
	if c.Has("--hard") {
		return
	}
	p.unstaged = true
	p.saved, p.savedUntracked = false, false
	if target := firstOf(c.Operands); len(c.Operands) == 1 && target != "HEAD" && !exists(c.Path(target)) {
		p.uncommitted = target
	}
}

func (p *priorEffects) noteStash(c shell.Command, isSure bool) {
	action := firstOf(c.Operands)
	if len(c.Argv) > 2 && strings.HasPrefix(c.Argv[2], "-") {
		action, c.Operands = "push", append([]string{"push"}, c.Operands...)
	}
	switch action {
	case "", "push", "save":
		p.stashed = true
		p.stash = stake.Threat{Staged: true, WithIgnored: c.Has("-a", "--all")}
		p.stash.WithUntracked = p.stash.WithIgnored || c.Has("-u", "--include-untracked")
		if action == "push" {
			p.stash.Paths = c.Operands[1:]
		}
		takesAll := len(p.stash.Paths) == 0 && !c.Has("-k", "--keep-index", "-p", "--patch", "-S", "--staged")
		p.saved = isSure && takesAll
		p.savedUntracked = p.saved && p.stash.WithUntracked
	case "pop":
		p.popped = p.popped || !p.stashed
		p.dropped = true
		p.stashed, p.saved, p.savedUntracked = false, false, false
	case "apply":
		p.applied = isSure && len(c.Operands) == 1
		p.stashed = p.stashed && !p.applied
		p.saved, p.savedUntracked = false, false
	case "drop":
		p.dropped = true
	}
}

func (p *priorEffects) noteSwitch(c shell.Command, isSure bool) {
	target := firstOf(c.Operands)
	switch {
	case c.Has("-b", "-c"):
		p.headIsKept = isSure && !p.committed
	case len(c.Operands) != 1 || c.Has("--") || slices.Contains(p.branches, target):
	case isSure:
		p.branches, p.headIsKept = []string{target}, false
	default:
		p.branches = append(p.branches, target)
	}
}
