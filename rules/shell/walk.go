package shell

import (
	"io"
	"path"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"viberevert/rules/bom"
)

// The functions here follow a piece of syntax. They take what it would read on
// its standard input, and return what it would print, as far as that is known.

func (a *analyzer) source(s *scope, text, input string) string {
	text = bom.PlainText(a.charge(text))
	a.Opaque = a.Opaque || strings.Contains(text, Unknown) // that part could be more commands
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(shallowReader{strings.NewReader(text)}, "")
	if err != nil && a.callers > 0 { // nothing in it is certain
		return Unknown
	} else if err != nil {
		return a.unparsed(s, text)
	}
	a.mentionComments(file.Last)
	return a.statements(s, file.Stmts, input)
}

// shallowReader ends the analysis when the parser that reads from it has recursed
// too far. The parser has no limit of its own, and a stack overflow cannot be caught.
type shallowReader struct{ io.Reader }

func (r shallowReader) Read(buffer []byte) (int, error) {
	enforceLimit(runtime.Callers(maxSyntaxDepth, make([]uintptr, 1)), 0, tooDeep)
	return r.Reader.Read(buffer)
}

// unparsed follows text that is not valid shell syntax. Commands cannot be told from prose there, so any word
// may start one.
func (a *analyzer) unparsed(s *scope, text string) string {
	const longestCommand = 32
	a.Opaque = true
	unquoted := strings.NewReplacer(`"`, " ", "'", " ", `\`, "", "$", Unknown, "~", Unknown, ">", " > ").Replace(text)
	endsCommand := func(r rune) bool { return strings.ContainsRune(";&|()`\n", r) }
	for _, part := range strings.FieldsFunc(unquoted, endsCommand) {
		words := strings.Fields(part)
		for i, word := range words {
			argv := words[i:min(i+longestCommand, len(words))]
			switch {
			case word == ">":
				a.noteChange(s, Write, first(argv[1:]))
			case isSQLClient(word):
				a.run(s.subshell(), argv, strings.NewReplacer(`"`, ";", "'", ";", "\n", ";").Replace(text))
			case word != "eval" && !strings.HasPrefix(word, "-"): // the words after eval are tried by this loop anyway
				a.run(s.subshell(), argv, "")
			}
		}
	}
	return Unknown
}

func (a *analyzer) mentionComments(comments []syntax.Comment) {
	for _, comment := range comments {
		a.mention(comment.Text)
	}
}

func (a *analyzer) statements(s *scope, list []*syntax.Stmt, input string) string {
	defer a.descend()()
	var output strings.Builder
	for _, statement := range list {
		before := s.dir
		if !s.exitOnError {
			a.chain++
		}
		output.WriteString(a.charge(a.statement(s, statement, input)))
		if _, unchecked := statement.Cmd.(*syntax.CallExpr); unchecked && s.dir != before && !s.exitOnError {
			s.dirOnFailure = before
		}
	}
	return output.String()
}

func (a *analyzer) statement(s *scope, statement *syntax.Stmt, input string) string {
	a.countStep()
	a.mentionComments(statement.Comments)
	if statement.Background {
		s = s.subshell()
		defer func() { a.hasJobs = true }() // a `wait` inside the job is not for the job
	}
	var outputFile string
	shown := len(a.Shown)
	isDiverted := false
	defer func(piped []Shown) { s.piped = piped }(s.piped)
	for _, redirect := range statement.Redirs {
		if redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc {
			input = a.heredoc(s, redirect)
			continue
		}
		switch target := a.text(s, redirect.Word, ExpandLiteral); redirect.Op {
		case syntax.WordHdoc:
			input = target + "\n"
		case syntax.RdrIn:
			input, s.piped = a.read(s, target), []Shown{{Path: join(s.dir, target)}}
		case syntax.DplIn:
		default:
			if file := a.redirectOutput(s, redirect, target); file != "" {
				outputFile = file
			}
			isOutput := redirect.N == nil || redirect.N.Value == "1"
			isDropped := isOutput && target == "/dev/null"
			isDiverted = isDiverted || isDropped || outputFile != ""
		}
	}
	output := a.command(s, statement.Cmd, input)
	if isDiverted {
		a.takeShownSince(shown)
	}
	if outputFile != "" {
		a.files[outputFile] = a.charge(a.files[outputFile] + output)
		return ""
	}
	return output
}

// redirectOutput notes the write, and returns the file if it gets standard output.
func (a *analyzer) redirectOutput(s *scope, redirect *syntax.Redirect, target string) string {
	if redirect.Op == syntax.DplOut && strings.Trim(target, "0123456789-") == "" {
		return ""
	}
	file := path.Clean(join(s.dir, target))
	if redirect.Op == syntax.AppOut || redirect.Op == syntax.AppAll {
		a.noteChange(s, Append, target)
	} else {
		a.noteChange(s, Write, target)
		delete(a.files, file)
	}
	isOtherOutput := redirect.N != nil && redirect.N.Value != "1"
	if isStream(file) || isOtherOutput {
		return ""
	}
	return file
}

// read returns a file's text, if the line itself has written it.
func (a *analyzer) read(s *scope, name string) string {
	if text, ok := a.files[path.Clean(join(s.dir, name))]; ok {
		return text
	}
	return Unknown
}

func (a *analyzer) command(s *scope, command syntax.Command, input string) string {
	switch c := command.(type) {
	case nil:
	case *syntax.CallExpr:
		return a.call(s, c, input)
	case *syntax.BinaryCmd:
		return a.binary(s, c, input)
	case *syntax.Subshell:
		return a.statements(s.subshell(), c.Stmts, input)
	case *syntax.Block:
		return a.statements(s, c.Stmts, input)
	case *syntax.IfClause:
		output := ""
		for ; c != nil; c = c.Else {
			a.statements(s, c.Cond, input)
			output += a.branch(s, c.Then, input)
		}
		return output
	case *syntax.CaseClause:
		return a.caseClause(s, c, input)
	case *syntax.WhileClause:
		return a.whileLoop(s, c, input)
	case *syntax.ForClause:
		return a.forLoop(s, c, input)
	case *syntax.FuncDecl:
		a.define(s, c)
	case *syntax.DeclClause:
		defer a.takeShownSince(len(a.Shown))
		for _, assign := range c.Args {
			a.assign(s, assign, c.Variant.Value == "export")
		}
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return a.statement(s, c.Stmt, input)
		}
	case *syntax.CoprocClause:
		a.statement(s.subshell(), c.Stmt, Unknown)
	default: // tests and arithmetic
		defer a.takeShownSince(len(a.Shown))
		a.expander(s, c, input)
	}
	return ""
}

// caseClause follows every branch. In a script on disk, the one that a known word selects is certain.
func (a *analyzer) caseClause(s *scope, clause *syntax.CaseClause, input string) string {
	word := a.text(s, clause.Word, ExpandLiteral)
	for _, item := range clause.Items {
		if slices.Contains(a.fields(s, item.Patterns, input), word) && a.callers > 0 && word != Unknown {
			return a.statements(s, item.Stmts, input)
		}
		a.branch(s, item.Stmts, input)
	}
	return Unknown
}

// enterConditional begins code that may not run, and returns the function that ends it.
func (a *analyzer) enterConditional() func() {
	a.conditions++
	a.chain++
	return func() { a.conditions--; a.chain++ }
}

func (a *analyzer) branch(s *scope, list []*syntax.Stmt, input string) string {
	defer a.enterConditional()()
	return s.followBranch(func(s *scope) string { return a.statements(s, list, input) })
}

func (a *analyzer) binary(s *scope, c *syntax.BinaryCmd, input string) string {
	switch c.Op {
	case syntax.AndStmt:
		output := a.statement(s, c.X, input)
		if isTest(c.X) {
			defer a.enterConditional()()
		}
		return a.charge(output + a.statement(s, c.Y, input))
	case syntax.OrStmt:
		before := s.subshell()
		output := a.statement(s, c.X, input)
		defer a.enterConditional()()
		if before.dir != s.dir { // the right side runs where the `cd` failed
			a.statement(before, c.Y, input)
		} else {
			s.followBranch(func(s *scope) string { return a.statement(s, c.Y, input) })
		}
		return output
	}
	// A long pipeline nests to the left. A scope for each level would make lookups quadratic.
	_, longer := c.X.Cmd.(*syntax.BinaryCmd)
	shown := len(a.Shown)
	output := a.statement(pick(longer, s, s.subshell()), c.X, input)
	reader := s.subshell()
	reader.piped = a.takeShownSince(shown)
	return a.statement(reader, c.Y, output)
}

// isTest reports whether a statement ends in a condition such as `test`, and not in work that is expected to succeed.
func isTest(statement *syntax.Stmt) bool {
	switch c := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		return isTest(c.Y)
	case *syntax.CallExpr:
		return len(c.Args) > 0 && listed("[ test grep read confirm", c.Args[0].Lit())
	}
	return true
}

func (a *analyzer) call(s *scope, call *syntax.CallExpr, input string) string {
	shown := len(a.Shown)
	argv := a.fields(s, call.Args, input)
	if !listed("echo printf", first(argv)) { // what a substitution prints only goes to the program
		a.takeShownSince(shown)
	}
	if len(argv) > 0 && len(call.Assigns) > 0 {
		s = s.subshell()
	}
	for _, assign := range call.Assigns {
		shown := len(a.Shown)
		a.assign(s, assign, len(argv) > 0)
		a.takeShownSince(shown)
	}
	if f := a.functions[first(argv)]; f != nil && !f.running {
		return a.invoke(s, f, argv[1:], input)
	}
	if alias, ok := a.aliases[first(argv)]; ok {
		delete(a.aliases, argv[0])
		defer func() { a.aliases[argv[0]] = alias }()
		return a.source(s, alias+quote(argv[1:]...), input)
	}
	return a.run(s, argv, input)
}

// whileLoop follows the body once for each known line, in case the condition reads one.
func (a *analyzer) whileLoop(s *scope, loop *syntax.WhileClause, input string) string {
	defer a.enterConditional()()
	return a.repeat(splitAtAny(input, "\n"), func(line string) string {
		a.statements(s, loop.Cond, line)
		return a.statements(s, loop.Do, "")
	})
}

func (a *analyzer) forLoop(s *scope, loop *syntax.ForClause, input string) string {
	over, ok := loop.Loop.(*syntax.WordIter)
	if !ok {
		a.expander(s, loop.Loop, input)
		return a.statements(s, loop.Do, input)
	}
	return a.repeat(a.fields(s, over.Items, input), func(value string) string {
		s.set(over.Name.Value, value)
		return a.statements(s, loop.Do, input)
	})
}

// repeat unrolls a loop. Of a run of numbers it follows only the first.
func (a *analyzer) repeat(values []string, body func(string) string) string {
	if len(values) == 0 {
		values = []string{Unknown}
	}
	var output strings.Builder
	areNumbers := func(x, y string) bool { return strings.Trim(x+y, "0123456789") == "" }
	for _, value := range slices.CompactFunc(values, areNumbers) {
		output.WriteString(body(value))
	}
	return output.String()
}

func splitAtAny(text, separators string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

type function struct {
	body            *syntax.Stmt
	called, running bool
}

// define follows a function even if the line never calls it, as a later line could.
func (a *analyzer) define(s *scope, declaration *syntax.FuncDecl) {
	if declaration.Name == nil {
		return
	}
	f := &function{body: declaration.Body}
	a.functions[declaration.Name.Value] = f
	a.atExit = append(a.atExit, func() {
		if !f.called && a.callers == 0 {
			a.invoke(s, f, []string{Unknown}, Unknown)
		}
	})
}

func (a *analyzer) invoke(s *scope, f *function, args []string, input string) string {
	f.called, f.running = true, true
	defer func() { f.running = false }()
	return s.followBranch(func(s *scope) string {
		s.setArguments(args)
		return a.statement(s, f.body, input)
	})
}
