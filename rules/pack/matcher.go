package pack

import (
	"strings"
	"sync"

	"viberevert/rules/pathglob"
)

// Matcher is a valid rule, ready for use. It compiles each condition when it is
// first needed, and is safe for concurrent use.
type Matcher struct {
	Rule
	diffMatcher
	path, except   func() pathglob.Set
	content, added func(string) bool
}

func newMatcher(rule Rule) *Matcher {
	return &Matcher{
		Rule:        rule,
		diffMatcher: newDiffMatcher(rule.Match),
		path:        lazyGlobs(rule.Match.Path),
		except:      lazyGlobs(rule.Match.Except),
		content:     lazyPattern(rule.Match.Content),
		added:       lazyPattern(rule.Match.Added),
	}
}

func lazyGlobs(globs List) func() pathglob.Set {
	return sync.OnceValue(func() pathglob.Set { return must(pathglob.Compile(globs...)) })
}

// File is a changed file. Its functions are called only if a rule needs them.
type File struct {
	Path    string // relative to the repository root, with slashes
	Content func() string
	Added   func() []string // without line ends
}

// MatchFile reports whether all of the rule's conditions hold. For a rule on
// added lines it also returns the indexes of those that match.
func (m *Matcher) MatchFile(file File) (added []int, ok bool) {
	if !m.MatchPath(file.Path) {
		return nil, false
	}
	if m.Match.Added != "" {
		if added = m.MatchAdded(file.Added()); len(added) == 0 {
			return nil, false
		}
	}
	if m.Match.Content != "" && !m.content(file.Content()) {
		return nil, false
	}
	return added, true
}

// MatchContent reports whether the rule accepts a file's text. One that names no content accepts all.
func (m *Matcher) MatchContent(text string) bool { return m.Match.Content == "" || m.content(text) }

// MatchPath reports whether the rule applies to a path. One that names no path applies to all.
func (m *Matcher) MatchPath(path string) bool {
	isIncluded := len(m.Match.Path) == 0 || m.path().Match(path)
	return isIncluded && !m.except().Match(path)
}

// MatchAdded returns the indexes of the lines that match. A pattern that spells
// out `\n` also sees the lines together, and then reports the first.
func (m *Matcher) MatchAdded(lines []string) []int {
	var found []int
	for i, line := range lines {
		if m.added(m.Match.visible(line)) {
			found = append(found, i)
		}
	}
	maySpanLines := len(lines) > 1 && strings.Contains(m.Match.Added, `\n`)
	if found == nil && maySpanLines && m.added(strings.Join(lines, "\n")) {
		return []int{0}
	}
	return found
}
