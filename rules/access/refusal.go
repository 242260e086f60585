package access

import (
	"slices"
	"strings"
)

// accessClauses returns the clauses of a branch that each keep some caller out. wraps says that the body is
// the protected code, and not the refusal.
func (b branch) accessClauses() (clauses []string, wraps bool) {
	isShort := strings.Count(b.body, "\n") <= longestRefusal+1
	failing := func(mustHold bool, refusal string) []string {
		return slices.DeleteFunc(b.reasons(mustHold), func(clause string) bool {
			return !b.failsTest(clause, mustHold, phraseOf(refusal))
		})
	}
	switch {
	case isShort && b.refusesOutright():
		return slices.DeleteFunc(b.reasons(b.inverted), passesOnRefusal), false
	case phraseOf(b.otherwise).refuses():
		return slices.DeleteFunc(b.reasons(!b.inverted), passesOnRefusal), true
	case isShort && stops(b.body) && len(failing(b.inverted, b.body)) > 0:
		return failing(b.inverted, b.body), false
	case stops(b.otherwise):
		return failing(!b.inverted, b.otherwise), true
	case isShort && stops(b.body):
		return nil, false
	}
	return slices.DeleteFunc(failing(!b.inverted, ""), func(clause string) bool { return !asksForRight(clause) }), true
}

// refusesOutright reports whether the body is a refusal. One that is nested in an inner branch belongs to
// that branch.
func (b branch) refusesOutright() bool { return !hasBranch(b.body) && phraseOf(b.body).refuses() }

func hasBranch(code string) bool {
	for text := range strings.Lines(code) {
		if (line{text: text}).firstWord() == "if" {
			return true
		}
	}
	return false
}

// stops reports whether some code ends the handler's work.
func stops(code string) bool {
	words := phraseOf(code)
	leaves := words.sense().has(exit) || words.hasAny("err", "error", "404", "continue")
	return leaves && !hasBranch(code)
}

// reasons splits the condition into the clauses of which one is enough to turn a caller away.
// mustHold says that the caller gets through if the condition is true.
func (b branch) reasons(mustHold bool) []string {
	// A clause such as `false && ...` is switched off.
	separators, joiners, disabler := anyOf, allOf, "false"
	if mustHold {
		separators, joiners, disabler = allOf, anyOf, "true"
	}
	return slices.DeleteFunc(split(b.condition, separators), func(clause string) bool {
		return slices.ContainsFunc(split(clause, joiners), func(part string) bool {
			return strings.EqualFold(part, disabler)
		})
	})
}

// passesOnRefusal recognises code that only reports what something else has refused, as in `if status == 403`.
func passesOnRefusal(clause string) bool {
	words := phraseOf(clause)
	comparesError := words.hasAny("is", "as", "instanceof", "isinstance") && words.hasAny("err", "error", "exception")
	return comparesError || words.sense()&(refusal|failure) == refusal|failure
}

// failsTest reports whether a clause turns away a caller who lacks a right: by being true, or with mustHold
// by being false.
func (b branch) failsTest(clause string, mustHold bool, refusal phrase) bool {
	if containsAny(clause, "err != nil", "Err != nil") {
		return callsCheck(clause)
	}
	return slices.ContainsFunc(split(clause, slices.Concat(allOf, anyOf)), func(part string) bool {
		negative := isNegative(part) != mustHold
		if asksForRight(part) && phraseOf(part).hasAny(lackOfRight...) {
			return !negative
		}
		concernsCaller := asksForRight(part) || comparesOwner(part, refusal) || namesCaller(part) ||
			b.readsVerdict(part)
		return negative && concernsCaller
	})
}

// readsVerdict follows a variable to the test that set it, as in `ok := canEdit(user)` and `if !ok`.
func (b branch) readsVerdict(clause string) bool {
	for name := range names(clause) {
		if name.text == "not" || phraseOf(name.last()).hasAny("empty") {
			continue
		}
		variable := name.text[:endOfName(name.text, 0)]
		value := strings.TrimPrefix(b.valueOf(variable), "await ")
		asksForField := name.text != variable && !phraseOf(name.last()).hasAny("ok", "id", "success", "allowed")
		if value == "" || asksForField || containsAny(clause, "!=", " < ") {
			return false
		}
		callee, _, _ := strings.Cut(value, "(")
		words := phraseOf(callee)
		isPassword := words.hasAny("bcrypt", "argon") && words.hasAny("compare", "verify")
		return asksForRight(callee) || namesCaller(callee) || isPassword || callee == "auth"
	}
	return false
}

var lackOfRight = strings.Fields("cannot cant denies anonymous guest banned suspended blocked locked disabled " +
	"deactivated readonly")

func isNegative(clause string) bool {
	return startsWith(clause, "!", "not ", "not(", "empty(") || endsWith(clause, ".nil?", ".blank?", ".is_none()") ||
		containsAny(clause, "!=", " is not ", " not in ", " is None", " < ", "== false", "== nil", "== null",
			"false ==", "isEmpty(")
}

func asksForRight(clause string) bool {
	for name := range names(clause) {
		if phraseOf(name.last()).asks() || phraseOf(name.withReceiver()).asks() {
			return true
		}
	}
	words := phraseOf(clause)
	isRanked := containsAny(clause, "==", "!=", "<", ">", " in ", "include")
	return isRanked && words.hasAny("role", "roles", "admin", "owner", "access") && !comparesWithNothing(clause)
}

func callsCheck(clause string) bool {
	for name := range names(clause) {
		if startsWith(clause[name.end:], "(") {
			return phraseOf(name.last()).enforces() || isEnforcingMethod(name) || phraseOf(name.last()).hasAny("can")
		}
	}
	return false
}

func comparesWithNothing(clause string) bool {
	return endsWith(clause, " nil", " null", " None", " undefined", " 0", `""`, "''")
}

// comparesOwner recognises the test that a record belongs to its caller, or to what the caller has access to.
func comparesOwner(clause string, body phrase) bool {
	left, operator, right := cutOutside(clause, "!=", "==", " is not ", ".equals(", "->is(", ".eq(")
	if operator == "" || comparesWithNothing(clause) {
		return false
	}
	one, other := phraseOf(left), phraseOf(right)
	if one.sense().has(person) && other.sense().has(person|caller) {
		return true
	}
	if one.sense().has(caller) && other.sense().has(person) {
		return true
	}
	if !one.hasAny("id", "uuid") || !other.hasAny("id", "uuid") {
		return false
	}
	sharesNoun := slices.ContainsFunc(one, func(word string) bool { return word != "id" && other.hasAny(word) })
	isCallers := sharesNoun && slices.Concat(one, other).sense().has(caller)
	hidesRecord := body.hasAny("found", "404")
	return isCallers || hidesRecord
}

// namesCaller recognises `!session?.user` and `current_user.nil?`, but not the lookup of just any user.
func namesCaller(clause string) bool {
	words := phraseOf(clause)
	if strings.Contains(clause, "$_SESSION[") {
		return words.sense().has(identity | right | person)
	}
	isBare := !containsAny(clause, "(", "!=", " is not ") || endsWith(clause, "()")
	isInput := words.hasAny("body", "params", "query", "name")
	return isBare && !isInput && words.hasAny("user", "doer") && words.sense().has(caller)
}
