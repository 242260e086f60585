package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"viberevert/rules/shell"
)

// This file finds what a line creates by itself. Deleting that loses nobody's work.

// isMade reports whether a path does not exist yet, and one of the line's first commands creates it, or
// something above or below it.
func (l parsedLine) isMade(name string, commands int) bool {
	if exists(name) || strings.HasPrefix(name, shell.Unknown) {
		return false
	}
	for _, c := range l.Commands[:commands] {
		for _, made := range pathsMadeBy(c) {
			isRelated := isWithin(made, name) || isWithin(name, made)
			isKnownLocal := c.Host == shell.Local && !strings.Contains(made, shell.Unknown)
			if isRelated && isKnownLocal && !exists(made) {
				return true
			}
		}
	}
	return false
}

// pathsMadeBy lists the paths at which a command may put something new, and nothing that was elsewhere before.
func pathsMadeBy(c shell.Command) (paths []string) {
	if folder := madeRepository(c); folder != "" {
		return []string{folder}
	}
	makers := []string{
		"mkdir", "cp", "rsync", "unzip", "tar", "git worktree", "venv", "virtualenv", "uv", "cargo", "go", "dotnet",
		"npm", "npx", "tsc", "cmake", "python", "node",
	}
	if !slices.Contains(makers, c.Program) || slices.ContainsFunc(c.Argv, isDeleter) {
		return nil
	}
	for _, word := range c.Argv[1:] {
		if _, value, hasValue := strings.Cut(word, "="); hasValue {
			word = value
		}
		if word != "" && !strings.HasPrefix(word, "-") {
			paths = append(paths, c.Path(word))
		}
	}
	return paths
}

// isDeleter reports whether an argument turns a program such as npx or rsync into a delete.
func isDeleter(word string) bool {
	name, _, _ := strings.Cut(word, "@")
	return slices.Contains([]string{"rm", "rimraf", "del-cli", "remove", "--delete"}, name)
}

// isScratchRepository reports whether a folder is in a temporary repository, or in one that the line has made.
func (l parsedLine) isScratchRepository(dir string, at int) bool {
	if l.isNewWorktree(dir, at) {
		return false
	}
	if strings.HasPrefix(dir, shell.MktempFolder) && !strings.Contains(dir, "/..") {
		return true
	}
	for _, c := range l.Commands[:at] {
		if folder := madeRepository(c); folder != "" && isWithin(folder, dir) && l.isMade(folder, at) {
			return true
		}
	}
	if !exists(dir) {
		return l.place.isTemporary(dir, path.Clean(dir))
	}
	isLinked := l.place.GitDir != "" && Locate(dir).CommonDir == l.place.CommonDir
	return !isLinked && l.place.isScratch(Resolve(dir))
}

// isNewWorktree reports whether a folder is in a worktree that an earlier command of the line adds.
func (l parsedLine) isNewWorktree(dir string, at int) bool {
	return slices.ContainsFunc(l.Commands[:at], func(c shell.Command) bool {
		adds := c.Program == "git worktree" && len(c.Operands) > 1 && c.Operands[0] == "add"
		return adds && isWithin(c.Path(c.Operands[1]), dir) && !exists(dir)
	})
}

// madeRepository is the folder of a `git init` or a `git clone`, or "".
func madeRepository(c shell.Command) string {
	switch {
	case c.Program == "git init":
		return c.Path(cmp.Or(firstOf(c.Operands), "."))
	case c.Program == "git clone" && len(c.Operands) > 1:
		return c.Path(c.Operands[1])
	case c.Program == "git clone" && len(c.Operands) == 1:
		return c.Path(strings.TrimSuffix(path.Base(c.Operands[0]), ".git"))
	}
	return ""
}

// isWithin compares two paths as they are spelled.
func isWithin(folder, name string) bool {
	return strings.HasPrefix(path.Clean(name)+"/", path.Clean(folder)+"/")
}
