// Package secrets finds credentials in text, and masks them. Start at Scan and Mask.
//
// One pass over the text finds the rules' keywords. A rule's pattern is compiled when first needed, and runs
// only on a window around a keyword. The rule's judge function then rates each match as harmless, possible or
// certain.
//
// Importing gitleaks' rule data slows the start of a program, so the gate must not link this package.
package secrets

import (
	"bytes"
	"cmp"
	"slices"
	"sync"
)

// Match is one secret. It holds the place of the value, never the value.
type Match struct {
	Rule        string
	Description string
	Line        int  // of Start, counted from 1 within the scanned text
	Start, End  int  // byte offsets of the value; both 0 where the file as a whole is the secret
	Certain     bool // the shape leaves little doubt; otherwise a heuristic matched
}

var allRules = sync.OnceValue(func() *ruleSet {
	return newRuleSet(slices.Concat(providerRules(), gitleaksRules(), contextRules()))
})

// Scan returns the secrets in text, in order and without overlaps. Some rules
// depend on the path of the file, which may be empty. Scan is safe for
// concurrent use.
func Scan(path string, text []byte) []Match {
	matches := mergeOverlaps(allRules().find(path, withPlainQuotes(text)))
	line, counted := 1, 0
	for i := range matches {
		line += bytes.Count(text[counted:matches[i].Start], []byte{'\n'})
		matches[i].Line = line
		counted = matches[i].Start
	}
	return matches
}

// HoldsSecret reports whether a file has a secret in it, and not only settings, placeholders or paths to keys.
func HoldsSecret(path string, text []byte) bool {
	if IsEnvFile(path) && len(InEnvFile(string(text))) > 0 {
		return true
	}
	return slices.ContainsFunc(Scan(path, text), func(match Match) bool { return match.End > 0 })
}

// withPlainQuotes lets the rules read code that is kept inside a string, as in a
// notebook. A space takes the place of each quote's backslash, so offsets stay.
func withPlainQuotes(text []byte) []byte {
	escaped := []byte(`\"`)
	if !bytes.Contains(text, escaped) {
		return text
	}
	text = bytes.Clone(text)
	for at := 0; ; {
		next := bytes.Index(text[at:], escaped)
		if next < 0 {
			return text
		}
		at += next
		followsSpace := at > 0 && text[at-1] == ' '
		precedesWord := at+2 < len(text) && isAlnum(text[at+2])
		if followsSpace || precedesWord {
			text[at] = ' '
		} else {
			text[at], text[at+1] = '"', ' '
		}
		at += len(escaped)
	}
}

// mergeOverlaps sorts matches, and merges those that overlap. The merged match takes the rule of a certain
// one, or else of the first.
func mergeOverlaps(matches []Match) []Match {
	slices.SortStableFunc(matches, byStart)
	var merged []Match
	for _, match := range matches {
		if len(merged) == 0 || merged[len(merged)-1].End <= match.Start {
			merged = append(merged, match)
			continue
		}
		last := &merged[len(merged)-1]
		last.End = max(last.End, match.End)
		if match.Certain && !last.Certain {
			last.Rule, last.Description, last.Certain = match.Rule, match.Description, true
		}
	}
	return merged
}

func byStart(a, b Match) int { return cmp.Compare(a.Start, b.Start) }
