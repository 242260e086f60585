package secrets

import (
	"bytes"
	"strings"
)

// How far from its keyword a part of a secret can be, in bytes.
const (
	nameReach      = 50
	tokenReach     = 1200
	longTokenReach = 16 << 10 // signed tokens and private keys
)

// shortestToken is the length of the shortest key that is known by its shape.
const shortestToken = 16

// windowFunc decides cheaply whether a keyword can belong to a secret, and
// where. The window may reach beyond the text.
type windowFunc func(*cursor) (window span, worthwhile bool)

// cursor stands on a keyword, and only moves forward.
type cursor struct {
	text    []byte
	keyword span
	run     span // see token
}

// token is the run of token bytes at the keyword. It is remembered, so that a
// long run with many keywords is read once.
func (c *cursor) token() span {
	if c.keyword.start >= c.run.end {
		c.run = span{
			skipBack(c.text, c.keyword.start, len(c.text), isTokenByte),
			skip(c.text, c.keyword.start, len(c.text), isTokenByte),
		}
	}
	return c.run
}

// startsWord also accepts a keyword after an escape such as \n.
func (c *cursor) startsWord() bool {
	at := c.keyword.start
	followsEscape := at > 1 && c.text[at-2] == '\\'
	return !isAlnumAt(c.text, at-1) || followsEscape
}

// inToken is the window for a keyword that is part of the secret itself.
func inToken(reach int) windowFunc {
	const longestLead = 160
	return func(c *cursor) (span, bool) {
		// A keyword of three bytes occurs anywhere by chance, so it must start a word. The exception is that
		// of Azure's secrets, which ends in a tilde.
		short := c.keyword.end-c.keyword.start <= 3 && c.text[c.keyword.end-1] != '~'
		if short && !c.startsWord() {
			return span{}, false
		}
		token := c.token()
		token = span{max(token.start, c.keyword.start-longestLead), min(token.end, c.keyword.end+reach)}
		if token.end-token.start < shortestToken {
			return span{}, false
		}
		if short && isWordy(c.text[c.keyword.start:min(token.end, c.keyword.end+nameReach)]) {
			return span{}, false
		}
		return span{token.start - 1, token.end + 2}, true // patterns look at the delimiters
	}
}

// assigned is the window for a keyword in the name that a secret is assigned to. The pattern runs only if
// plausible accepts the value.
func assigned(plausible func(value []byte) bool) windowFunc {
	const longestOperator, valueSample = 24, 160
	return func(c *cursor) (span, bool) {
		name := skip(c.text, c.keyword.end, nameReach, func(b byte) bool {
			return isNameByte(b) || b == ' ' || b == '\t'
		})
		start := skip(c.text, name, longestOperator, func(b byte) bool {
			return strings.IndexByte("=>:|?,'\"`\\]) \t\r\n", b) >= 0
		})
		if !bytes.ContainsAny(c.text[name:start], "=>:|?,") {
			return span{}, false
		}
		// In `KEY: str = "value"`, a type stands before the value.
		if typed := skip(c.text, start, longestOperator, isNameByte); bytes.HasPrefix(c.text[typed:], []byte(" = ")) {
			start = skip(c.text, typed+len(" = "), 1, isQuote)
		}
		inValue := func(b byte) bool { return b > ' ' && !isQuote(b) }
		if !plausible(c.text[start:skip(c.text, start, valueSample, inValue)]) {
			return span{}, false
		}
		return span{
			skipBack(c.text, c.keyword.start, nameReach, isNameByte) - 1, skip(c.text, start, tokenReach, inValue) + 2,
		}, true
	}
}

// nearby is the window for a pattern that spans words or lines.
func nearby(before, after int) windowFunc {
	return func(c *cursor) (span, bool) { return span{c.keyword.start - before, c.keyword.end + after}, true }
}

// inAuthority is the window for the keyword "://", if the URL has a user and an @.
func inAuthority(c *cursor) (span, bool) {
	end := skip(c.text, c.keyword.end, tokenReach, func(b byte) bool { return b > ' ' && b != '/' && !isQuote(b) })
	return span{c.keyword.start, end}, bytes.IndexByte(c.text[c.keyword.end:end], '@') >= 0
}
