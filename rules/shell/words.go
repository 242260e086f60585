package shell

import (
	"io"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// expander follows the substitutions in a node, whether or not the shell would
// reach them, and returns the means to expand its words.
func (a *analyzer) expander(s *scope, node syntax.Node, input string) *expand.Config {
	outputs := map[syntax.Node]string{}
	defaulted := map[string]bool{}
	depth := 0
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
			depth--
			return true
		case *syntax.CmdSubst:
			outputs[node] = a.statements(s.subshell(), node.Stmts, input)
			return false
		case *syntax.ProcSubst:
			name := "/dev/fd/" + strconv.Itoa(len(a.files)+10)
			a.files[name] = ""
			a.files[name], outputs[node] = a.statements(s.subshell(), node.Stmts, input), name
			return false
		case *syntax.ParamExp:
			if node.Exp != nil && node.Param != nil && givesDefault(node.Exp.Op) {
				defaulted[node.Param.Value] = true
			}
		}
		depth++
		enforceLimit(depth, maxSyntaxDepth, tooDeep)
		return true
	})
	return &expand.Config{
		Env: environ{s, a, defaulted},
		CmdSubst: func(w io.Writer, node *syntax.CmdSubst) error {
			_, err := io.WriteString(w, a.charge(outputs[node]))
			return err
		},
		ProcSubst: func(node *syntax.ProcSubst) (string, error) { return outputs[node], nil },
	}
}

func givesDefault(op syntax.ParExpOperator) bool {
	return op == syntax.DefaultUnset || op == syntax.DefaultUnsetOrNull || op == syntax.AssignUnset ||
		op == syntax.AssignUnsetOrNull
}

// fields expands words as arguments. Globs stay as they are.
func (a *analyzer) fields(s *scope, words []*syntax.Word, input string) []string {
	var all []string
	for _, word := range words {
		config := a.expander(s, word, input)
		expandWord := func() ([]string, error) { return expand.Fields(config, word) }
		for _, field := range orUnknown([]string{Unknown}, expandWord) {
			all = append(all, a.charge(field))
		}
	}
	return all
}

// text expands a word that is not split into fields. how is ExpandLiteral or expand.Document.
func (a *analyzer) text(s *scope, word *syntax.Word, how func(*expand.Config, *syntax.Word) (string, error)) string {
	if word == nil {
		return ""
	}
	config := a.expander(s, word, "")
	return a.charge(orUnknown(Unknown, func() (string, error) { return how(config, word) }))
}

// ExpandLiteral is expand.Literal, except that it also removes the backslashes outside quotes.
func ExpandLiteral(config *expand.Config, word *syntax.Word) (string, error) {
	if word == nil {
		return "", nil
	}
	var parts []syntax.WordPart
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok && strings.Contains(lit.Value, `\`) {
			part = &syntax.SglQuoted{Value: strings.NewReplacer(`\\`, `\`, `\`, "").Replace(lit.Value)}
		}
		parts = append(parts, part)
	}
	return expand.Literal(config, &syntax.Word{Parts: parts})
}

// orUnknown returns unknown if an expansion fails. That includes a panic, which the expander raises for some
// forms that it does not implement.
func orUnknown[T any](unknown T, expansion func() (T, error)) (result T) {
	defer func() {
		if stop := recover(); stop != nil {
			if limit, ok := stop.(*LimitError); ok {
				panic(limit)
			}
			result = unknown
		}
	}()
	result, err := expansion()
	if err != nil {
		return unknown
	}
	return result
}

func (a *analyzer) assign(s *scope, assign *syntax.Assign, exported bool) {
	if assign.Name == nil {
		a.text(s, assign.Value, ExpandLiteral)
		return
	}
	name := assign.Name.Value
	if assign.Index != nil {
		a.expander(s, assign, "")
		s.set(name, Unknown)
		return
	}
	var old expand.Variable
	if assign.Append || assign.Naked {
		old = environ{scope: s, analyzer: a}.Get(name)
	}
	if assign.Array != nil {
		list := append([]string{}, old.List...)
		for _, element := range assign.Array.Elems {
			if element.Value != nil {
				list = append(list, a.fields(s, []*syntax.Word{element.Value}, "")...)
			}
		}
		s.store(name, expand.Variable{Kind: expand.Indexed, List: list})
		return
	}
	value := old.Str + a.text(s, assign.Value, ExpandLiteral)
	if exported || name == "PATH" {
		s.export(name, value)
	} else {
		s.set(name, value)
	}
}

// heredoc returns the text that a here-document feeds to its command.
func (a *analyzer) heredoc(s *scope, redirect *syntax.Redirect) string {
	delimiter := redirect.Word.Lit()
	isQuoted := delimiter == "" || strings.Contains(delimiter, `\`)
	if redirect.Hdoc != nil && isQuoted {
		return a.charge(redirect.Hdoc.Lit()) // a quoted delimiter: nothing expands
	}
	return a.text(s, redirect.Hdoc, expand.Document)
}

// quote writes words so that a shell reads them back unchanged. Each has a space before it.
func quote(words ...string) string {
	var line strings.Builder
	for _, word := range words {
		line.WriteString(" '" + strings.ReplaceAll(word, "'", `'\''`) + "'")
	}
	return line.String()
}
