package doctor

import (
	"io"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"viberevert/rules/shell"
)

// assign sets variables. One that may not be assigned, or not plainly, becomes Unknown.
func (t *tracer) assign(assignments []*syntax.Assign, certain bool) {
	for _, a := range assignments {
		if a.Name == nil || a.Naked {
			continue
		}
		value, err := shell.ExpandLiteral(t.expansion(), a.Value)
		isPlain := !a.Append && a.Array == nil
		isKnown := err == nil && certain && isPlain
		if !isKnown || len(value) > maxValueSize {
			value = shell.Unknown
		}
		t.vars[a.Name.Value] = value
	}
}

func (t *tracer) fields(words []*syntax.Word) []string {
	fields, err := expand.Fields(t.expansion(), words...)
	if err != nil {
		return []string{shell.Unknown}
	}
	return fields
}

// expansion configures an expander that reads no folder and starts no process.
func (t *tracer) expansion() *expand.Config {
	return &expand.Config{
		Env:       expand.FuncEnviron(t.variable),
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return shell.Unknown, nil },
		CmdSubst: func(w io.Writer, substitution *syntax.CmdSubst) error {
			_, err := io.WriteString(w, t.outputOf(substitution.Stmts))
			return err
		},
	}
}

// outputOf predicts the output of the few commands by which hooks find their project and their own folder.
func (t *tracer) outputOf(statements []*syntax.Stmt) string {
	if len(statements) != 1 {
		return shell.Unknown
	}
	switch command := statements[0].Cmd.(type) {
	case *syntax.BinaryCmd:
		first := t.outputOf([]*syntax.Stmt{command.X})
		call, ok := command.Y.Cmd.(*syntax.CallExpr)
		endsInPwd := ok && len(call.Args) > 0 && call.Args[0].Lit() == "pwd"
		if command.Op == syntax.OrStmt || endsInPwd {
			return first
		}
	case *syntax.CallExpr:
		argv := t.fields(command.Args)
		line := strings.Join(argv, " ")
		switch {
		case line == "git rev-parse --show-toplevel":
			return t.root
		case line == "pwd":
			return t.dir
		case len(argv) < 2 || isUnknown(line):
		case argv[0] == "dirname":
			return filepath.Dir(argv[len(argv)-1])
		case argv[0] == "cd":
			return t.resolve(argv[len(argv)-1])
		}
	}
	return shell.Unknown
}
