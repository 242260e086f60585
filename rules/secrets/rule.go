package secrets

import (
	"regexp"
	"strings"
	"sync"
)

// confidence is how sure a rule is that a match is a secret.
type confidence int

const (
	harmless confidence = iota
	possible
	certain
)

// rule finds one kind of secret.
type rule struct {
	id, description string
	keywords        []string // in lower case, two bytes or more; every secret is near one
	window          windowFunc
	pattern         *pattern // its first group that matched is the value; without one, all of it is
	group           int      // the value's group, where it is not the first
	path            *pattern // limits the rule to some files
	judge           func(candidate) confidence
}

// candidate is what a pattern matched.
type candidate struct {
	path         string
	text         []byte
	whole, value span
}

type span struct{ start, end int }

func (c candidate) secret() []byte { return c.text[c.value.start:c.value.end] }

// lead is the text before the value, with the whole of the name it starts in.
func (c candidate) lead() []byte {
	return c.text[skipBack(c.text, c.whole.start, nameReach, isNameByte):c.value.start]
}

// around is the value with some text on both sides.
func (c candidate) around(reach int) []byte {
	return c.text[max(0, c.value.start-reach):min(len(c.text), c.value.end+reach)]
}

// line is the value's line, or the near part of a long one.
func (c candidate) line() []byte {
	const reach = 256
	inLine := func(b byte) bool { return b != '\n' }
	return c.text[skipBack(c.text, c.value.start, reach, inLine):skip(c.text, c.value.end, reach, inLine)]
}

// pattern is a regular expression that is compiled when first used.
type pattern struct {
	source   string
	once     sync.Once
	compiled *regexp.Regexp
}

func lazy(source string) *pattern { return &pattern{source: source} }

func (p *pattern) regexp() *regexp.Regexp {
	p.once.Do(func() { p.compiled = regexp.MustCompile(p.source) })
	return p.compiled
}

// matchesIn appends the rule's matches in one window of text.
func (r *rule) matchesIn(matches []Match, path string, text []byte, window span) []Match {
	covered := 0
	for _, groups := range r.pattern.regexp().FindAllSubmatchIndex(text[window.start:window.end], -1) {
		group := func(n int) span { return span{window.start + groups[2*n], window.start + groups[2*n+1]} }
		found := candidate{path: path, text: text, whole: group(0), value: group(r.group)}
		for n := 1; r.group == 0 && n < len(groups)/2; n++ {
			if value := group(n); value.end > value.start {
				found.value = value
				break
			}
		}
		if found.value.end <= covered {
			continue
		}
		if verdict := r.judge(found); verdict != harmless {
			covered = wholeEnd(text, found.value.end, window)
			matches = append(matches, r.match(span{found.value.start, covered}, verdict))
		}
	}
	return matches
}

// wholeEnd moves the end of a value to the end of its key, since a pattern may
// know only the start of one, and a window may cut one short.
func wholeEnd(text []byte, end int, window span) int {
	inKey := func(b byte) bool { return isWordByte(b) || b == '-' }
	if end == window.end {
		inKey = isTokenByte
	}
	return max(end, skip(text, end-1, len(text), inKey))
}

func (r *rule) match(value span, verdict confidence) Match {
	return Match{
		Rule: r.id, Description: r.description, Start: value.start, End: value.end, Certain: verdict == certain,
	}
}

// appliesTo reports whether the rule looks at a file. Text that is in no file has an empty path.
func (r *rule) appliesTo(path string) bool {
	if r.path == nil {
		return true
	}
	if r.pattern == nil {
		// Such a rule goes by the ending, and is asked about every file, so it gets only the name.
		path = path[strings.LastIndexByte(path, '/')+1:]
	}
	return path != "" && r.path.regexp().MatchString(path)
}
