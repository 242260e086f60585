package risk

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func isNameByte(b byte) bool {
	isLetter := 'a' <= b|0x20 && b|0x20 <= 'z'
	return isLetter || isDigit(b) || b == '_' || b >= 0x80
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// namesIn yields the names and numbers of a text, each with its offset.
func namesIn(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; at < len(text); at++ {
			start := at
			for at < len(text) && isNameByte(text[at]) {
				at++
			}
			if start < at && !yield(start, text[start:at]) {
				return
			}
		}
	}
}
