package shell

import (
	"slices"
	"strings"
)

// gitBuiltins are common commands, which no alias can replace.
const gitBuiltins = "add am apply bisect blame branch cat-file check-ignore checkout cherry cherry-pick clean clone " +
	"commit config count-objects describe diff diff-files diff-index diff-tree fetch for-each-ref gc grep help " +
	"init log ls-files ls-remote ls-tree merge merge-base mv name-rev pull push range-diff rebase reflog remote " +
	"reset restore rev-list rev-parse revert rm shortlog show show-ref stash status submodule switch " +
	"symbolic-ref tag update-ref version viberevert worktree"

// git takes off the global options, resolves aliases, and follows the subcommand.
func (a *analyzer) git(s *scope, c Command) string {
	args := c.Argv[1:]
	program := c.Argv[0][strings.LastIndexByte(c.Argv[0], '/')+1:]
	if program == "viberevert" || strings.HasPrefix(program, "git-") {
		args = append([]string{strings.TrimPrefix(program, "git-")}, args...)
	}
	global := leadingOptions(args, "-C -c --git-dir --work-tree --namespace --config-env")
	s = s.subshell()
	for _, dir := range global.Values("-C") {
		s.changeDir(dir)
	}
	s.settings = append(s.settings, global.Values("-c", "--config-env")...)
	if len(global.Operands) == 0 {
		return Unknown
	}
	name, args := global.Operands[0], global.Operands[1:]
	if alias := a.gitAlias(s, name); alias != "" {
		a.Opaque = true
		s.settings = append(s.settings, "alias."+name+"=") // an alias does not expand within itself
		if line, isShell := strings.CutPrefix(alias, "!"); isShell {
			s.setArguments(args)
			return a.source(s, line+quote(args...), c.Input)
		}
		return a.source(s, "git "+alias+quote(args...), c.Input)
	}
	c = a.record(s, "git "+name, append([]string{"git"}, global.Operands...), args, c.Input)
	isRedirect := func(setting string) bool {
		return strings.HasPrefix(setting, "GIT_DIR=") || strings.HasPrefix(setting, "GIT_WORK_TREE=")
	}
	if a.isCertain(c.Argv...) {
		recorded := &a.Commands[len(a.Commands)-1]
		recorded.Redirected = global.Has("--git-dir", "--work-tree") || slices.ContainsFunc(s.settings, isRedirect)
	}
	if !readOnlyGit(name, c) {
		a.Opaque = true
		a.noteReach(c, flagWords(global, "--git-dir", "--work-tree"))
	}
	return a.gitSubcommand(s, c)
}

// gitAlias returns the definition of an alias: from `-c`, from an earlier `git config` in the line, or from
// git's config.
func (a *analyzer) gitAlias(s *scope, name string) string {
	if listed(gitBuiltins, name) {
		return ""
	}
	for _, setting := range slices.Backward(s.settings) {
		if alias, ok := strings.CutPrefix(setting, "alias."+name+"="); ok {
			return alias
		}
	}
	if alias, ok := a.aliases["git alias."+name]; ok || s.host != Local || a.env.GitAlias == nil {
		return alias
	}
	a.aliases["git alias."+name] = a.env.GitAlias(name)
	return a.aliases["git alias."+name]
}

// gitSubcommand notes what a subcommand runs, changes and shows, and returns its predicted output.
func (a *analyzer) gitSubcommand(s *scope, c Command) string {
	args := c.Argv[2:]
	words := leadingOptions(args, "").Operands
	switch c.Program + " " + first(words) {
	case "git submodule foreach":
		s.changeDir(Unknown)
		return a.unwrap(s, c, wrapping{joins: true}, words[1:])
	case "git bisect run":
		return a.unwrap(s, c, wrapping{}, words[1:])
	case "git viberevert run":
		return a.unwrap(s, c, wrapping{valued: "--task"}, words[1:])
	case "git viberevert bisect":
		return a.run(s, args[slices.Index(args, "--")+1:], c.Input)
	case "git viberevert shell":
		return a.source(s, c.Input, "")
	case "git viberevert restore":
		if !c.Has("-n", "--dry-run") {
			a.noteChange(s, Displace, c.Operands[1:]...)
		}
	case "git viberevert show":
		for _, operand := range c.Operands[1:] {
			if colon := strings.LastIndexByte(operand, ':'); colon >= 0 {
				a.noteShownFile(Shown{Path: a.fromTop(c, operand[colon+1:]), Saved: true})
			}
		}
	}
	a.mentionProse(c)
	switch c.Program {
	case "git rebase":
		for _, line := range c.Values("-x", "--exec") {
			a.source(s, line, "")
		}
	case "git config":
		if n := len(c.Operands); n >= 2 {
			a.aliases["git "+c.Operands[n-2]] = c.Operands[n-1]
		}
	case "git rm", "git mv":
		if !c.Has("--cached", "-n", "--dry-run") {
			a.noteChange(s, Displace, c.Operands...)
		}
	case "git restore", "git checkout":
		a.noteChange(s, Write, restoredFromCommit(c)...)
	case "git diff":
		if c.Has("--no-index") && !c.Has("--stat", "--quiet", "--name-only") {
			for _, file := range c.Operands {
				a.noteShownFile(Shown{Path: c.Path(file)})
			}
		}
	}
	return a.gitOutput(s, c)
}

// gitOutput predicts what a git command prints, for those whose output scripts use as paths or names.
func (a *analyzer) gitOutput(s *scope, c Command) string {
	switch c.Program {
	case "git ls-files":
		return lines(patternsBelow(nil, append(slices.Clone(c.Operands), "*")[:max(1, len(c.Operands))]))
	case "git for-each-ref":
		return lines(append(slices.Clone(c.Operands), Unknown))
	case "git rev-parse":
		switch {
		case c.Has("--show-toplevel") && s.host == Local:
			return a.env.Root
		case c.Has("--git-dir", "--git-common-dir", "--absolute-git-dir", "--git-path") && s.host == Local:
			return strings.TrimSuffix(a.env.Root+"/.git/"+first(c.Operands), "/")
		}
	}
	return Unknown
}

// restoredFromCommit lists the paths that get another commit's version, which may be an older hook or config.
func restoredFromCommit(c Command) []string {
	source, paths := c.value("-s", "--source"), c.Operands
	if c.Program == "git checkout" && slices.Index(c.Argv, "--") != 2 {
		source, paths = first(c.Operands), rest(c.Operands)
	}
	return pick(source == "" || source == "HEAD", nil, paths)
}

// fromTop reads the path of TARGET:PATH as git does.
func (a *analyzer) fromTop(c Command, name string) string {
	if strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../") {
		return c.Path(name)
	}
	return join(a.env.Root, name)
}

// readOnlyGit reports whether a git subcommand is known to change nothing.
func readOnlyGit(name string, c Command) bool {
	writesOrRuns := c.Has("--output", "--ext-diff", "--open-files-in-pager", "--upload-pack")
	if writesOrRuns || slices.Contains(c.Operands, Unknown) {
		return false
	}
	action := first(c.Operands)
	switch name {
	case "grep":
		return !c.Has("-O")
	case "branch", "tag":
		changes := c.Has("-d", "-D", "-m", "-M", "-c", "-C", "-f", "-u", "--delete", "--move", "--copy", "--force",
			"--set-upstream-to", "--unset-upstream", "--edit-description")
		lists := action == "" || c.Has("-l", "--list")
		return lists && !changes
	case "config":
		reads := c.Has("--get", "--get-all", "--get-regexp", "-l", "--list") || listed("get list", action)
		namesOneKey := len(c.Operands) == 1 && strings.Contains(action, ".")
		getsKey := namesOneKey && !c.Has("--unset", "--unset-all", "--remove-section", "-e", "--edit")
		return reads || getsKey
	case "stash", "worktree", "notes":
		return listed("list show", action) && action == c.Argv[2]
	case "remote":
		return action == "" || listed("show get-url", action)
	case "reflog":
		return action == "" || listed("show list HEAD", action)
	case "submodule":
		return action == "" || action == "status"
	case "clean":
		return c.Has("-n", "--dry-run") && !c.Has("--no-dry-run")
	case "viberevert":
		previews := action == "rollback" && !c.Has("--apply", "-p", "--patch")
		isDryRun := listed("restore stage", action) && c.Has("-n", "--dry-run")
		lists := listed("allow recover", action) && len(c.Operands) == 1 && !c.Has("--update", "--forget", "--to")
		return previews || isDryRun || lists ||
			listed("status log show diff blame sessions checkpoints rev-parse explain help version", action)
	}
	return listed("blame cat-file check-attr check-ignore cherry count-objects describe diff diff-files diff-index "+
		"diff-tree for-each-ref help log ls-files "+
		"ls-remote ls-tree merge-base name-rev range-diff rev-list rev-parse shortlog show show-ref status version",
		name)
}
