package doctor

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"sync"

	"viberevert/rules/shell"
)

// interpret finds the script or the inline code among an interpreter's arguments.
func (t *tracer) interpret(name string, args []string, required bool) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		hasNext := i+1 < len(args)
		isShell := shell.IsShell(name)
		readsInput := arg == "-s" && isShell
		isSubcommand := arg == "run" && !isShell
		isTask := !isShell && !strings.ContainsAny(arg, "./")
		switch {
		case hasNext && takesCode(name, arg):
			if isShell {
				t.inline(args[i+1], required)
			} else {
				t.scanForeignCode(args[i+1])
			}
			return
		case arg == "-m" || arg == "-" || readsInput:
			t.opaque = true
			return
		case takesValue(name, arg):
			i++
		case strings.HasPrefix(arg, "-") || isSubcommand:
		case shell.IsInterpreter(programName(arg)) && !shell.IsInterpreter(name): // uv run python
			name = programName(arg)
		case isTask || strings.Contains(arg, ":"):
			t.opaque = true // a task, a module or an address
			return
		default:
			t.followScript(name, arg, required)
			return
		}
	}
	t.opaque = true // the code comes on standard input
}

// takesCode reports whether the argument after an interpreter's flag is a program.
func takesCode(interpreter, flag string) bool {
	switch {
	case shell.IsShell(interpreter):
		return strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, "--") && strings.HasSuffix(flag, "c")
	case flag == "-r":
		return interpreter == "php"
	}
	return oneOf(flag, "-c -e --eval -p -Command")
}

func takesValue(interpreter, flag string) bool {
	if flag == "-I" {
		return interpreter != "python"
	}
	return oneOf(flag, "-o -euo -eo -r --require --import --loader -W -X --with --python --project --directory")
}

// inline follows the code of `sh -c`.
func (t *tracer) inline(code string, required bool) {
	t.scripts++
	if isUnknown(code) || t.scripts > maxScriptsPerHook {
		t.opaque = true
	} else if t.inScript {
		t.followShell(code, required)
	} else {
		t.commandLine(code)
	}
}

func (t *tracer) readScript(word string, required bool) (text string, found bool) {
	path := t.resolve(word)
	if isUnknown(path) {
		t.noteUnknownProgram()
		return "", false
	}
	text, err := readHead(path)
	if errors.Is(err, fs.ErrNotExist) {
		t.fail(required, t.displayPath(path)+" does not exist")
	} else if err != nil {
		t.fail(required, t.displayPath(path)+" is not a readable file")
	}
	return text, err == nil
}

func (t *tracer) followScript(interpreter, word string, required bool) {
	_, err := os.Stat(t.resolve(word))
	isFoundByNode := isFolder
	if err != nil {
		isFoundByNode = isModule
	}
	if oneOf(interpreter, "node nodejs") && isFoundByNode(t.resolve(word)) {
		t.opaque = true
		return
	}
	text, found := t.readScript(word, required)
	t.scripts++
	switch {
	case !found:
	case len(text) > maxFileSize || t.scripts > maxScriptsPerHook || strings.Contains(word, "node_modules/"):
		t.opaque = true
	case !shell.IsShell(interpreter):
		t.scanForeignCode(text)
	case strings.Contains(text, "\r\n"):
		script := t.displayPath(t.resolve(word))
		t.fail(required, script+" has CRLF line ends, which a shell reads as part of its commands")
	default:
		t.child(t.resolve(word)).followShell(text, required)
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isModule reports whether Node finds a script by adding its extension.
func isModule(path string) bool {
	_, err := os.Stat(path + ".js")
	return err == nil
}

// refusalPatterns find the ways to refuse a call in any language. callsOut finds code whose verdict may come
// from somewhere that we do not read.
var refusalPatterns = sync.OnceValue(func() (s struct{ refusal, exitTwo, exitOne, callsOut *regexp.Regexp }) {
	s.refusal = regexp.MustCompile(
		`(?i)(decision|permission|behavior)\W{1,8}(deny|block|ask)\b|["'](deny|block)\\?["']|continue\W{1,5}false`)
	s.exitTwo = regexp.MustCompile(`(?i)(exit\w*|return)[\s(=]+2\b`)
	s.exitOne = regexp.MustCompile(`(?i)exit\w*[\s(=]+1\b`)
	s.callsOut = regexp.MustCompile(`(?i)exit(code\s*=|\()\s*[a-z_$]|(require|from|import)\W{1,3}\.|` +
		`require_relative|subprocess|child_process|sys\.path`)
	return s
})

func holdsRefusal(text string) bool { return refusalPatterns().refusal.MatchString(text) }

// scanForeignCode looks for the ways to refuse in a language that we do not parse.
func (t *tracer) scanForeignCode(text string) {
	t.printsRefusal = t.printsRefusal || holdsRefusal(text)
	t.exitsTwo = t.exitsTwo || refusalPatterns().exitTwo.MatchString(text)
	t.exitsOne = t.exitsOne || refusalPatterns().exitOne.MatchString(text)
	t.opaque = t.opaque || refusalPatterns().callsOut.MatchString(text)
}
