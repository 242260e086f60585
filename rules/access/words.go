package access

import (
	"iter"
	"slices"
	"strings"
)

// sense is a set of meanings. Names are read word by word, so that
// `canDeleteNote`, `check_note_permission` and `reqOrgOwner` need no list.
type sense uint32

const (
	right      sense = 1 << iota // what a caller may do, or is: permission, admin
	identity                     // that a caller is known: login, authenticated
	proof                        // what a caller shows: token, signature
	person                       // who holds rights: user, owner, tenant
	caller                       // marks a person as the one who asks: current, request
	elevated                     // more than any signed-in user has
	demand                       // insists: require, ensure
	test                         // examines: check, verify
	question                     // opens a name that answers yes or no: is, has
	gatekeeper                   // is a check all by itself: authorize
	wrapper                      // stands before a handler: middleware, guard
	refusal                      // forbidden, 403
	exit                         // leaves the handler: return, raise
	failure                      // an error as a value
	lookup                       // selects records: where, filter
	router                       // registers a handler: get, use
	bypass                       // switches a check off: skip, optional
	hint                         // means nothing alone, but is part of some check: protected, digest
)

var vocabulary = func() map[string]sense {
	words := map[string]sense{}
	for meaning, list := range map[sense]string{
		right: "permission permissions perm perms permit permitted privilege privileges privileged " +
			"priv privs acl rbac " +
			"access accessible allowed allows granted grants authorized authorised authorization authorisation authz " +
			"role roles rights capability capabilities ability policy can cannot cant may owns owned ownership " +
			"member membership banned suspended sudo visible viewable editable deletable manageable entitled",
		right | elevated: "admin admins administrator superuser superadmin sysadmin staff moderator manager owner",
		identity: "auth authn authenticated authentication login logged loggedin signed signin anonymous guest " +
			"csrf xsrf forgery authenticity mfa",
		proof: "token jwt signature nonce referer password passwd secret hmac session scope scopes " +
			"otp totp credentials",
		person: "user users uid author creator poster account tenant org organization team workspace owner",
		caller: "current request req session ctx auth me doer viewer actor caller principal claims headers locals",
		demand: "require requires required req ensure ensures must need needs only assert enforce restrict " +
			"restricted demand protect protected deny prevent",
		test:       "check checks verify validate valid",
		question:   "is has have are can cannot cant may allowed allows owns belongs",
		gatekeeper: "authorize authorise authorizer authenticate",
		wrapper:    "middleware middlewares guard guards mixin procedure with gate enforcer",
		refusal: "401 403 forbidden forbid unauthorized unauthorised unauthenticated denied deny denies " +
			"noauth noperm nopermission notloggedin mustbeloggedin permissiondenied",
		exit:    "return throw raise abort die exit halt bail redirect panic fail reject head",
		failure: "err error errors exception status code",
		lookup:  "where filter find 404 eq",
		router: "get post put patch delete del all any use route group handle handlefunc path url " +
			"mount methods combo " +
			"middleware layer wrap register",
		hint: "doer 404 found enforce protect protected secured guards construct private mod master registered " +
			"constant timing secure safe fixed ct digest hash subtle",
		bypass: "skip optional without no disable ignore maybe try",
	} {
		for word := range strings.FieldsSeq(list) {
			words[word] |= meaning
		}
	}
	return words
}()

func (s sense) has(any sense) bool { return s&any != 0 }

// phrase is the lower-case words and numbers of a name or of some code.
type phrase []string

// phraseOf also splits where the case changes: `JWTGuard` holds jwt and guard.
func phraseOf(text string) phrase {
	words := make(phrase, 0, len(text)/5+1)
	folded := []byte(text)
	for i, b := range folded {
		if isUpper(b) {
			folded[i] = b | 0x20
		}
	}
	lower := string(folded)
	for start, end := range wordSpans(text) {
		words = append(words, lower[start:end])
	}
	return words
}

func wordSpans(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for at := 0; at < len(text); {
			start := at
			at++
			if !isAlnum(text[start]) {
				continue
			}
			for at < len(text) && isAlnum(text[at]) && !startsWord(text, at) {
				at++
			}
			if !yield(start, at) {
				return
			}
		}
	}
}

// Mentions reports whether code has a word that checks are made of. This cheap test rules out most changes
// and most statements, before the costly ones run.
func Mentions(code string) bool {
	const telling = right | identity | proof | person | gatekeeper | refusal | hint
	var word [16]byte
	for start, end := range wordSpans(code) {
		size := copy(word[:], code[start:end])
		for i := range size {
			word[i] |= 0x20 // lower case; it leaves digits as they are
		}
		if vocabulary[string(word[:size])].has(telling) {
			return true
		}
	}
	return false
}

func startsWord(text string, at int) bool {
	if at == 0 {
		return true
	}
	previous, this := text[at-1], text[at]
	if isDigit(previous) != isDigit(this) {
		return true
	}
	if !isUpper(this) {
		return false
	}
	endsAcronym := at+1 < len(text) && isLower(text[at+1])
	return isLower(previous) || endsAcronym
}

func (p phrase) sense() (all sense) {
	for _, word := range p {
		all |= vocabulary[word]
	}
	return all
}

func (p phrase) hasAny(words ...string) bool {
	return slices.ContainsFunc(p, func(word string) bool { return slices.Contains(words, word) })
}

// refuses reports whether code turns a caller away, by a status, an error's name or its message.
func (p phrase) refuses() bool {
	all := p.sense()
	if all.has(refusal) {
		return true
	}
	for i, word := range p {
		next := p[i+1 : min(len(p), i+5)]
		switch word {
		case "not", "no", "t", "insufficient", "missing", "only", "must", "need", "requires", "lacks":
			isDenial := p.hasAny("you", "your", "user") && next.hasAny("allowed", "permitted", "access", "owned", "own")
			if isDenial || next.hasAny(lackedRights...) {
				return true
			}
		case "invalid", "wrong", "incorrect", "bad":
			if next[:min(2, len(next))].hasAny("token", "csrf", "signature", "credentials", "password", "session") {
				return true
			}
		case "redirect", "refresh", "location", "show":
			if next.hasAny("login", "signin", "sign") {
				return true
			}
		case "permission", "permissions", "authorization", "authentication", "access", "login", "admin", "privileges",
			"csrf":
			if next[:min(1, len(next))].hasAny("error", "exception", "required", "only", "failed", "failure") {
				return true
			}
		}
	}
	return false
}

// lackedRights are what a message says that a caller lacks.
var lackedRights = strings.Fields("permission permissions privileges rights authorized authorised authenticated " +
	"authentication logged signed admin admins administrator administrators owner owners member")

// enforces reports whether a name stands for a check that stops the caller by itself.
func (p phrase) enforces() bool {
	all := p.sense()
	switch {
	case len(p) == 0 || all.has(bypass):
		return false
	case p[:1].hasAny("get", "set", "new", "create", "build", "make", "parse", "add", "update", "render", "handle"):
		return false
	case all.has(gatekeeper):
		return !p.hasAny("url", "uri", "endpoint", "request", "response", "params", "options", "error") || len(p) == 2
	case p.hasAny("enforce"):
		return len(p) <= 2 || all.has(right|identity)
	case p.hasAny("require", "requires", "required", "req", "must", "protect", "only"):
		return all.has(right|identity|proof) || p[len(p)-1:].hasAny("user", "self", "writer", "reader")
	case p.hasAny("validate", "valid") && p.hasAny("role", "roles", "policy", "member", "form"):
		return false // validates the input, not the caller
	case p.isAboutInput():
		return false
	case p.hasAny("verify") && all.has(proof):
		return true
	case all.has(wrapper):
		return all.has(identity|elevated) ||
			p.hasAny("protected", "private", "permission", "permissions", "role", "jwt")
	case all.has(demand | test):
		isAboutAction := p.hasAny("action") && p.hasAny("user", "mod")
		return all.has(right|identity) || isAboutAction ||
			p.hasAny("signature", "nonce", "referer", "jwt", "scope", "scopes")
	}
	return false
}

// asks reports whether a name answers what a caller may do, or whether one is signed in.
func (p phrase) asks() bool {
	all := p.sense()
	switch {
	case p.enforces():
		return true
	case all.has(failure):
		return false
	case p.isAboutInput():
		return false
	case all.has(proof) && len(p) <= 4 && p.hasAny("check", "verify", "valid", "validate", "compare", "matches"):
		return true
	case p.hasAny("can", "cannot", "cant", "may"):
		return len(p) == 1 || p.hasAny(actions...) || all.has(person)
	case p.hasAny("authorized", "authenticated", "superuser", "permitted", "rights"):
		return true
	case p.hasAny("permission", "permissions", "perm", "perms", "acl"):
		return !p.hasAny("mode", "os", "fs", "file", "dir") // a file's permissions are no access check
	case p.hasAny("locked", "disabled", "deactivated", "readonly"):
		return all.has(person)
	case p.hasAny("belongs", "allowed", "visible", "accessible", "member", "blocked"):
		return all.has(person) || p.hasAny("to", "is", "by")
	case all.has(question):
		return all.has(right|identity) || p.hasAny("registered", "master", "mod")
	}
	return p[max(0, len(p)-1):].hasAny("admin", "staff") || p.hasAny("logged", "loggedin")
}

// isAboutInput recognises the names that test the form of a value, such as `checkPasswordLength`.
func (p phrase) isAboutInput() bool { return p.hasAny("name", "format", "length", "strength") }

// actions are what a caller can be allowed to do.
var actions = strings.Fields("access read write view see edit update delete remove destroy create add manage admin " +
	"modify change invite publish post comment moderate assign approve upload download share perform do use run " +
	"execute list export import transfer join review merge push cancel submit administer this")

// comparesInConstantTime recognises the comparisons that hide how much of a secret was right.
func (n name) comparesInConstantTime() bool {
	if !containsAny(n.text, "ompare", "qual", "_eq", "_cmp") {
		return false
	}
	own, qualified := phraseOf(n.last()), phraseOf(n.withReceiver())
	compares := own.hasAny("compare", "equal", "equals", "eq", "cmp")
	saysSo := own.hasAny("constant", "timing", "secure", "safe", "fixed", "ct")
	isStandard := slices.Contains([]string{"compare_digest", "hash_equals"}, n.last()) ||
		endsWith(n.text, "hmac.Equal", "MessageDigest.isEqual") || qualified.hasAny("subtle")
	isNamedSo := compares && saysSo
	return isStandard || isNamedSo
}

func isLower(b byte) bool { return 'a' <= b && b <= 'z' }
func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }
func isDigit(b byte) bool { return '0' <= b && b <= '9' }
func isAlnum(b byte) bool { return isLower(b) || isUpper(b) || isDigit(b) }

func isNameByte(b byte) bool { return isAlnum(b) || b == '_' }
