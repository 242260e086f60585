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
func (t *tracer) interpret(name string, args []string, needed bool) {
	for i := 0; i < len(args); i++ {
		arg, hasNext, isShell := args[i], i+1 < len(args), shell.IsShell(name)
		readsInput := arg == "-s" && isShell
		isSubcommand := arg == "run" && !isShell
		isTask := !isShell && !strings.ContainsAny(arg, "./")
		switch {
		case hasNext && takesCode(name, arg):
			if isShell {
				t.inline(args[i+1], needed)
			} else {
				t.source(args[i+1])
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
			t.followScript(name, arg, needed)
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

func (t *tracer) inline(code string, needed bool) {
	if t.scripts++; isUnknown(code) || t.scripts > maxScriptsPerHook {
		t.opaque = true
	} else if t.inScript {
		t.code(code, needed)
	} else {
		t.commandLine(code)
	}
}

func (t *tracer) readScript(word string, needed bool) (text string, found bool) {
	path := t.resolve(word)
	if isUnknown(path) {
		t.opaque, t.unknown = true, t.unknown || !t.inScript
		return "", false
	}
	text, err := readHead(path)
	if errors.Is(err, fs.ErrNotExist) {
		t.fail(needed, t.show(path)+" does not exist")
	} else if err != nil {
		t.fail(needed, t.show(path)+" is not a readable file")
	}
	return text, err == nil
}

func (t *tracer) followScript(interpreter, word string, needed bool) {
	_, err := os.Stat(t.resolve(word))
	isFoundByNode := isFolder
	if err != nil {
		isFoundByNode = isModule
	}
	if oneOf(interpreter, "node nodejs") && isFoundByNode(t.resolve(word)) {
		t.opaque = true
		return
	}
	text, found := t.readScript(word, needed)
	switch t.scripts++; {
	case !found:
	case len(text) > maxFileSize || t.scripts > maxScriptsPerHook || strings.Contains(word, "node_modules/"):
		t.opaque = true
	case !shell.IsShell(interpreter):
		t.source(text)
	case strings.Contains(text, "\r\n"):
		t.fail(needed, t.show(t.resolve(word))+" has CRLF line ends, which a shell reads as part of its commands")
	default:
		t.child(t.resolve(word)).code(text, needed)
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

var signs = sync.OnceValue(func() (s struct{ refusal, exitTwo, exitOne, beyondSight *regexp.Regexp }) {
	s.refusal = regexp.MustCompile(
		`(?i)(decision|permission|behavior)\W{1,8}(deny|block|ask)\b|["'](deny|block)\\?["']|continue\W{1,5}false`)
	s.exitTwo = regexp.MustCompile(`(?i)(exit\w*|return)[\s(=]+2\b`)
	s.exitOne = regexp.MustCompile(`(?i)exit\w*[\s(=]+1\b`)
	s.beyondSight = regexp.MustCompile(`(?i)exit(code\s*=|\()\s*[a-z_$]|(require|from|import)\W{1,3}\.|` +
		`require_relative|subprocess|child_process|sys\.path`)
	return s
})

func holdsRefusal(text string) bool { return signs().refusal.MatchString(text) }

// source looks for the ways to refuse in a language that we do not parse.
func (t *tracer) source(text string) {
	t.answers = t.answers || holdsRefusal(text)
	t.exitsTwo = t.exitsTwo || signs().exitTwo.MatchString(text)
	t.exitsOne = t.exitsOne || signs().exitOne.MatchString(text)
	t.opaque = t.opaque || signs().beyondSight.MatchString(text)
}
