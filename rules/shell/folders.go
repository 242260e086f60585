package shell

import (
	"slices"
	"strings"
)

// folderFlags make common build tools and git work in another folder.
const folderFlags = "-C --prefix --cwd --dir --directory --work-tree --git-dir --manifest-path --project"

// noteReach notes where a command that may write anything does its work: in its
// own folder, in one that a flag names, and at the paths that it is told to rewrite.
func (a *analyzer) noteReach(c Command, args []string) {
	if c.Host != Local {
		return
	}
	names := []string{"."}
	for i, arg := range args {
		flag, value, hasValue := strings.Cut(arg, "=")
		if !hasValue && i+1 < len(args) {
			value = args[i+1]
		}
		if listed(folderFlags, flag) && value != "" {
			names = append(names, value)
		}
	}
	removesTree := c.Program == "git worktree" && listed("remove move", first(c.Operands))
	if removesTree || c.Has("--write", "--fix", "--in-place", "-w") {
		names = append(names, c.Operands...)
	}
	for _, name := range names {
		if reached := a.charge(c.Path(name)); !slices.Contains(a.Reach, reached) {
			a.Reach = append(a.Reach, reached)
		}
	}
}

// flagWords returns the named flags as NAME=VALUE words.
func flagWords(o Options, names ...string) (words []string) {
	for _, flag := range o.Flags {
		if slices.Contains(names, flag.Name) {
			words = append(words, flag.Name+"="+flag.Value)
		}
	}
	return words
}
