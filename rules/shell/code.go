package shell

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// codeCall finds a call and its first arguments in code that maskStrings has masked. A call that wraps the
// first string, such as expanduser, is skipped.
var codeCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`\b(rmtree|remove_tree|rm_rf|rm_r|rmSync|rmdirSync|removeSync|rm|remove|unlink|unlinkSync|` +
			`system|popen|execSync|exec|spawnSync|execFileSync|shell_exec|run|call|check_call|` +
			`check_output|Popen|spawn|` +
			`open|writeFileSync|file_put_contents|Path)[( ]\s*(?:[\w.]+\()?((?:[\[\s,]*"\d+")+)([^;\n"]{0,60})`)
})

// printedFile finds a call that prints a file as it is read.
var printedFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:print|puts|console\.log)[( ]` +
		`(?:open|Path|File\.read|[\w.()"]*readFileSync)\("(\d+)"`)
})

// inlineCode follows the code that `python -c` and its like run. It sees deletes, writes and started
// commands, but only those whose arguments are literal strings.
func (a *analyzer) inlineCode(s *scope, c Command) {
	code := strings.Join(c.Values("-c", "-e", "-E", "-r", "-p", "-pe", "--eval", "--print"), "\n")
	switch {
	case listed("awk gawk mawk", c.Program) && strings.Contains(first(c.Operands), "system"):
		code = first(c.Operands)
	case !takesInlineCode(c.Program):
		return
	case len(c.Operands) == 0 || c.Operands[0] == "-":
		code += "\n" + c.Input
	}
	masked, literals := maskStrings(code, pick(isJavaScript(c.Program) || c.Program == "php", "//", "#"))
	// In JavaScript without child_process, exec is the method of a regular expression.
	startsProcesses := !isJavaScript(c.Program) || strings.Contains(code, "child_process")
	for _, literal := range literals {
		a.mention(literal)
	}
	for _, call := range printedFile().FindAllStringSubmatch(masked, -1) {
		if i, err := strconv.Atoi(call[1]); err == nil && i < len(literals) && c.Host == Local {
			a.noteShownFile(Shown{Path: c.Path(literals[i])})
		}
	}
	for _, call := range codeCall().FindAllStringSubmatch(masked, -1) {
		var args []string
		for _, number := range splitAtAny(call[2], "[ \t\r\n,\"") {
			if i, err := strconv.Atoi(number); err == nil && i < len(literals) {
				args = append(args, literals[i])
			}
		}
		mayStartProcess := startsProcesses || call[1] != "exec"
		if len(args) > 0 && mayStartProcess {
			a.codeCall(s.subshell(), call[1], args, call[3])
		}
	}
}

// codeCall follows one call. after is the code that comes after its string arguments.
func (a *analyzer) codeCall(s *scope, name string, args []string, after string) {
	file := args[0]
	if inHome, ok := strings.CutPrefix(file, "~"); ok {
		file = a.env.Home + inHome
	}
	switch name {
	case "rmtree", "remove_tree", "rm_rf", "rm_r", "removeSync":
		a.noteChange(s, DeleteTree, file)
	case "rmSync", "rmdirSync", "rm", "remove", "unlink", "unlinkSync":
		a.noteChange(s, pick(strings.Contains(after, "recursive"), DeleteTree, Delete), file)
	case "open", "Path", "writeFileSync", "file_put_contents":
		changesAfterwards := strings.HasPrefix(after, ").write") || strings.HasPrefix(after, ").unlink")
		alwaysWrites := name == "writeFileSync" || name == "file_put_contents"
		hasWriteMode := strings.ContainsAny(first(args[1:]), "wa+")
		if alwaysWrites || hasWriteMode || changesAfterwards {
			a.noteChange(s, Write, file)
		}
	default:
		a.source(s, args[0]+quote(args[1:]...), "")
	}
}

// maskStrings drops comments, and replaces each string literal with its quoted index in literals.
func maskStrings(code string, lineComments ...string) (masked string, literals []string) {
	var out strings.Builder
	for code != "" {
		switch {
		case slices.ContainsFunc(lineComments, func(start string) bool { return strings.HasPrefix(code, start) }):
			_, code, _ = strings.Cut(code, "\n")
			out.WriteByte('\n')
		case strings.HasPrefix(code, "/* "):
			_, code, _ = strings.Cut(code, "*/")
		case strings.ContainsAny(code[:1], "'\"`"):
			var literal string
			literal, code = cutString(code)
			out.WriteString(`"` + strconv.Itoa(len(literals)) + `"`)
			literals = append(literals, literal)
		default:
			out.WriteByte(code[0])
			code = code[1:]
		}
	}
	return out.String(), literals
}

func cutString(code string) (literal, after string) {
	delimiter := code[:1]
	if triple := strings.Repeat(delimiter, 3); strings.HasPrefix(code, triple) && delimiter != "`" {
		delimiter = triple
	}
	code = code[len(delimiter):]
	for i := 0; i < len(code); i++ {
		if code[i] == '\\' {
			i++
		} else if strings.HasPrefix(code[i:], delimiter) {
			return code[:i], code[i+len(delimiter):]
		}
	}
	return code, ""
}
