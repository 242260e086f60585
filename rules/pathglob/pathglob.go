// Package pathglob gives globs one meaning everywhere: in the config, in rules
// and on the command line.
//
// Paths are relative to the repository root. `*` stays within a name and `**/`
// spans any number of folders, none included. A pattern that matches a folder
// matches all that is in it. A pattern with a wildcard and no slash, such as
// `*.log`, matches at any depth.
package pathglob

import (
	"fmt"
	"strings"

	"github.com/gobwas/glob"
)

const wildcards = `*?[{\`

// Set matches a path if any of its patterns does. The zero value matches nothing.
type Set struct {
	patterns []pattern
}

type pattern struct {
	match func(string) bool
	stem  string // the literal text before the first wildcard
}

// Compile builds a set, or names the first pattern that is not a glob.
func Compile(patterns ...string) (Set, error) {
	var set Set
	for _, text := range patterns {
		normal := normalize(text)
		compiled, err := glob.Compiler{Separators: []rune{'/'}, Globstar: true}.Compile(normal)
		if err != nil {
			return Set{}, fmt.Errorf("%q is not a valid glob: %w", text, err)
		}
		stem := normal[:strings.IndexAny(normal+"*", wildcards)]
		set.patterns = append(set.patterns, pattern{match: compiled.Match, stem: stem})
	}
	return set, nil
}

// normalize rewrites a pattern so that it counts from the root, with no slash at either end.
func normalize(text string) string {
	trimmed := strings.TrimSuffix(text, "/")
	if !strings.Contains(trimmed, "/") && strings.ContainsAny(trimmed, wildcards) {
		return "**/" + trimmed
	}
	return strings.Trim(strings.TrimPrefix(text, "./"), "/")
}

// Empty reports whether the set has no pattern.
func (s Set) Empty() bool { return len(s.patterns) == 0 }

// Match reports whether a pattern matches path or one of the folders above it.
func (s Set) Match(path string) bool {
	for _, p := range s.patterns {
		if !strings.HasPrefix(path, p.stem) {
			continue
		}
		for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '/') {
			if p.match(path[:end]) {
				return true
			}
		}
	}
	return false
}

// MatchFolder reports whether the set matches everything in a folder, as `folder/**` does.
func (s Set) MatchFolder(path string) bool {
	return s.Match(path + "/\x00") // a name that only a wildcard can match
}

// NamesInside reports whether a pattern spells out a path below folder, as
// `build/keys/*.pem` does for `build`.
func (s Set) NamesInside(folder string) bool {
	for _, p := range s.patterns {
		if strings.HasPrefix(p.stem, folder+"/") {
			return true
		}
	}
	return false
}

// Literal returns the pattern that matches exactly one path.
func Literal(path string) string { return glob.QuoteMeta(path) }
