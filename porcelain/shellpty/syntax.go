package shellpty

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// hookPrefix begins the names of the hook's functions and variables.
const hookPrefix = "__viberevert_"

var errTampering = errors.New(
	"blocked: this would switch off the guard of this prompt; to work without it, leave with Ctrl-D")

// completeHead makes a whole statement of the head of a loop or a case, which Bash reports alone.
func completeHead(command string) string {
	switch keyword, _, _ := strings.Cut(command, " "); keyword {
	case "for", "select":
		return command + "; do :; done"
	case "case":
		return command + " esac"
	}
	return command
}

// parse returns no statements for what it cannot read. Bash then reports them one by one.
func parse(code string) *syntax.File {
	file, err := syntax.NewParser().Parse(strings.NewReader(code), "")
	if err != nil {
		return &syntax.File{}
	}
	return file
}

// words returns a call's arguments without quotes, and without `builtin` or `command` before them.
func words(code string, call *syntax.CallExpr) (argv []string) {
	unquote := strings.NewReplacer(`"`, "", "'", "", `\`, "")
	for _, arg := range call.Args {
		word := unquote.Replace(code[arg.Pos().Offset():arg.End().Offset()])
		isPrefix := word == "builtin" || word == "command"
		if len(argv) > 0 || !isPrefix {
			argv = append(argv, word)
		}
	}
	return argv
}

// onlyChangesFolder reports whether code is one cd, pushd or popd.
func onlyChangesFolder(code string) bool {
	statements := parse(code).Stmts
	if len(statements) != 1 {
		return false
	}
	call, ok := statements[0].Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && slices.Contains([]string{"cd", "pushd", "popd"}, call.Args[0].Lit())
}

// checkTampering refuses code that would disable the hook in the shell that runs it. Code in a subshell or a
// function is checked when Bash gets there.
func checkTampering(code string, forked bool) error {
	found := false
	syntax.Walk(parse(code), func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subshell, *syntax.CmdSubst, *syntax.ProcSubst, *syntax.FuncDecl:
			return false
		case *syntax.Assign:
			setsOurs := node.Name != nil && strings.HasPrefix(node.Name.Value, hookPrefix)
			found = found || setsOurs
		case *syntax.CallExpr:
			found = found || disablesHook(words(code, node), forked)
		}
		return true
	})
	if found {
		return errTampering
	}
	return nil
}

func disablesHook(argv []string, forked bool) bool {
	if len(argv) == 0 {
		return false
	}
	has := func(match func(string) bool) bool { return slices.ContainsFunc(argv[1:], match) }
	names := func(name string) bool { return has(func(arg string) bool { return strings.EqualFold(arg, name) }) }
	flag := func(sign, letter string) bool {
		return has(func(arg string) bool { return strings.HasPrefix(arg, sign) && strings.Contains(arg, letter) })
	}
	switch argv[0] {
	case "trap":
		return names("DEBUG") && argv[1] != "-p"
	case "shopt":
		namesTracing := names("extdebug") || names("functrace")
		return flag("-", "u") && namesTracing
	case "set":
		unsetsByName := flag("+", "o") && names("functrace")
		return flag("+", "T") || unsetsByName
	case "enable":
		return flag("-", "n") && len(argv) > 2
	case "exec":
		return len(argv) > 1 && !forked
	case "unset":
		return has(func(arg string) bool { return strings.HasPrefix(arg, hookPrefix) })
	}
	return strings.HasPrefix(argv[0], hookPrefix)
}
