package access

import (
	"path"
	"slices"
	"strings"
)

const (
	longestLine      = 500 // longer ones are data, or were written by a program
	longestStatement = 15  // lines
)

// wholeFile is the scope of the statements that stand in no function or class.
const wholeFile = -1

// source is one version of a file. Its structure is read from the indentation,
// which all formatted code has, whatever its language. Lines count from 0.
type source struct {
	path, extension string
	lines           []line
}

type line struct {
	text        string // without outer white space
	indent      int
	parent      int // the line that opens its block, or wholeFile
	end         int // the line after the block that it opens
	changed     bool
	isDecorator bool

	isHead, mentions, startsCheck answer
}

// answer caches a yes or no that is costly to find out, and needed for few lines.
type answer int8

const (
	unknown answer = iota
	no
	yes
)

func answerOf(holds bool) answer {
	if holds {
		return yes
	}
	return no
}

func parse(version Version) *source {
	s := &source{path: version.Path, extension: strings.ToLower(path.Ext(version.Path))}
	s.lines = make([]line, 0, strings.Count(version.Code, "\n")+1)
	open := wholeFile
	for raw := range strings.Lines(version.Code) {
		number := len(s.lines)
		this := line{text: strings.TrimSpace(raw), indent: len(raw) - len(strings.TrimLeft(raw, " \t"))}
		if len(this.text) > longestLine {
			this.text = ""
		}
		this.isDecorator = s.startsDecorator(this.text)
		for this.text != "" && open != wholeFile && this.closes(s.lines[open]) {
			s.lines[open].end, open = number, s.lines[open].parent
		}
		this.parent, this.end = open, number+1
		if this.text != "" && !this.continuesHeader() {
			open = number
		}
		s.lines = append(s.lines, this)
	}
	for ; open != wholeFile; open = s.lines[open].parent {
		s.lines[open].end = len(s.lines)
	}
	for _, number := range version.Changed {
		s.lines[number-1].changed = true
	}
	return s
}

func (l line) closes(opener line) bool {
	if l.indent == opener.indent {
		return !l.continuesHeader()
	}
	return l.indent < opener.indent
}

// continuesHeader recognises the `{` on a line of its own, and the `) {` that ends a long list of parameters.
func (l line) continuesHeader() bool {
	return l.text == "{" || l.endsParameters()
}

func (l line) endsParameters() bool {
	closesList := strings.HasPrefix(l.text, ")") || strings.HasPrefix(l.text, "})")
	return closesList && endsWith(l.text, "{", ":")
}

// isSubstantial tells a line that does something from a bracket or an `end`.
func (l line) isSubstantial() bool {
	return len(strings.Trim(l.text, "{}()[];, ")) > len("else")
}

func (s *source) startsDecorator(text string) bool {
	switch s.extension {
	case ".rb":
		return false
	case ".php", ".rs":
		return startsWith(text, "#[")
	case ".cs":
		return startsWith(text, "[") && endsWith(text, "]")
	}
	return startsWith(text, "@")
}

// firstWord skips the bracket that closes the block before.
func (l line) firstWord() string {
	text := strings.TrimLeft(l.text, "} ")
	return text[:endOfName(text, 0)]
}

var controlWords = strings.Fields("if else elif elsif elseif unless for foreach while until switch case when match " +
	"try catch except finally rescue ensure begin with do loop select default guard")

var definitionWords = strings.Fields("def func fn function fun class module impl")

// opensScope reports whether a line is the head of a function, a class or a route.
func (s *source) opensScope(number int) bool {
	l := &s.lines[number]
	if l.isHead == unknown {
		l.isHead = answerOf(s.isHead(number))
	}
	return l.isHead == yes
}

func (s *source) isHead(number int) bool {
	l := s.lines[number]
	if slices.Contains(controlWords, l.firstWord()) {
		return false
	}
	head, _ := s.statement(number)
	if callee, _, _ := strings.Cut(head, "("); !strings.Contains(callee, " ") && strings.Contains(callee, "->") {
		if enforcingCallIn(callee+"(") != "" {
			return false // a check that is given a closure
		}
	}
	for name := range names(head) {
		if slices.Contains(definitionWords, name.text) {
			return true
		}
	}
	if endsWith(head, "=> {", "=> {}") || s.isRoute(number) {
		return true
	}
	before, _, hasParameters := strings.Cut(head, "(")
	opensBody := endsWith(head, "{") && !endsWith(head, "({", ", {", "= {")
	return hasParameters && opensBody && !strings.ContainsAny(before, "=.")
}

// isRoute recognises `app.get("/notes", ...)` and `post '/notes' do`.
func (s *source) isRoute(number int) bool {
	head, _ := s.statement(number)
	quote := strings.IndexAny(head, "\"'`")
	if quote < 0 || !endsWith(strings.TrimRight(head[:quote], " r"), "(", "get", "post", "put", "patch", "delete") {
		return false
	}
	words := phraseOf(head[:quote])
	hasHandler := strings.Contains(head[quote:], ",") || endsWith(head, " do", "|")
	isStatement := !strings.Contains(head[:quote], "=") && !words.hasAny("return", "if", "await")
	return hasHandler && isStatement && words.sense().has(router)
}

// scopeOf returns the head of the code that a line belongs to. A decorator belongs to what it stands before.
func (s *source) scopeOf(number int) int {
	for ; number != wholeFile; number = s.lines[number].parent {
		if s.lines[number].isDecorator {
			return s.decorated(number)
		}
		if s.lines[number].text != "" && s.opensScope(number) {
			return number
		}
	}
	return wholeFile
}

func (s *source) decorated(decorator int) int {
	for number := decorator; number < len(s.lines); number = s.lines[number].end {
		if l := s.lines[number]; l.isSubstantial() && !l.isDecorator {
			return number
		}
	}
	return decorator
}

// extent is the lines of a scope, with its decorators.
func (s *source) extent(scope int) (start, end int) {
	if scope == wholeFile {
		return 0, len(s.lines)
	}
	start = scope
	for number := scope - 1; number >= max(0, scope-4*longestStatement); number-- {
		l := s.lines[number]
		if !l.isSubstantial() || l.indent > s.lines[scope].indent {
			continue
		}
		if !l.isDecorator {
			break
		}
		start = number
	}
	return start, s.lines[scope].end
}

// title is what a scope is known by: a function's name, or a route's method and path.
func (s *source) title(scope int) string {
	if scope == wholeFile {
		return ""
	}
	head, _ := s.statement(scope)
	if s.isRoute(scope) {
		return strings.ReplaceAll(head[:endOfString(head, strings.IndexAny(head, "\"'`"))], " ", "")
	}
	if rest, isMethod := strings.CutPrefix(head, "func ("); isMethod {
		_, head, _ = strings.Cut(rest, ")")
	}
	if end := strings.IndexAny(strings.ReplaceAll(head, "::", ".."), "(=<{:"); end >= 0 {
		head = head[:end]
	}
	title := ""
	for name := range names(head) {
		if name.text == "extends" || name.text == "implements" {
			break
		}
		title = name.last()
	}
	return title
}

// statement joins the lines of the statement that starts at a line, up to the block that it opens.
func (s *source) statement(number int) (text string, end int) {
	text = s.lines[number].text
	for end = number + 1; end < min(len(s.lines), number+longestStatement); end++ {
		next := s.lines[end].text
		if !goesOn(text, next) {
			break
		}
		text += " " + next
	}
	return strings.TrimSpace(text), end
}

func goesOn(text, next string) bool {
	text = strings.TrimSpace(text)
	switch {
	case endsWith(text, "({", ", {"):
		return true
	case endsWith(text, ": {") && strings.Contains(text, "({"):
		return !strings.Contains(text, "})") // not the type of a function's result
	case endsWith(text, "{", " do"):
		return false
	case next == "{" || endsWith(text, "&&", "||", " and", " or", `\`):
		return true
	case startsWith(next, "&&", "||", ".", "->", "else {"):
		return true
	}
	return strings.Count(text, "(")+strings.Count(text, "[") > strings.Count(text, ")")+strings.Count(text, "]")
}

func (s *source) changesAny(start, end int) bool {
	return slices.ContainsFunc(s.lines[start:end], func(l line) bool { return l.changed })
}

// join returns some lines as one text.
func (s *source) join(start, end int) string {
	var text strings.Builder
	for _, l := range s.lines[start:max(start, end)] {
		text.WriteString(l.text + "\n")
	}
	return text.String()
}
