package secrets

import (
	"slices"
	"strings"
)

// Redacted stands where a secret was.
const Redacted = "[REDACTED]"

// Mask replaces every secret in text with Redacted. Besides all that Scan
// finds, it hides what a command line or a sentence gives as a credential,
// however weak.
func Mask(text string) string { return redact(text, matchesToMask([]byte(text))) }

// MaskArgs is Mask for the arguments of a command, where one argument can say
// that the next is a secret. The result has the same length.
func MaskArgs(argv []string) []string {
	across := credentialRules().find("", asOneLine(argv))
	slices.SortFunc(across, byStart)
	masked := make([]string, len(argv))
	offset := 0
	for i, arg := range argv {
		matches := matchesToMask([]byte(arg))
		for ; len(across) > 0 && across[0].Start <= offset+len(arg); across = across[1:] {
			start, end := across[0].Start-offset, min(len(arg), across[0].End-offset)
			// Inside a script or a prompt, only the argument's own matches count.
			isScript := i > 0 && slices.Contains([]string{"-c", "-lc"}, argv[i-1])
			if !isScript && !strings.ContainsAny(arg[:start], " \t\n") {
				matches = append(matches, Match{Start: start, End: end})
			}
		}
		masked[i] = redact(arg, mergeOverlaps(matches))
		offset += len(arg) + 1
	}
	return masked
}

// asOneLine joins the arguments into a line in which each is one word. Each keeps its length, so that offsets
// carry over.
func asOneLine(argv []string) []byte {
	var line []byte
	for _, arg := range argv {
		for _, b := range []byte(arg) {
			if strings.IndexByte(" \t\r\n\f\"'`;&|", b) >= 0 {
				b = '_'
			}
			line = append(line, b)
		}
		line = append(line, ' ')
	}
	return line
}

// matchesToMask returns all that Mask hides in a text.
func matchesToMask(text []byte) []Match {
	matches := credentialRules().find("", text)
	if mayHoldKey(text) {
		matches = append(matches, allRules().find("", withPlainQuotes(text))...)
	}
	return mergeOverlaps(matches)
}

// mayHoldKey is a cheap test that saves most commands from loading Scan's rules. Whatever those find beyond
// the credential rules is long, or has a digit.
func mayHoldKey(text []byte) bool {
	const shortestWithDigit = 10
	for at := 0; at < len(text); at++ {
		end := skip(text, at, len(text), isTokenByte)
		token := text[at:end]
		isShortKey := len(token) >= shortestWithDigit && hasDigit(token)
		if len(token) >= shortestToken || isShortKey {
			return true
		}
		at = end
	}
	return false
}

func redact(text string, matches []Match) string {
	done := 0
	var out strings.Builder
	for _, match := range matches {
		out.WriteString(text[done:match.Start])
		out.WriteString(Redacted)
		done = match.End
	}
	out.WriteString(text[done:])
	return out.String()
}
