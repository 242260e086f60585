package risk

import (
	"sort"
	"strings"
	"unicode"

	"viberevert/rules/pack"
)

const (
	// lineReach bounds how much of a line around a keyword a pattern sees.
	lineReach = 400
	maxQuote  = 100
)

// hit is a place where a rule matches.
type hit struct {
	line  int
	text  string // the whole line, without outer white space
	match span   // empty for a rule that matches by line
	// atMost caps the level, if the match has been found to be less harmful than its rule assumes.
	atMost pack.Level
}

// keywordOffsets finds the keywords of a group in a side's changed lines.
func (s *side) keywordOffsets(rules *group) map[*rule][]int {
	offsets := map[*rule][]int{}
	for _, region := range s.changed {
		for i, offset := range rules.keywords.Find(s.text[region.start:region.end]) {
			offsets[rules.owners[i]] = append(offsets[rules.owners[i]], region.start+offset)
		}
	}
	return offsets
}

// search runs a rule's pattern near its keywords. It reports a line at most once.
func (s *side) search(r *rule, keywordOffsets []int) []hit {
	var hits []hit
	done := 0 // the line of the last hit
	for _, window := range s.windows(keywordOffsets, r.Match.Lines) {
		if s.lineAt(window.end-1) <= done {
			continue
		}
		text := s.text
		if !r.Match.Comments {
			// Telling comments from code reads the whole file, so it waits for a match.
			raw := text[window.start:window.end]
			rawTextDecides := r.Match.Lines == 0 && s.blanked == "" && !hasInnerComment(raw)
			if rawTextDecides && !r.Pattern().MatchString(raw) {
				continue
			}
			text = s.code()
		}
		for _, found := range r.Pattern().FindAllStringIndex(text[window.start:window.end], -1) {
			match := span{window.start + found[0], window.start + found[1]}
			line := s.lineAt(anchor(match, keywordOffsets))
			if !s.touches(match) || line <= done {
				continue
			}
			if around := s.around(match, 0); r.Match.Unless == "" || !r.Excuses(text[around.start:around.end]) {
				hits = append(hits, hit{line: line, text: s.line(line), match: match})
				done = line
			}
		}
	}
	return hits
}

// hasInnerComment reports whether a comment may follow code, and so keep a pattern from matching.
func hasInnerComment(text string) bool {
	text = strings.TrimSpace(text)
	return strings.Contains(text, " #") || strings.Contains(text, " //") || strings.Contains(text, " /*")
}

// anchor returns the offset that stands for a match: that of its last keyword, if it has one.
func anchor(match span, keywordOffsets []int) int {
	if i := sort.SearchInts(keywordOffsets, match.end); i > 0 {
		return max(match.start, keywordOffsets[i-1])
	}
	return match.start
}

// windows returns the surroundings of keywords. Those that overlap are merged,
// but only up to a size: finding all matches in one can take quadratic time.
func (s *side) windows(offsets []int, lines int) []span {
	var windows []span
	longest := 5 * lineReach * (lines + 1)
	for _, offset := range offsets {
		window := s.around(span{offset, offset + 1}, lines)
		last := len(windows) - 1
		if last >= 0 && window.start <= windows[last].end && window.end-windows[last].start <= longest {
			windows[last].end = window.end
		} else {
			windows = append(windows, window)
		}
	}
	return windows
}

// around widens a span to whole lines, and then by as many more on each side.
func (s *side) around(at span, lines int) span {
	first, last := s.lineAt(at.start)-lines, s.lineAt(at.end-1)+lines
	whole, reach := s.spanOfLines(first, last-first+1), lineReach*(lines+1)
	return span{max(whole.start, at.start-reach), min(whole.end, at.end+reach)}
}

// quote returns the code that matched, or nothing if a secret is near it.
func (s *side) quote(match span) string {
	around := s.around(match, 0)
	if text := s.text[around.start:around.end]; mask(text, s.envSecrets) != text {
		return ""
	}
	inName := func(r rune) bool { return r == '_' || r == '-' || unicode.IsLetter(r) }
	start := around.start + len(strings.TrimRightFunc(s.text[around.start:match.start], inName))
	return shorten(s.text[start:match.end])
}

// quoteAt is quote for code that was put together from a line and those after it.
func (s *side) quoteAt(number int, code string) string {
	if text := s.line(number) + "\n" + code; mask(text, s.envSecrets) != text {
		return ""
	}
	return shorten(code)
}

func shorten(code string) string {
	quoted := strings.Join(strings.Fields(code), " ")
	if len(quoted) > maxQuote {
		quoted = quoted[:maxQuote] + "..."
	}
	return strings.Clone(strings.ToValidUTF8(quoted, "")) // a copy, so that the file's text can be freed
}

// subtract drops from hits one line for each equal line in others, so that code
// that only moved or changed its indentation does not count.
func subtract(hits, others []hit) []hit {
	count := map[string]int{}
	for _, other := range others {
		count[other.text]++
	}
	var rest []hit
	for _, h := range hits {
		if count[h.text]--; count[h.text] < 0 {
			rest = append(rest, h)
		}
	}
	return rest
}
