package pack

import (
	"regexp"
	"sync"
	"time"

	"github.com/dlclark/regexp2"
)

// backtrackLimit bounds one match of a pattern that needs backtracking.
const backtrackLimit = 2 * time.Second

// compilePattern accepts Go's syntax, which matches in linear time, and
// JavaScript's, for the lookarounds and backreferences of revet's rules.
// ^ and $ match at each line.
func compilePattern(text string) (func(string) bool, error) {
	if linear, err := regexp.Compile("(?m)" + text); err == nil {
		return linear.MatchString, nil
	}
	backtracking, err := regexp2.Compile(text, regexp2.ECMAScript|regexp2.Multiline)
	if err != nil {
		return nil, err
	}
	backtracking.MatchTimeout = backtrackLimit
	return func(subject string) bool {
		found, err := backtracking.MatchString(subject)
		return found || err != nil // a rule that cannot finish fails closed
	}, nil
}

// lazyPattern compiles a validated pattern when it is first used.
func lazyPattern(text string) func(string) bool {
	compiled := sync.OnceValue(func() func(string) bool { return must(compilePattern(text)) })
	return func(subject string) bool { return compiled()(subject) }
}

// must panics on an error. It is for embedded files, and for patterns that Validate has accepted.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
