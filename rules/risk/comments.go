package risk

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// syntax is as much of a language as it takes to tell comments from code.
type syntax struct {
	code      bool     // a programming language
	line      []string // what opens a comment that ends with its line
	block     [2]string
	quotes    string // what opens a string that ends with its line, at the latest
	longQuote []string
	sql       bool
}

func syntaxOf(file string) syntax {
	slashStar := [2]string{"/*", "*/"}
	switch strings.ToLower(path.Ext(file)) {
	case ".go", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".astro":
		return syntax{code: true, line: []string{"//"}, block: slashStar, quotes: `"'`, longQuote: []string{"`"}}
	case ".c", ".h", ".cc", ".cpp", ".hpp", ".m", ".mm", ".cs", ".java", ".kt", ".kts", ".scala", ".groovy", ".gradle",
		".swift", ".dart", ".rs", ".zig", ".sol", ".fs":
		return syntax{code: true, line: []string{"//"}, block: slashStar, quotes: `"'`, longQuote: []string{`"""`}}
	case ".php":
		return syntax{code: true, line: []string{"//", "#"}, block: slashStar, quotes: `"'`}
	case ".py", ".ex", ".exs", ".jl":
		return syntax{code: true, line: []string{"#"}, quotes: `"'`, longQuote: []string{`"""`, "'''"}}
	case ".rb", ".rake":
		return syntax{code: true, line: []string{"#"}, block: [2]string{"=begin", "\n=end"}, quotes: `"'`}
	case ".sh", ".bash", ".zsh", ".ps1", ".pl", ".pm", ".r", ".cr", ".nim":
		return syntax{code: true, line: []string{"#"}, quotes: `"'`}
	case ".lua", ".hs":
		return syntax{code: true, line: []string{"--"}, quotes: `"'`}
	case ".clj", ".erl", ".ml", ".vb":
		return syntax{code: true}
	case ".sql", ".psql", ".pgsql", ".ddl", ".cql":
		return syntax{line: []string{"--", "# "}, block: slashStar, quotes: "'\"`", sql: true}
	case ".tf", ".tfvars", ".hcl", ".bicep", ".rules", ".json", ".jsonc", ".json5", ".mod":
		return syntax{line: []string{"//", "#"}, block: slashStar, quotes: `"`}
	case ".xml", ".plist", ".config", ".csproj", ".props":
		return syntax{block: [2]string{"<!--", "-->"}}
	default:
		return syntax{line: []string{"#"}, quotes: `"'`}
	}
}

// blankComments overwrites comments and docstrings with spaces, so offsets and
// line numbers stay as they are. In SQL it does the same to string values.
func (s syntax) blankComments(text []byte) {
	var opens [256]bool
	for _, opener := range slices.Concat(s.line, s.longQuote, s.block[:1], strings.Split(s.quotes, "")) {
		if opener != "" {
			opens[opener[0]] = true
		}
	}
	for i := 0; i < len(text); {
		if !opens[text[i]] {
			i++
			continue
		}
		end, inert := s.token(text, i)
		if inert {
			blank(text[i:end])
		}
		i = end
	}
}

// token finds the end of the comment or string that may start at text[start]. inert says that it is to be blanked.
func (s syntax) token(text []byte, start int) (end int, inert bool) {
	opensWith := func(opener string) bool { return opener != "" && bytes.HasPrefix(text[start:], []byte(opener)) }
	var previous byte = '\n'
	if start > 0 {
		previous = text[start-1]
	}
	// `\/*` is in a regular expression, `://` in an address and `$#` in a script.
	// `#[` opens an attribute of PHP.
	isInnerHash := text[start] == '#' && previous > ' '
	isAttribute := s.code && opensWith("#[")
	mayComment := previous != '\\' && previous != ':' && !isInnerHash && !isAttribute
	switch quote := slices.IndexFunc(s.longQuote, opensWith); {
	case mayComment && slices.ContainsFunc(s.line, opensWith):
		return endOf(text, start, "\n"), true
	case mayComment && opensWith(s.block[0]):
		return endOf(text, start+len(s.block[0]), s.block[1]), true
	case s.sql && text[start] == '\'':
		return endOfSQLString(text, start), !runsAsSQL(text[:start])
	case quote >= 0:
		closer := s.longQuote[quote]
		return endOf(text, start+len(closer), closer), len(closer) == 3 && startsBody(text[:start])
	case strings.IndexByte(s.quotes, text[start]) >= 0:
		return endOfString(text, start), false
	}
	return start + 1, false
}

// opensComment reports whether some lines may turn those after them into a comment.
func opensComment(lines string) bool {
	return strings.Count(lines, "/*") > strings.Count(lines, "*/") || strings.Contains(lines, "=begin")
}

func endOf(text []byte, from int, closer string) int {
	if at := bytes.Index(text[from:], []byte(closer)); at >= 0 {
		return from + at + len(closer)
	}
	return len(text)
}

func endOfString[Text string | []byte](text Text, start int) int {
	for i := start + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '\n', text[start]:
			return i + 1
		}
	}
	return len(text)
}

// endOfSQLString allows for the dialects in which a backslash escapes nothing, as in ('C:\').
// Only a value in a list may span lines, so that a stray quote hides no statement.
func endOfSQLString(text []byte, start int) int {
	end := endOfString(text, start)
	before := bytes.TrimSpace(text[max(0, start-lookBack):start])
	if text[end-1] == '\n' && hasAnySuffix(string(before), "(", ",") {
		if closed := endOf(text, end, "'"); closed < len(text) && strings.IndexByte("),", text[closed]) >= 0 {
			return closed
		}
	}
	for at := start + 1; at+2 < end; at++ {
		if text[at] == '\\' && text[at+1] == '\'' && strings.IndexByte("),;", text[at+2]) >= 0 {
			return at + 2
		}
	}
	return end
}

// lookBack bounds the search for what precedes a string, which keeps the scan linear.
const lookBack = 200

// startsBody reports whether a string after this text is a docstring.
func startsBody(before []byte) bool {
	before = bytes.TrimRight(before[max(0, len(before)-lookBack):], "r")
	trimmed := bytes.TrimSpace(before)
	if len(trimmed) == 0 {
		return true
	}
	colon := bytes.LastIndexByte(before, ':')
	return trimmed[len(trimmed)-1] == ':' && bytes.Contains(before[colon:], []byte("\n"))
}

// runsAsSQL reports whether a string after this text is a statement to execute.
func runsAsSQL(before []byte) bool {
	last := strings.ToLower(strings.TrimRight(string(before[max(0, len(before)-lookBack):]), " \t\r\n(N"))
	return hasAnySuffix(last, "execute", "exec", "immediate", "format", "sp_executesql")
}

func blank(text []byte) {
	for i, b := range text {
		if b != '\n' {
			text[i] = ' '
		}
	}
}
