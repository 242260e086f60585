package access

import (
	"strings"
)

// longestRefusal is how many lines it may take to turn a caller away.
const longestRefusal = 10

// branch is a statement that chooses between two ways.
type branch struct {
	condition string
	inverted  bool   // the body runs if the condition is false
	body      string // the first lines of the body
	otherwise string // the first lines of the else part
	end       int    // the line after the body
	// valueOf returns what a variable was given just before the branch, or nothing.
	valueOf func(variable string) string
}

// branchAt reads `if`, `unless`, Ruby's `X if Y`, `Y or X`, Rust's `let ... else`, and calls such as `abort_unless`.
func (s *source) branchAt(number int) (b branch, found bool) {
	text, next := s.statement(number)
	text = strings.TrimPrefix(strings.TrimLeft(text, "} "), "else ")
	word := text[:endOfName(text, 0)]
	b.valueOf = func(variable string) string { return s.valueBefore(number, variable) }
	b.end = max(next, s.lines[number].end)
	switch word {
	case "if", "elif", "elsif", "elseif", "unless":
		b.condition, b.body = s.splitHead(strings.TrimSpace(text[len(word):]))
		b.inverted = word == "unless"
		b.body += "\n" + s.join(next, min(b.end, next+longestRefusal+1))
		b.otherwise = s.elseAt(b.end)
		return b, true
	case "abort_if", "abort_unless", "throw_if", "throw_unless", "assert", "ensure", "invariant":
		arguments := unwrap(strings.TrimRight(strings.TrimLeft(text[len(word):], "! "), ";"))
		b.condition, _, b.body = cutOutside(arguments, ",")
		b.body = "abort " + b.body
		b.inverted = !endsWith(word, "_if")
		return b, !startsWith(text[len(word):], ".")
	}
	if before, word, after := cutOutside(text, " if ", " unless "); word != "" && s.extension == ".rb" {
		b.condition, b.body = after, before
		b.inverted = word == " unless "
		return b, true
	}
	before, word, after := cutOutside(text, " else {", " or ", " || ")
	b.condition = before
	b.body = after + "\n" + s.join(next, min(b.end, next+longestRefusal+1))
	b.inverted = true
	return b, word != "" && phraseOf(b.body).sense().has(exit|refusal)
}

func (s *source) valueBefore(number int, variable string) string {
	for earlier := number - 1; earlier >= max(0, number-longestStatement); earlier-- {
		targets, _, isAssignment := strings.Cut(s.lines[earlier].text+" ", "= ")
		if !isAssignment || strings.Contains(targets, "(") {
			continue
		}
		for name := range names(targets) {
			if name.text == variable {
				statement, _ := s.statement(earlier)
				return strings.TrimSpace(statement[len(targets)+1:] + " " + s.wrappedValue(earlier))
			}
		}
	}
	return ""
}

// wrappedValue returns the line after one that ends in `=`.
func (s *source) wrappedValue(number int) string {
	if !endsWith(s.lines[number].text, "=") {
		return ""
	}
	return s.lines[number+1].text
}

// splitHead splits a condition from what follows it on its line.
func (s *source) splitHead(head string) (condition, rest string) {
	separators := []string{"{", " then "}
	switch s.extension {
	case ".py":
		separators = []string{": "}
	case ".rb":
		separators = []string{" then ", ";"}
	case ".go", ".rs", ".swift":
	default:
		if inner, isBracketed := strings.CutPrefix(head, "("); isBracketed {
			condition, _, rest = cutOutside(inner, ")")
			return condition, rest
		}
	}
	condition, _, rest = cutOutside(head+" ", separators...)
	return condition, rest
}

// elseAt returns the start of the else part at a line, or "".
func (s *source) elseAt(number int) string {
	if number < len(s.lines) && s.lines[number].text == "}" {
		number++
	}
	if number >= len(s.lines) || strings.Trim(s.lines[number].text, "{}: ") != "else" {
		return ""
	}
	return s.join(number+1, min(s.lines[number].end, number+longestRefusal))
}

// unwrap takes off the brackets that enclose all of an expression.
func unwrap(expression string) string {
	expression = strings.TrimSpace(expression)
	if inner, isBracketed := strings.CutPrefix(expression, "("); isBracketed {
		if inside, closer, rest := cutOutside(inner, ")"); closer != "" && rest == "" {
			return unwrap(inside)
		}
	}
	return expression
}

var (
	anyOf = []string{"||", " or "}
	allOf = []string{"&&", " and "}
)

func split(condition string, separators []string) (clauses []string) {
	for condition = unwrap(condition); condition != ""; {
		var clause string
		clause, _, condition = cutOutside(condition, separators...)
		clauses = append(clauses, unwrap(clause))
	}
	return clauses
}
