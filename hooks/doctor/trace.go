package doctor

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"

	"viberevert/hooks/agents"
	"viberevert/rules/shell"
)

const (
	maxScriptsPerHook = 32
	maxValueSize      = 32 << 10
	maxBrackets       = 50_000 // bounds how deep the parser can recurse
)

// trace is what reading a hook's command and its scripts has shown.
type trace struct {
	problem string       // why it cannot run
	unknown bool         // its program is known only at run time
	gate    agents.Event // the event with which it calls our gate, if it does
	// skippedFor is a missing program that makes the hook exit before any verdict.
	skippedFor string
	fetcher    string // the program, such as npx, through which it fetches a package

	opaque        bool // it calls something that we cannot read, which may block
	printsRefusal bool // it can print a refusal in JSON
	exitsTwo      bool
	exitsOne      bool
	statusLost    bool // the command line exits with 0 whatever the gate says
	failsClosed   bool // the command line turns any failure into status 2
	braced        bool // the command line ends in a group, so a here-document reaches all of that
	scripts       int  // how many scripts have been followed
}

// tracer follows shell code as far as its text decides what would run.
//
// Most of its methods take `required`, which says that the code runs on every call. Only then is a missing
// program a problem: code under a condition may never run on this machine.
type tracer struct {
	*trace
	*exam
	dir                  string
	vars                 map[string]string
	inScript             bool            // not in the hook's own command line
	optional             map[string]bool // functions, and programs whose presence the script tests
	hasLoadedUnknownCode bool            // after `source` or `eval`, any name may be a function
	functions            map[string]*syntax.Stmt
	fromPayload          map[string]bool // variables that hold a part of the hook's input
}

func (e *exam) newTracer() *tracer {
	t := &tracer{trace: &trace{}, exam: e, dir: e.root, vars: map[string]string{}, optional: map[string]bool{}}
	t.functions, t.fromPayload = map[string]*syntax.Stmt{}, map[string]bool{}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		t.vars[name] = value
	}
	// An agent that does not set one of these leaves it empty, even if doctor runs under one that does.
	t.vars["CLAUDE_PLUGIN_ROOT"] = ""
	for _, agent := range agents.All() {
		for _, name := range agent.ProjectDirEnv {
			t.vars[name] = ""
		}
	}
	return t
}

// child is a tracer for a script that this one starts.
func (t *tracer) child(script string) *tracer {
	c := &tracer{
		trace: t.trace, exam: t.exam, dir: t.dir, vars: maps.Clone(t.vars), optional: map[string]bool{}, inScript: true,
		hasLoadedUnknownCode: t.hasLoadedUnknownCode,
	}
	c.functions, c.fromPayload = map[string]*syntax.Stmt{}, map[string]bool{}
	c.vars["0"], c.vars["BASH_SOURCE"] = script, script
	return c
}

// define sets the variables of an "env" object in the settings.
func (t *tracer) define(env gjson.Result) {
	for name, value := range env.Map() {
		t.vars[name] = t.substitute(value.String())
	}
}

func (t *tracer) variable(name string) string {
	if name == "PWD" {
		return t.dir
	}
	if value, known := t.vars[name]; known || name == "IFS" {
		return value
	}
	return shell.Unknown
}

func (t *tracer) substitute(text string) string { return os.Expand(text, t.variable) }

func (t *tracer) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	if isUnknown(t.dir) || isUnknown(path) {
		return shell.Unknown
	}
	return filepath.Join(t.dir, path)
}

func isUnknown(word string) bool { return strings.Contains(word, shell.Unknown) }

// fail notes that something cannot run. That is a problem only if it is required.
func (t *tracer) fail(required bool, problem string) {
	t.opaque = true
	if required {
		t.problem = cmp.Or(t.problem, problem)
	}
}

// commandLine follows the hook's own command line, and works out what becomes of the gate's exit status.
func (t *tracer) commandLine(line string) {
	statements := t.followShell(line, true)
	if len(statements) == 0 || t.inScript {
		return
	}
	last := statements[len(statements)-1]
	if block, ok := last.Cmd.(*syntax.Block); ok && !last.Background && len(block.Stmts) > 0 {
		t.braced = true
		statements, last = block.Stmts, block.Stmts[len(block.Stmts)-1]
	}
	mayExitTwo := strings.Contains(line, "exit 2")
	endsInSuccess := len(statements) > 1 && alwaysSucceeds(last) && !mayExitTwo
	t.statusLost = t.statusLost || last.Background || endsInSuccess
	if pair, ok := last.Cmd.(*syntax.BinaryCmd); ok {
		hidesFailure := pair.Op != syntax.AndStmt && alwaysSucceeds(pair.Y) && !mayExitTwo
		t.statusLost = t.statusLost || hidesFailure
		t.failsClosed = pair.Op == syntax.OrStmt && strings.Contains(line[pair.Y.Pos().Offset():], "exit 2")
	}
}

func alwaysSucceeds(statement *syntax.Stmt) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return false
	}
	name := call.Args[0].Lit()
	exitsZero := name == "exit" && len(call.Args) == 2 && call.Args[1].Lit() == "0"
	return exitsZero || slices.Contains([]string{"true", ":", "echo", "tee", "cat", "head", "tail"}, name)
}

// followShell follows shell code, and returns its statements.
func (t *tracer) followShell(text string, required bool) []*syntax.Stmt {
	if strings.Count(text, "(")+strings.Count(text, "{") > maxBrackets {
		t.opaque = true
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		// A script may be in a dialect that the parser lacks.
		t.fail(required && !t.inScript, "it is not valid shell")
		return nil
	}
	t.printsRefusal = t.printsRefusal || holdsRefusal(text)
	for i, statement := range file.Stmts {
		before := t.gate
		required = t.walk(required, statement)
		if t.inScript && t.gate != before && scriptLosesStatus(text, file.Stmts[i:]) {
			t.statusLost = true
		}
	}
	return file.Stmts
}

// scriptLosesStatus reports whether a script surely exits with 0, whatever the first of these statements returns.
func scriptLosesStatus(text string, statements []*syntax.Stmt) bool {
	holds := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
	}
	if holds("exit 2", "$?", "PIPESTATUS") {
		return false
	}
	switch command := statements[0].Cmd.(type) {
	case *syntax.BinaryCmd:
		isLenientPipe := command.Op == syntax.Pipe && !holds("pipefail")
		lastDecides := command.Op == syntax.OrStmt || isLenientPipe
		return lastDecides && alwaysSucceeds(command.Y)
	case *syntax.CallExpr:
		return alwaysSucceeds(statements[len(statements)-1]) && !holds(" -e", "errexit", "exec ", "trap ")
	}
	return false
}

// walk follows statements, and reports whether what comes after them is still required.
func (t *tracer) walk(required bool, statements ...*syntax.Stmt) bool {
	for _, statement := range statements {
		leaves := required && t.mayExitEarly(statement)
		syntax.Walk(statement, func(node syntax.Node) bool { return t.visit(node, required) })
		t.notePayload(statement)
		required = required && !leaves
	}
	return required
}

// visit follows one node. It returns false if it has followed the node's children itself.
func (t *tracer) visit(node syntax.Node, required bool) bool {
	switch node := node.(type) {
	case *syntax.BinaryCmd:
		piped := node.Op == syntax.Pipe || node.Op == syntax.PipeAll
		hasFallback := t.inScript && node.Op == syntax.OrStmt
		t.walk(required && !hasFallback, node.X)
		follows := !t.inScript && node.Op == syntax.AndStmt && !t.testsForMissingProgram(required, node.X)
		runsToo := piped || follows
		t.walk(required && runsToo, node.Y)
		return false
	case *syntax.IfClause:
		t.walk(required, node.Cond...)
		always := !t.inScript && node.Else == nil && !t.testsForMissingProgram(required, node.Cond...)
		t.walk(required && always, node.Then...)
		if node.Else != nil {
			t.visit(node.Else, false)
		}
		return false
	case *syntax.FuncDecl:
		if node.Name != nil {
			t.optional[node.Name.Value], t.functions[node.Name.Value] = true, node.Body
		}
		t.walk(false, node.Body)
		return false
	case *syntax.CaseClause, *syntax.WhileClause, *syntax.ForClause:
		if required {
			syntax.Walk(node, func(inner syntax.Node) bool { return t.visit(inner, false) })
		}
		return !required
	case *syntax.CmdSubst:
		dir := t.dir
		t.walk(required, node.Stmts...)
		t.dir = dir
		return false
	case *syntax.DeclClause:
		t.assign(node.Args, required)
	case *syntax.CallExpr:
		t.assign(node.Assigns, required)
		t.builtinOrRun(t.fields(node.Args), required)
	}
	return true
}

func (t *tracer) builtinOrRun(argv []string, required bool) {
	if len(argv) == 0 {
		return
	}
	if t.optional[argv[0]] {
		if !isInert(argv[0]) && t.lookPath(argv[0]) != "" {
			t.opaque = true
		}
		return
	}
	last := argv[len(argv)-1]
	switch name := argv[0]; {
	case name == "exit" || name == "return":
		t.exitsOne = t.exitsOne || last == "1"
		t.exitsTwo = t.exitsTwo || last == "2"
		t.opaque = t.opaque || isUnknown(last)
	case name == "cd" || name == "pushd":
		if t.dir = t.resolve(last); !required || len(argv) == 1 {
			t.dir = shell.Unknown
		}
	case testsForProgram(argv):
		t.optional[last] = t.inScript
	case name == "." || name == "source" || name == "eval":
		if name != "eval" && len(argv) > 1 && strings.Contains(argv[1], "/") {
			t.readScript(argv[1], required)
		}
		t.opaque, t.hasLoadedUnknownCode = true, true
	case !isBuiltin(name):
		t.run(argv, required)
	}
}
