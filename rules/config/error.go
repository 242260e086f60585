package config

import (
	"fmt"
	"slices"
	"strings"

	"viberevert/rules/spelling"
)

// Error is a mistake in a config file. Its text repeats nothing from the file
// that may be a secret.
type Error struct {
	File    string
	Line    int  // 0 when the mistake is in the file as a whole
	Syntax  bool // the file is not YAML; otherwise it is YAML that we cannot accept
	Problem string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %s", e.File, e.Problem)
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Problem)
}

// quoteKey quotes a key that the user wrote, unless it looks more like a
// pasted credential than like a word.
func quoteKey(key string) string {
	const longestWord = 16
	words := strings.FieldsFunc(key, func(r rune) bool { return strings.ContainsRune("_-./ ", r) })
	suspect := func(word string) bool {
		stem := strings.TrimRight(word, "0123456789")
		endsInDigits := len(word)-len(stem) > 1
		hasNonLetter := strings.ContainsFunc(strings.ToLower(stem), func(r rune) bool { return r < 'a' || r > 'z' })
		return len(word) > longestWord || endsInDigits || hasNonLetter
	}
	if len(key) > 4*longestWord || slices.ContainsFunc(words, suspect) {
		return "(not shown)"
	}
	return fmt.Sprintf("%q", key)
}

// advise names the choice that is nearest to a wrong word, or else all of them.
func advise(wrong string, choices []string) string {
	best := spelling.Nearest(wrong, choices)
	if best == "" {
		return "use one of " + strings.Join(choices, ", ")
	}
	return fmt.Sprintf("did you mean %q?", best)
}
