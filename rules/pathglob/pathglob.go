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
	"slices"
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
	// needs spare most paths the slow match: a path that matches contains one text of each.
	needs [][]string
}

func (p *pattern) mayMatch(path string) bool {
	lacks := func(anyOf []string) bool {
		return !slices.ContainsFunc(anyOf, func(text string) bool { return strings.Contains(path, text) })
	}
	return strings.HasPrefix(path, p.stem) && !slices.ContainsFunc(p.needs, lacks)
}

// needsOf picks the literal parts of a valid glob, up to its first class, escape or nested braces.
func needsOf(glob string) (needs [][]string) {
	glob = glob[:strings.IndexAny(glob+"[", `[\`)]
	for glob != "" {
		plain, braced, _ := strings.Cut(glob, "{")
		needs = append(needs, []string{longestLiteral(plain)})
		inside, rest, isClosed := strings.Cut(braced, "}")
		if !isClosed || strings.Contains(inside, "{") {
			break
		}
		var anyOf []string
		for alternative := range strings.SplitSeq(inside, ",") {
			anyOf = append(anyOf, longestLiteral(alternative))
		}
		needs, glob = append(needs, anyOf), rest
	}
	return needs
}

// longestLiteral leaves out the slashes at its ends, since `**/` can match nothing.
func longestLiteral(glob string) (longest string) {
	for part := range strings.FieldsFuncSeq(glob, func(r rune) bool { return r == '*' || r == '?' }) {
		if part = strings.Trim(part, "/"); len(part) > len(longest) {
			longest = part
		}
	}
	return longest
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
		set.patterns = append(set.patterns, pattern{match: compiled.Match, stem: stem, needs: needsOf(normal)})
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
	for i := range s.patterns {
		p := &s.patterns[i]
		if !p.mayMatch(path) {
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
