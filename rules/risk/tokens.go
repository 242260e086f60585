package risk

import (
	"path"
	"slices"
	"strings"
)

// tokens is a file without its layout.
type tokens struct {
	code     string          // without the imports
	imported map[string]bool // the words of the imports
}

// tokenReader drops what a formatter changes: white space, the kind of quote, closing commas, and styles.
type tokenReader struct {
	extension string
	isCode    bool
	words     []string
	brackets  int
	indents   []int
}

func readTokens(file, text string) tokens {
	reader := tokenReader{extension: strings.ToLower(path.Ext(file)), isCode: syntaxOf(file).code}
	result := tokens{imported: map[string]bool{}}
	importStart := -1
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		if importStart < 0 && reader.isCode && startsImport(line) {
			importStart = len(reader.words)
		}
		reader.read(line)
		if importStart >= 0 && reader.brackets <= 0 {
			noteImport(result.imported, reader.words[min(importStart, len(reader.words)):])
			reader.words, importStart = reader.words[:min(importStart, len(reader.words))], -1
		}
	}
	result.code = strings.Join(reader.words, "\x00")
	return result
}

func startsImport(line string) bool {
	isRequire := hasAnyPrefix(line, "const ", "var ") && strings.Contains(line, " = require(")
	if isRequire {
		return hasAnySuffix(strings.TrimSpace(line), "');", `");`, "')", `")`)
	}
	return hasAnyPrefix(line, "import ", "from ", "use ", "using ", "require '", `require "`, "require_relative ")
}

func noteImport(imported map[string]bool, words []string) {
	for _, word := range words {
		if isName := len(word) > 1 || isNameByte(word[0]); isName {
			imported[word] = true
		}
	}
}

func (r *tokenReader) read(line string) {
	text := strings.TrimSpace(line)
	continues := len(r.words) > 0 && r.words[len(r.words)-1] == `\`
	switch {
	case continues:
		r.words = r.words[:len(r.words)-1]
	case r.brackets <= 0 && r.countsLines():
		r.startLine(len(line) - len(strings.TrimLeft(line, " \t")))
	}
	for at := 0; at < len(text); {
		end := at + 1
		switch first := text[at]; {
		case first == ' ' || first == '\t':
		case first == '"' || first == '\'':
			end = min(len(text), endOfString(text, at))
			r.add(r.quoted(strings.Trim(text[at:end], string(first))))
		case isNameByte(first):
			for end < len(text) && isNameByte(text[end]) {
				end++
			}
			r.add(text[at:end])
		default:
			r.add(text[at:end])
		}
		at = end
	}
	if r.isScript() && r.endsWith(";") {
		r.drop(1)
	}
}

func (r *tokenReader) isScript() bool {
	return slices.Contains([]string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".vue", ".svelte"}, r.extension)
}

// countsLines reports whether the end of a line means something in the language.
func (r *tokenReader) countsLines() bool {
	if r.isCode {
		return slices.Contains([]string{".py", ".rb", ".sh"}, r.extension)
	}
	return !slices.Contains([]string{".sql", ".json", ".xml"}, r.extension)
}

// startLine notes a new line and, where that has a meaning, how deep it is nested.
func (r *tokenReader) startLine(indent int) {
	for len(r.indents) > 0 && r.indents[len(r.indents)-1] >= indent {
		r.indents = r.indents[:len(r.indents)-1]
	}
	r.indents = append(r.indents, indent)
	nesting := 1
	if slices.Contains([]string{".py", ".yml", ".yaml"}, r.extension) {
		nesting = len(r.indents)
	}
	r.words = append(r.words, slices.Repeat([]string{"\n"}, nesting)...)
}

// quoted gives all strings one kind of quote. In YAML, a plain word is a string without any.
func (r *tokenReader) quoted(content string) string {
	isYAML := r.extension == ".yml" || r.extension == ".yaml"
	if isYAML && content != "" {
		return content
	}
	return `"` + strings.ReplaceAll(strings.ReplaceAll(content, `\'`, "'"), `\"`, `"`)
}

// add appends a token. It drops a closing comma, the brackets of `(x) =>`, and the value of a class attribute.
func (r *tokenReader) add(word string) {
	switch word {
	case "(", "[", "{":
		r.brackets++
	case ")", "]", "}":
		r.brackets--
		if r.endsWith(",") {
			r.drop(1)
		}
	case ">":
		if last := len(r.words) - 1; last >= 3 && r.endsWith(")", "=") && r.words[last-3] == "(" { // (x) =>
			r.words = append(r.words[:last-3], r.words[last-2], "=")
		}
	}
	isStyle := r.endsWith("className", "=") || r.endsWith("class", "=")
	if isStyle && r.isScript() && word[0] == '"' {
		r.drop(2)
		return
	}
	r.words = append(r.words, word)
}

func (r *tokenReader) endsWith(words ...string) bool {
	return len(r.words) >= len(words) && slices.Equal(r.words[len(r.words)-len(words):], words)
}

func (r *tokenReader) drop(count int) { r.words = r.words[:len(r.words)-count] }
