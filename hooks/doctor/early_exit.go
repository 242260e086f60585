package doctor

import (
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Many hooks exit early if a program is missing. The programs after such an exit are then not required. An
// exit that depends on the payload is different: some calls get past it.

// mayExitEarly reports whether a statement may end the hook with status 0 on every call on this machine. It
// also notes the missing program that would cause this.
func (t *tracer) mayExitEarly(statement *syntax.Stmt) bool {
	if _, defines := statement.Cmd.(*syntax.FuncDecl); defines || !t.hasExitZero(statement, true) {
		return false
	}
	if _, isCall := statement.Cmd.(*syntax.CallExpr); !isCall && t.readsPayload(statement) {
		return false
	}
	tested, missing := t.presenceTests(statement)
	t.noteSkipped(missing)
	return !tested || missing != ""
}

// testsForMissingProgram reports whether a condition tests for a program that is missing, and notes that program.
func (t *tracer) testsForMissingProgram(required bool, condition ...*syntax.Stmt) bool {
	for _, statement := range condition {
		if _, missing := t.presenceTests(statement); missing != "" && !statement.Negated {
			if required {
				t.noteSkipped(missing)
			}
			return true
		}
	}
	return false
}

// noteSkipped records the missing program, unless the hook may have given its verdict by then.
func (t *tracer) noteSkipped(program string) {
	mayHaveDecided := t.exitsTwo || t.opaque || t.gate != ""
	if !mayHaveDecided && t.skippedFor == "" {
		t.skippedFor = program
	}
}

// hasExitZero reports whether there is an exit with status 0 in a statement, or in a function that it calls.
func (t *tracer) hasExitZero(statement *syntax.Stmt, followCalls bool) (found bool) {
	syntax.Walk(statement, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subshell, *syntax.CmdSubst:
			return false
		case *syntax.CallExpr:
			if len(node.Args) == 0 {
				break
			}
			name := node.Args[0].Lit()
			withZero := len(node.Args) == 1 || node.Args[1].Lit() == "0"
			if body := t.functions[name]; body != nil && followCalls {
				found = found || t.hasExitZero(body, false)
			} else if name == "exit" && withZero {
				found = true
			}
		}
		return !found
	})
	return found
}

// presenceTests reports whether a statement tests for a program or a file, and names one that is missing.
func (t *tracer) presenceTests(statement *syntax.Stmt) (tested bool, missing string) {
	note := func(name string, present bool) {
		if isUnknown(name) {
			return
		}
		tested = true
		if !present {
			missing = t.displayPath(name)
		}
	}
	noteFile := func(name string) {
		_, err := os.Stat(t.resolve(name))
		note(name, err == nil)
	}
	syntax.Walk(statement, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.UnaryTest:
			if word, isWord := node.X.(*syntax.Word); isWord && node.Op == syntax.TsExec {
				noteFile(strings.Join(t.fields([]*syntax.Word{word}), " "))
			}
		case *syntax.CallExpr:
			argv := t.fields(node.Args)
			if len(argv) < 2 {
				break
			}
			flag := slices.IndexFunc(argv[:len(argv)-1], t.testsForFile)
			if last := argv[len(argv)-1]; testsForProgram(argv) {
				note(last, t.lookPath(last) != "" || isExecutable(t.resolve(last)))
			} else if oneOf(argv[0], "[ test") && flag > 0 {
				noteFile(argv[flag+1])
			}
		}
		return true
	})
	return tested, missing
}

// testsForFile reports whether a flag of `test` asks if a program is there. In a script only -x counts: its
// other tests mostly look for a file that switches the hook off.
func (t *tracer) testsForFile(flag string) bool {
	if t.inScript {
		return flag == "-x"
	}
	return oneOf(flag, "-x -f -e -r")
}

func testsForProgram(argv []string) bool {
	asksForPath := argv[0] == "command" && len(argv) > 2 && strings.EqualFold(argv[1], "-v")
	return asksForPath || oneOf(argv[0], "type which hash")
}

// readsPayload reports whether a node reads the hook's input, or a variable that holds some of it.
func (t *tracer) readsPayload(root syntax.Node) (reads bool) {
	syntax.Walk(root, func(node syntax.Node) bool {
		if reads {
			return false
		}
		switch node := node.(type) {
		case *syntax.ParamExp:
			reads = node.Param != nil && t.fromPayload[node.Param.Value]
		case *syntax.CallExpr:
			reads = len(node.Args) > 0 && oneOf(node.Args[0].Lit(), "cat jq read")
		}
		return !reads
	})
	return reads
}

// notePayload remembers the variables that a statement fills from the hook's input.
func (t *tracer) notePayload(statement *syntax.Stmt) {
	syntax.Walk(statement, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			if node.Name != nil && node.Value != nil && t.readsPayload(node.Value) {
				t.fromPayload[node.Name.Value] = true
			}
		case *syntax.CallExpr:
			if len(node.Args) > 1 && node.Args[0].Lit() == "read" {
				t.fromPayload[node.Args[len(node.Args)-1].Lit()] = true
			}
		}
		return true
	})
}
