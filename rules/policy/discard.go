package policy

import (
	"cmp"
	"slices"
	"strings"

	"viberevert/rules/shell"
	"viberevert/rules/stake"
)

// wholeTree is git's pathspec for the whole working tree.
const wholeTree = ":/"

// discardedBy finds what the git command with this index in the line would discard.
func (l parsedLine) discardedBy(at int) exposure {
	c := l.Commands[at]
	d := discard{Command: c, before: l.effectsBefore(at)}
	dirs := []string{c.Dir}
	cdMayFail := c.DirOnFailure != "" && !exists(c.Dir) && !strings.HasPrefix(c.Dir, shell.MktempFolder)
	if cdMayFail && !l.isMade(c.Dir, at) {
		dirs = append(dirs, c.DirOnFailure)
	}
	for _, d.dir = range dirs {
		switch {
		case c.Host == shell.Scratch:
			d.matched = true
		case c.Host == shell.Remote:
			d.noteKnown(stake.NotStored, "it is on another machine, or in a container")
		case c.Redirected:
			d.noteKnown(stake.Unknown, "git is pointed to another repository")
		case l.isScratchRepository(d.dir, at):
			d.matched = true
		case l.isNewWorktree(d.dir, at) && !changesSharedRefs(c):
			d.matched = true
		case l.isNewWorktree(d.dir, at):
			d.dir = l.place.Root
			d.findThreats(l, at)
		case strings.Contains(d.dir, shell.Unknown) || !exists(d.dir):
			d.noteKnown(stake.Unknown, "its folder is not known, or not there")
		default:
			d.dir = Resolve(d.dir)
			d.findThreats(l, at)
		}
	}
	return d.exposure
}

// changesSharedRefs reports whether a command reaches beyond its worktree, to the branches and stashes that
// all worktrees share.
func changesSharedRefs(c shell.Command) bool {
	return !slices.Contains([]string{"git reset", "git checkout", "git restore", "git clean"}, c.Program)
}

// discard works out the threats of one git command.
type discard struct {
	shell.Command
	exposure
	dir    string
	before priorEffects
}

// threaten adds a threat, which counts from the command's folder.
func (d *discard) threaten(threat stake.Threat) {
	threat.Dir, threat.Paths = d.dir, slices.Clone(threat.Paths)
	for i, found := range threat.Paths { // in a pathspec, a single star spans any depth
		threat.Paths[i] = strings.ReplaceAll(found, shell.AnyDepth+"/", "*")
	}
	d.add(threat)
}

func (d *discard) findThreats(l parsedLine, at int) {
	// These two are everyday commands, which match only if something is at stake.
	d.matched = d.Program != "git viberevert" && d.Program != "git worktree"
	switch d.Program {
	case "git reset":
		d.reset()
	case "git read-tree", "git switch":
		d.overwrite(stake.Threat{Staged: true, Source: firstOf(d.Operands)})
	case "git checkout":
		d.checkout()
	case "git restore":
		source := firstOf(d.Values("-s", "--source"))
		d.overwrite(stake.Threat{Paths: d.Operands, Source: source, Staged: d.Has("-S", "--staged")})
	case "git checkout-index":
		d.overwrite(stake.Threat{Paths: d.Operands})
	case "git rm":
		d.overwrite(stake.Threat{Paths: d.Operands, Staged: true})
	case "git clean":
		d.clean()
	case "git stash":
		d.dropStash()
	case "git branch":
		d.deleteBranches(d.Operands)
	case "git update-ref":
		if name, isBranch := strings.CutPrefix(firstOf(d.Operands), "refs/heads/"); isBranch {
			d.deleteBranches([]string{name})
		} else {
			d.noteKnown(stake.Unknown, "")
		}
	case "git worktree":
		d.removeWorktree(l, at)
	case "git viberevert":
		d.restoreOrRollback()
	default: // such as a push, or a rewrite of history
		d.noteKnown(stake.Unknown, "")
	}
}

func firstOf(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[0]
}

func hasUnknown(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, shell.Unknown) })
}

// overwrite adds a threat to uncommitted changes, adjusted for what the earlier commands of the line do.
func (d *discard) overwrite(threat stake.Threat) {
	if len(threat.Paths) == 0 || hasUnknown(threat.Paths) {
		threat.Paths = []string{wholeTree}
	}
	threat.Kind, threat.Submodules = stake.Edits, d.Has("--recurse-submodules")
	threat.Staged = threat.Staged || d.before.unstaged
	if threat.Staged && d.before.added {
		threat.WithUntracked = true
	}
	if d.before.popped {
		d.threaten(stake.Threat{Kind: stake.Stashes, Refs: []string{"stash@{0}"}})
	}
	if d.before.uncommitted != "" {
		d.threaten(stake.Threat{Kind: stake.Reset, Source: d.before.uncommitted})
	}
	if !d.before.saved {
		d.threaten(threat)
	}
}

func (d *discard) reset() {
	target := firstOf(d.Operands)
	moves := target != "" && target != "HEAD"
	if moves && d.before.committed {
		d.before.saved = d.before.headIsKept
	}
	d.overwrite(stake.Threat{Staged: true, Source: target})
	if !moves || d.before.headIsKept {
		return
	}
	for _, branch := range d.before.branches {
		d.threaten(stake.Threat{Kind: stake.Reset, Source: target, Refs: strings.Fields(branch)})
	}
}

func (d *discard) checkout() {
	paths, source := d.Operands, ""
	if end := slices.Index(d.Argv, "--"); end >= 0 {
		paths = d.Argv[end+1:]
		source = firstOf(d.Operands[:max(0, len(d.Operands)-len(paths))])
	} else if len(paths) > 0 && !namesPath(d.Path(paths[0]), paths[0]) {
		source, paths = paths[0], paths[1:]
		if len(paths) > 0 { // the first operand may also be a tracked file that is gone
			paths = d.Operands
		} else if exists(d.Path(source)) && !d.Has("-f", "--force") {
			d.matched = false
			d.threaten(stake.Threat{Kind: stake.Edits, Paths: d.Operands, UnlessBranch: true})
			return
		}
	}
	d.overwrite(stake.Threat{Paths: paths, Source: source, Staged: source != "" || len(paths) == 0})
}

// namesPath reports whether an operand of `git checkout` is a path, and not a branch.
func namesPath(absolute, word string) bool {
	isPattern := strings.Contains(word, "*") || strings.HasPrefix(word, ":")
	return isPattern || word == "." || isFileToRestore(absolute, word)
}

func (d *discard) clean() {
	threat := stake.Threat{Kind: stake.Untracked, Paths: d.Operands}
	if hasUnknown(d.Operands) {
		threat.Paths, threat.Flags = nil, []string{"-d"}
	}
	for _, flag := range d.Flags {
		switch flag.Name {
		case "-d", "-x", "-X", "-f", "--force":
			threat.Flags = append(threat.Flags, flag.Name)
		case "-e", "--exclude":
			threat.Flags = append(threat.Flags, "--exclude="+flag.Value)
		}
	}
	if savedAll := d.before.savedUntracked && !d.Has("-x", "-X"); !savedAll {
		d.threaten(threat)
	}
	if d.before.unstaged {
		d.overwrite(stake.Threat{Paths: d.Operands, OnlyAdded: true})
	}
}

func (d *discard) dropStash() {
	entry := cmp.Or(firstOf(d.Operands[1:]), "0")
	if strings.Trim(entry, "0123456789") == "" {
		entry = "stash@{" + entry + "}"
	}
	if d.before.stashed { // the line itself has made an entry
		d.before.saved = false
		d.overwrite(d.before.stash)
	}
	// If there was nothing to stash, the drop takes an older entry. And each drop renumbers the entries.
	switch {
	case d.Operands[0] == "clear", d.before.dropped, hasUnknown(d.Operands):
		d.threaten(stake.Threat{Kind: stake.Stashes})
	case d.before.stashed && entry != "stash@{0}":
		d.threaten(stake.Threat{Kind: stake.Stashes})
	case d.before.applied && entry == "stash@{0}":
	default:
		d.threaten(stake.Threat{Kind: stake.Stashes, Refs: []string{entry}})
	}
}

func (d *discard) deleteBranches(names []string) {
	if hasUnknown(names) || slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, "@{") }) {
		d.noteKnown(stake.Unknown, "the branches are not known")
		return
	}
	if d.before.committed && len(d.before.merged) == 0 {
		d.before.saved = false
		d.overwrite(stake.Threat{Staged: true})
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.Contains(d.before.merged, name)
	})
	if len(names) > 0 && !d.Has("-r", "--remotes") {
		d.threaten(stake.Threat{Kind: stake.Branches, Refs: names})
	}
}

func (d *discard) removeWorktree(l parsedLine, at int) {
	force := d.Has("-f", "--force")
	for _, name := range d.Operands[1:] {
		switch folder := d.Path(name); {
		case l.isMade(folder, at), l.place.isScratch(Resolve(folder)):
			d.matched = d.matched || force
		case !strings.Contains(folder, shell.Unknown):
			d.threaten(stake.Threat{Kind: stake.Worktree, Paths: []string{Resolve(folder)}, Force: force})
		case force:
			d.noteKnown(stake.Unknown, "the working tree is not known")
		}
	}
}

// restoreOrRollback handles our own commands, which overwrite files as a discard does.
func (d *discard) restoreOrRollback() {
	if d.Operands[0] == "restore" {
		d.overwrite(stake.Threat{Paths: d.Operands[1:], WithUntracked: true, WithIgnored: true})
	} else if target := firstOf(d.Operands[1:]); strings.Contains(target, shell.Unknown) {
		d.noteKnown(stake.Unknown, "the target is not known")
	} else if target != "" {
		d.threaten(stake.Threat{Kind: stake.Rewind, Source: target})
	}
}
