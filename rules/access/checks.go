package access

import (
	"slices"
	"strings"
)

// shape is how a check is written.
type shape int

const (
	guardClause   shape = iota // refuses, and the protected code follows
	wrappingTest               // has the protected code as its body
	enforcingCall              // a call that stops the caller by itself
	marker                     // a decorator, a filter or a middleware
	ownerFilter                // limits a query to the caller's records
	constantTime               // compares a secret in constant time
)

// check is one thing that keeps a caller out.
type check struct {
	shape     shape
	text      string
	line, end int  // of its statement
	returns   bool // a guard clause that leaves by `return`
}

// key is the same for two checks that differ only in layout.
func (c check) key() string {
	if c.shape == constantTime {
		return "constant time"
	}
	return strings.Join(phraseOf(c.text), " ")
}

// checksIn returns the checks of a scope, without those of the scopes in it.
func (s *source) checksIn(scope int) (checks []check) {
	start, end := s.extent(scope)
	refusalEnd := 0
	for number := start; number < end; {
		text, next := s.statement(number)
		if text == "" || isImport(text) || s.scopeOf(number) != scope {
			number = max(number+1, s.endOfInner(number, scope))
			continue
		}
		found := s.checksAt(number, number < refusalEnd)
		for _, c := range found {
			if c.shape == guardClause {
				refusalEnd = max(refusalEnd, c.end)
			}
		}
		checks = append(checks, found...)
		number = next
	}
	return checks
}

// isPartOfCheck reports whether a line starts a check, continues one, or lies in its refusal.
func (s *source) isPartOfCheck(number int) bool {
	const deepest = 3
	for range deepest {
		if number == wholeFile || s.lines[number].text == "" {
			return false
		}
		l := &s.lines[number]
		if l.startsCheck == unknown {
			l.startsCheck = answerOf(len(s.checksAt(number, false)) > 0)
		}
		if l.startsCheck == yes {
			return true
		}
		number = l.parent
	}
	return false
}

// mentionsNear reports whether a statement has a word that checks are made of. For a branch it also looks at
// the refusal, and at the lines that set the condition.
func (s *source) mentionsNear(number int) bool {
	start, end := number, min(s.lines[number].end, number+longestStatement)
	if word := s.lines[number].firstWord(); slices.Contains(branchWords, word) {
		const reach = 4
		start, end = max(0, number-reach), min(len(s.lines), end+reach)
		if otherwise := s.lines[number].end; otherwise > end && Mentions(s.elseAt(otherwise)) {
			return true
		}
	}
	for at := start; at < end; at++ {
		l := &s.lines[at]
		if l.mentions == unknown {
			l.mentions = answerOf(Mentions(l.text))
		}
		if l.mentions == yes {
			return true
		}
	}
	return false
}

var branchWords = strings.Fields("if else elif elsif elseif unless")

// endOfInner skips the body of a scope that lies in another.
func (s *source) endOfInner(number, outer int) int {
	if number == outer {
		return number
	}
	return s.lines[number].end
}

func isImport(statement string) bool {
	isRequire := strings.Contains(statement, "= require(")
	return isRequire || startsWith(statement, "import ", "from ", "use ", "using ", "require ", "export {")
}

// checksAt returns the checks of one statement. refusing says that the statement is part of a known guard
// clause's refusal.
func (s *source) checksAt(number int, refusing bool) (checks []check) {
	if !s.mentionsNear(number) {
		return nil
	}
	text, next := s.statement(number)
	add := func(shape shape, text string) {
		checks = append(checks, check{shape: shape, text: text, line: number, end: next})
	}
	for name := range names(text) {
		if name.comparesInConstantTime() && startsWith(text[name.end:], "(", " ") {
			add(constantTime, name.text)
		}
	}
	if b, isBranch := s.branchAt(number); isBranch {
		clauses, wraps := b.accessClauses()
		for _, clause := range clauses {
			found := check{text: clause, line: number, end: b.end, returns: phraseOf(b.body).hasAny("return")}
			if wraps {
				found.shape, found.returns = wrappingTest, false
			}
			checks = append(checks, found)
		}
		if len(clauses) > 0 || !s.declaresChecks(number) {
			return checks
		}
	}
	if refusing {
		return checks
	}
	if s.declaresChecks(number) {
		for _, found := range markersIn(text, s.title(s.scopeOf(number))) {
			add(marker, found)
		}
	} else if call := enforcingCallIn(text); call != "" {
		add(enforcingCall, call)
	} else if s.refusesOtherwise(number) {
		add(guardClause, text)
	}
	for _, filter := range ownerFiltersIn(text) {
		add(ownerFilter, filter)
	}
	return checks
}

// declaresChecks reports whether a statement is one that names checks, for a framework to run.
func (s *source) declaresChecks(number int) bool {
	text, _ := s.statement(number)
	if s.lines[number].isDecorator || s.opensScope(number) {
		return true
	}
	head := phraseOf(text[:strings.IndexAny(text+"(", "([")])
	if head.hasAny("skip") {
		return false
	}
	isFilter := head.hasAny("before") && head.hasAny("action", "filter")
	isSetting := head.hasAny("permission", "authentication") && head.hasAny("classes", "required")
	isChain := head.hasAny("middleware", "middlewares", "decorators", "guards", "handler") && !head.hasAny("await")
	isUse := len(head) > 1 && head[len(head)-1:].hasAny("use", "layer", "wrap")
	return isFilter || isSetting || isChain || isUse
}

// markersIn finds the names of checks among decorators, middleware, base classes and parameters.
func markersIn(statement, title string) (markers []string) {
	definesFunction := phraseOf(statement).hasAny("def", "func", "fn", "function") && !strings.Contains(statement, `"/`)
	namesFilter := startsWith(statement, "@", "before_", "prepend_before_")
	for name := range names(statement) {
		words := phraseOf(name.withReceiver())
		isCall := startsWith(statement[name.end:], "(")
		isInjected := endsWith(statement[:name.start], "Depends(", "Security(")
		switch {
		case name.last() == title || words.sense().has(bypass):
		case endsWith(statement[:name.start], "function ", "def ", "class "):
		case namesFilter && isFilterName(phraseOf(name.last())):
			markers = append(markers, name.text)
		case isInjected && words.sense().has(right|identity|caller|proof):
			markers = append(markers, name.text)
		case definesFunction && !isCall:
			if isExtractor(statement, name) {
				markers = append(markers, name.text)
			}
		case words.enforces() || phraseOf(name.last()).asks() || isMarkerName(words):
			markers = append(markers, name.text)
		}
	}
	if strings.Contains(strings.ToLower(statement), "middleware") {
		markers = append(markers, quotedMarkers(statement)...)
	}
	return markers
}

// isFilterName recognises the looser names of decorators and filters, such as `check_list_private` and
// `correct_user`.
func isFilterName(words phrase) bool {
	if words.sense().has(demand | test) {
		return words.sense().has(right|identity|proof|person) || words.hasAny("private")
	}
	return len(words) == 2 && words[1] == "user" && words.hasAny("correct", "admin", "same")
}

// isMarkerName recognises the short names, such as `auth`, that mean a check only in a list of middleware.
func isMarkerName(words phrase) bool {
	if len(words) == 1 {
		return words.hasAny("auth", "authn", "authz", "protect", "protected", "secured", "roles", "csrf", "jwt")
	}
	isConstructor := words.hasAny("auth", "csrf") && words[len(words)-1:].hasAny("auth", "protection", "protect")
	return isConstructor || slices.Equal(words, phrase{"user", "passes", "test"})
}

// isExtractor recognises a parameter of Rust whose type lets only some callers in, such as `_: AdminUser`.
func isExtractor(statement string, parameterType name) bool {
	words := phraseOf(parameterType.text)
	isType := endsWith(statement[:parameterType.start], ": ") && phraseOf(statement).hasAny("fn")
	isCaller := words.hasAny("user", "headers", "token", "session", "guard", "claims")
	// A parameter that is not used is there only for its check.
	before := strings.TrimSuffix(statement[:parameterType.start], ": ")
	isUnused := startsWith(before[strings.LastIndexAny(before, "( ")+1:], "_") && words.hasAny("user", "claims")
	isStrict := isUnused || words.sense().has(elevated|identity)
	return isType && isCaller && isStrict
}

// quotedMarkers finds middleware that is named by a string, such as 'auth:api' or 'can:update,note'.
func quotedMarkers(statement string) (markers []string) {
	for at := 0; at < len(statement); at++ {
		if !isQuote(statement[at]) {
			continue
		}
		quoted := statement[at:endOfString(statement, at)]
		alias, _, _ := strings.Cut(quoted, ":")
		words := phraseOf(alias)
		isAlias := len(words) == 1 && words.hasAny("auth", "can", "role", "permission", "admin", "verified", "signed")
		isClass := words.hasAny("middleware") && words.sense().has(identity)
		isNamed := isAlias || isClass
		if isNamed && !strings.Contains(quoted, "/") {
			markers = append(markers, quoted)
		}
		at += len(quoted) - 1
	}
	return markers
}

// enforcingCallIn returns the name of a call that stops the caller by itself.
func enforcingCallIn(statement string) string {
	for name := range names(statement) {
		rest := statement[name.end:]
		isFirst := strings.Trim(statement[:name.start], "$ ") == ""
		lacksBrackets := rest == "" || startsWith(rest, "!", " :", " @") || startsWithName(rest)
		isCommand := isFirst && lacksBrackets
		if !isCommand && !startsWith(rest, "(", "!(") {
			continue
		}
		own, qualified := phraseOf(name.last()), phraseOf(name.withReceiver())
		passesErrorOn := isFirst && endsWith(statement, "?;")
		isSigned := slices.Equal(own, phrase{"construct", "event"}) // Stripe's check of a webhook
		switch {
		case qualified.hasAny("require", "assert") && len(own) < len(qualified) && !own.sense().has(demand):
		case own.enforces(), isEnforcingMethod(name), isSigned, passesErrorOn && own.asks():
			return name.text
		}
	}
	return ""
}

// isEnforcingMethod recognises a call whose receiver says what is demanded, as in `permissions.check` and
// `jwt.verify`.
func isEnforcingMethod(call name) bool {
	own, receiver := phraseOf(call.last()), phraseOf(strings.TrimSuffix(call.withReceiver(), call.last()))
	if receiver.hasAny("check", "guard") && receiver.enforces() {
		return true
	}
	return own[:min(1, len(own))].sense().has(demand|test) && phraseOf(call.withReceiver()).enforces()
}

func startsWithName(rest string) bool { return len(rest) > 1 && rest[0] == ' ' && isNameByte(rest[1]) }

// refusesOtherwise recognises a refusal in an arm of a match, or at the end of a chain such as `.ok_or(Forbidden)?`.
func (s *source) refusesOtherwise(number int) bool {
	text, _ := s.statement(number)
	words := phraseOf(text)
	if !words.sense().has(refusal) {
		return false
	}
	isArm := strings.Contains(text, "=> ") && words.hasAny("err", "return")
	return isArm || strings.Contains(text, ".ok_or")
}

// ownerFiltersIn finds the parts of a query that limit it to the caller's own records.
func ownerFiltersIn(statement string) (filters []string) {
	words := phraseOf(statement)
	if !words.sense().has(person) {
		return nil
	}
	isQuery := words.sense().has(lookup) || words.hasAny("objects") || startsWith(statement, "AND ")
	if !isQuery || words.hasAny("create", "insert") {
		return nil
	}
	if _, condition, hasCondition := strings.Cut(statement, "where: {"); hasCondition {
		statement, _, _ = cutOutside(condition, "}")
	}
	for name := range names(statement) {
		own := phraseOf(name.text)
		isCaller := own.hasAny("user", "doer") && own.sense().has(caller)
		if isCaller || isOwnerColumn(phraseOf(name.last())) {
			filters = append(filters, name.text)
		}
	}
	if len(filters) == 0 && containsAny(statement, quotedOwners...) {
		filters = append(filters, "filter by owner")
	}
	return filters[:min(1, len(filters))]
}

var quotedOwners = []string{"user_id'", `user_id"`, "user_id =", "user_id=", "owner_id", "tenant_id"}

func isOwnerColumn(words phrase) bool {
	last := len(words) - 1
	return last > 0 && words[last] == "id" && vocabulary[words[last-1]].has(person)
}
