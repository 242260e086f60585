package doctor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/hooks/agents"
	"viberevert/rules/bom"
	"viberevert/rules/shell"
)

func oneOf(name, list string) bool { return slices.Contains(strings.Fields(list), name) }

func isBuiltin(name string) bool {
	return oneOf(name,
		`: [ true false test echo printf read set unset shift trap umask ulimit wait break continue getopts
		alias unalias shopt setopt emulate pwd popd kill mapfile readarray let builtin disown jobs print`)
}

// isInert reports whether a program only filters, logs or notifies, and so has no verdict of its own.
func isInert(name string) bool {
	return oneOf(name, `cat jq grep egrep sed tr cut head tail wc sort tee date mkdir touch basename dirname
		logger sleep notify-send osascript afplay say`)
}

// programName drops the folder and the version: /usr/bin/python3.12 is python.
func programName(word string) string { return strings.TrimRight(filepath.Base(word), "0123456789.") }

// run follows one program with its arguments.
func (t *tracer) run(argv []string, required bool) {
	if len(argv) == 0 {
		return
	}
	name := programName(argv[0])
	if isUnknown(argv[0]) {
		t.noteUnknownProgram()
		return
	}
	t.noteGate(name, argv[1:], required)
	if shell.IsWrapper(name) && oneOf(argv[0], "exec command") {
		t.builtinOrRun(t.unwrap(argv[1:]), required)
		return
	}
	program := t.locate(argv[0], required)
	runsInEnvironment := oneOf(name, "uv poetry pipenv") && slices.Contains(argv, "run")
	switch {
	case program == "":
	case shell.IsWrapper(name):
		t.run(t.unwrap(argv[1:]), required)
	case shell.IsInterpreter(name) || runsInEnvironment:
		t.interpret(name, argv[1:], required)
	case shell.IsFetcher(name):
		t.opaque, t.fetcher = true, name
		if operands := t.unwrap(argv[1:]); len(operands) > 0 && shell.IsInterpreter(operands[0]) {
			t.interpret(operands[0], operands[1:], required)
		}
	case name == "git" && len(argv) > 1 && argv[1] == "viberevert":
		t.run(append([]string{"git-viberevert"}, argv[2:]...), required)
	case isInert(name):
	case !strings.Contains(argv[0], "/"):
		t.opaque = true // an installed program, which we do not read
		t.interpreterOf(program, required)
	default:
		if interpreter, isScript := t.interpreterOf(program, required); isScript {
			t.followScript(interpreter, program, required)
		} else {
			t.opaque = true
		}
	}
}

// noteUnknownProgram records a program whose name is known only at run time.
func (t *tracer) noteUnknownProgram() {
	t.opaque = true
	t.unknown = t.unknown || !t.inScript
}

// noteGate recognises our own gate, under either of its names.
func (t *tracer) noteGate(name string, args []string, required bool) {
	if oneOf(name, "viberevert git-viberevert") && len(args) > 0 && args[0] == "hook" {
		name, args = agents.GateProgram, args[1:]
	}
	if name != agents.GateProgram || slices.ContainsFunc(args, isUnknown) {
		return
	}
	if len(args) > 0 && agents.Event(args[0]).Known() {
		t.gate = agents.Event(args[0])
	} else {
		t.fail(required, "it does not name one of the gate's events, such as pre-bash")
	}
}

// unwrap skips a wrapper's flags, numbers and assignments.
func (t *tracer) unwrap(args []string) []string {
	for i, arg := range args {
		isFlagValue := i > 0 && oneOf(args[i-1], "-u -s")
		if name, value, assigns := strings.Cut(arg, "="); assigns {
			t.vars[name] = value
		} else if arg != "" && !strings.ContainsAny(arg[:1], "-0123456789") && !isFlagValue {
			return args[i:]
		}
	}
	return nil
}

func (t *tracer) lookPath(name string) string {
	for _, folder := range filepath.SplitList(t.vars["PATH"]) {
		if path := t.resolve(filepath.Join(folder, name)); isExecutable(path) {
			return path
		}
	}
	return ""
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// locate returns the file that a word would execute. If there is none, it notes why and returns "".
func (t *tracer) locate(word string, required bool) string {
	if !strings.Contains(word, "/") {
		path := t.lookPath(word)
		if path == "" {
			t.fail(required && !t.hasLoadedUnknownCode && !isUnknown(t.vars["PATH"]), word+" is not on PATH")
		}
		return path
	}
	path := t.resolve(word)
	if isExecutable(path) {
		return path
	}
	if _, found := t.readScript(word, required); found {
		t.fail(required, t.displayPath(path)+" is not executable")
	}
	return ""
}

// checkProgram looks only at whether the system could start a file.
func (t *tracer) checkProgram(path string) {
	if t.locate(path, true) != "" {
		t.interpreterOf(path, true)
	}
}

// interpreterOf returns the interpreter that a script's #! line names, and notes what is wrong with that
// line. A text file without such a line is run by sh.
func (t *tracer) interpreterOf(path string, required bool) (name string, isScript bool) {
	text, err := readHead(path)
	if err != nil || len(text) > maxFileSize || strings.ContainsRune(text, 0) {
		return "", false
	}
	first, _, _ := strings.Cut(text, "\n")
	if strings.HasPrefix(first, bom.Mark+"#!") {
		t.fail(required, t.displayPath(path)+" has a byte-order mark before its #! line")
	}
	line, hasShebang := strings.CutPrefix(first, "#!")
	words := strings.Fields(line)
	if !hasShebang || len(words) == 0 {
		return "sh", true
	}
	if strings.HasSuffix(line, "\r") {
		t.fail(required, t.displayPath(path)+" has CRLF line ends, which break its #! line")
	}
	if t.locate(words[0], required) != "" && programName(words[0]) == "env" {
		if words = t.unwrap(words[1:]); len(words) == 0 {
			return "", false
		}
		t.locate(words[0], required)
	}
	return programName(words[0]), true
}
