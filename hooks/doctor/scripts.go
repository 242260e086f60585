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
		arg := args[i]
		switch {
		case shell.IsShell(name) && strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.HasSuffix(arg, "c") && i+1 < len(args):
			t.inline(args[i+1], needed)
			return
		case !shell.IsShell(name) && (oneOf(arg, "-c -e --eval -p -Command") || name == "php" && arg == "-r") && i+1 < len(args):
			t.source(args[i+1])
			return
		case arg == "-m" || arg == "-" || arg == "-s" && shell.IsShell(name):
			t.opaque = true
			return
		case oneOf(arg, "-o -euo -eo -r --require --import --loader -W -X -I --with --python --project --directory") && (arg != "-I" || name != "python"):
			i++
		case strings.HasPrefix(arg, "-") || arg == "run" && !shell.IsShell(name):
		case shell.IsInterpreter(programName(arg)) && !shell.IsInterpreter(name): // uv run python
			name = programName(arg)
		case !shell.IsShell(name) && !strings.ContainsAny(arg, "./") || strings.Contains(arg, ":"):
			t.opaque = true // a task, a module or an address
			return
		default:
			t.followScript(name, arg, needed)
			return
		}
	}
	t.opaque = true // the code comes on standard input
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
	if _, err := os.Stat(t.resolve(word)); oneOf(interpreter, "node nodejs") && (err != nil && isModule(t.resolve(word)) || err == nil && isFolder(t.resolve(word))) {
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
	s.refusal = regexp.MustCompile(`(?i)(decision|permission|behavior)\W{1,8}(deny|block|ask)\b|["'](deny|block)\\?["']|continue\W{1,5}false`)
	s.exitTwo = regexp.MustCompile(`(?i)(exit\w*|return)[\s(=]+2\b`)
	s.exitOne = regexp.MustCompile(`(?i)exit\w*[\s(=]+1\b`)
	s.beyondSight = regexp.MustCompile(`(?i)exit(code\s*=|\()\s*[a-z_$]|(require|from|import)\W{1,3}\.|require_relative|subprocess|child_process|sys\.path`)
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
