package risk

import (
	"slices"
	"strings"

	"viberevert/rules/pack"
)

// statementReach is how many lines away from a value the rest of its SQL statement may be.
const statementReach = 8

// The place of a value in SQL: after a column and its operator, or in a list.
const valuePlace = "(?i)(?:(\\w+)[\"`\\]]?\\s*(?:[<>!]?=|<>|[<>]|\\si?like\\s|\\sin\\s*\\()|\\b(limit|offset)\\s|" +
	`\b(values)\s*\((?:[^()\n]*,)??|(\w+)\()\s*`

var (
	boundValue = lazyRegexp(valuePlace + "(?:\\?|\\$\\d|[:@][a-z_]|%\\(\\w+\\)s|%s|\\$%d|\\{\\{\\w)")

	// pastedValue matches interpolation, a format's verb, and the end of a string that is joined to a value.
	pastedValue = lazyRegexp(valuePlace + `(?:\\?['"]%*)?(?:[$#]?\{[^{}\n]*\}|\$[a-z_][\w>\[-]*|%[sdvq]|` +
		"[\"'`]\\s*(?:\\+|\\.[\\s$])\\s*[^\\s\"'`][^\"'`\\n]*)")

	// madeSafe matches a value that is escaped, or is itself a list of placeholders.
	madeSafe = lazyRegexp(`(?i)escape|quote|qstr|sanitiz|intval|\(int\)|itoa|placeholder|param(eter)?s?\.len|` +
		`\bmarks|repeat|["']\?["']|bind|\.to_i\b`)

	// bindingTemplate matches the tag of a template whose values are bound, as in sql`...`.
	bindingTemplate = lazyRegexp("(?i)(sql|queryRaw|executeRaw|\\btx|\\bdb)(<.*>)?`[^`]*$")
)

// sqlValue is a place where SQL takes a value.
type sqlValue struct {
	hit
	column string
}

// reportUnboundValues finds the values that were parameters of a statement, and are now part of its text.
func (run *inspection) reportUnboundValues(file *changedFile, d *diff) {
	r := run.rules.detector("injection.sql-unbound")
	if r == nil || file.role != pack.Code {
		return
	}
	var hits []hit
	for _, hunk := range d.hunks {
		if hunk.OldLines == 0 || hunk.NewLines == 0 || !d.mayHoldSQL(hunk) {
			continue
		}
		_, pasted := d.new.sqlValues(hunk.NewStart, hunk.NewLines)
		if len(pasted) == 0 {
			continue
		}
		// A diff may cut one edit into several hunks.
		bound, wasPasted := d.old.sqlValues(hunk.OldStart-statementReach, hunk.OldLines+2*statementReach)
		for _, value := range pasted {
			same := func(other sqlValue) bool { return other.column == value.column }
			wasBound := slices.ContainsFunc(bound, same) || d.old.passedToMapper(hunk, value)
			if wasBound && !slices.ContainsFunc(wasPasted, same) {
				hits = append(hits, value.hit)
			}
		}
	}
	run.reportHits(r, file, d, hits)
}

// mayHoldSQL is a cheap test that saves most hunks from the patterns.
func (d *diff) mayHoldSQL(hunk Hunk) bool {
	added := d.new.textOfLines(hunk.NewStart, hunk.NewLines)
	if isData := len(added) > 2*lineReach*hunk.NewLines; isData || !containsAny(added, "{", "%", "$", "+", ". ") {
		return false
	}
	removed := d.old.textOfLines(hunk.OldStart, hunk.OldLines)
	if containsAny(removed, placeholders...) || hasNumberedPlaceholder(removed) {
		return true
	}
	near := d.new.around(d.new.spanOfLines(hunk.NewStart, hunk.NewLines), statementReach)
	return containsAny(strings.ToLower(d.new.text[near.start:near.end]), sqlPhrases...)
}

func hasNumberedPlaceholder(code string) bool {
	return slices.ContainsFunc(strings.Split(code, "$")[1:], func(rest string) bool {
		return rest != "" && isDigit(rest[0])
	})
}

// sqlPhrases show that code has SQL text in it. They are in lower case. An ORM's `where` counts only if it is
// given a string.
var sqlPhrases = []string{
	"where ", "where\n", "where\r", "insert into", `where("`, "where('", "where(`", "whereraw(", `where(f"`,
}

// placeholders show a piece of text to be SQL, even without the rest of its statement.
var placeholders = []string{"= ?", "=?", "$%d", "LIKE ?", "IN (?"}

// sqlValues returns the values of the changed lines among some, by the way that they reach the database.
func (s *side) sqlValues(first, count int) (bound, pasted []sqlValue) {
	for number := max(first, 1); number < first+count; number++ {
		at := s.spanOfLines(number, 1)
		if !s.touches(at) || at.end-at.start > 2*lineReach || !mayHoldValue(s.line(number)) {
			continue
		}
		near := s.around(at, statementReach)
		line := s.code()[at.start:at.end]
		value := func(match []int) sqlValue {
			column := strings.ToLower(string(pastedValue().ExpandString(nil, "$1$2$3$4", line, match)))
			place := span{at.start + match[0], at.start + match[1]}
			return sqlValue{hit{line: number, text: s.line(number), match: place}, column}
		}
		for _, match := range boundValue().FindAllStringSubmatchIndex(line, -1) {
			bound = append(bound, value(match))
		}
		for _, match := range pastedValue().FindAllStringSubmatchIndex(line, -1) {
			switch found := value(match); s.passingOf(found.match, near) {
			case asParameter:
				bound = append(bound, found)
			case asText:
				pasted = append(pasted, found)
			}
		}
	}
	return bound, pasted
}

// mayHoldValue reports whether a line has a string or is a line of SQL, and has a sign that can stand for a value.
func mayHoldValue(line string) bool {
	isText := strings.ContainsAny(line, "\"'`") || startsSQLLine(line) ||
		containsAny(strings.ReplaceAll(line, " ", ""), "=$", "=?", "={", "=%s")
	return isText && containsAny(line, "?", "$", ":", "@", "%", "{", "+", ". ")
}

func startsSQLLine(line string) bool {
	first, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(line)), " ")
	return slices.Contains(sqlLineStarts, first)
}

var sqlLineStarts = strings.Fields("where and or set values values( limit select update delete insert")

// valuePassing is how a value reaches the database.
type valuePassing int

const (
	asParameter valuePassing = iota
	asText
	notInSQL
)

// passingOf tells whether an interpolation binds its value or pastes it, which depends on the code around it.
func (s *side) passingOf(match, near span) valuePassing {
	code := s.code()
	before, value, after := code[near.start:match.start], code[match.start:match.end], code[match.end:near.end]
	switch {
	case !s.isInString(match.start, near):
		return notInSQL
	case madeSafe().MatchString(value[max(0, strings.IndexAny(value, "=<>( ")):]),
		bindingTemplate().MatchString(before):
		return asParameter
	case strings.HasSuffix(before+value, "$%d"):
		return asParameter
	case value[len(value)-2] != '%':
		return asText
	}
	// Python's drivers take %s for a parameter, unless the string is formatted first.
	isFormatted := containsAny(strings.ToLower(before), "sprintf(", "format(") ||
		containsAny(strings.Join(strings.Fields(after), ""), `"%`, `'%(`) || strings.Contains(after, "' % ")
	if isFormatted && !strings.Contains(before, "prepare(") {
		return asText
	}
	return asParameter
}

// isInString tells the `id = {...}` of a statement from that of the program.
func (s *side) isInString(offset int, near span) bool {
	before := s.code()[near.start:offset]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	for at := 0; at < len(line); at++ {
		if quote := line[at]; quote == '"' || quote == '\'' || quote == '`' {
			if at = endOfString(line+"\n", at) - 1; at >= len(line) {
				return true
			}
		}
	}
	// Some strings have several lines.
	earlier := s.code()[:offset]
	isOpen := strings.Count(earlier, "`")%2 == 1 || strings.Count(earlier, `"""`)%2 == 1
	return isOpen || startsSQLLine(line+s.code()[offset:near.end])
}

// passedToMapper reports whether a column was given to an ORM, which binds its values, and is now quoted by hand.
func (s *side) passedToMapper(hunk Hunk, value sqlValue) bool {
	old := strings.ToLower(s.textOfLines(hunk.OldStart, hunk.OldLines))
	isMapped := containsAny(old, "where", "filter", "find") && !containsAny(old, sqlPhrases...)
	return isMapped && slices.Contains(namesOf(old), value.column)
}
