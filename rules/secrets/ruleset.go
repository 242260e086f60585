package secrets

import (
	"maps"
	"slices"

	"viberevert/rules/keyword"
)

// ruleSet finds the keywords of many rules in one pass.
type ruleSet struct {
	rules    []*rule
	keywords []string
	owners   []int // for each keyword, the index of its rule
	index    *keyword.Index
	// byPathAlone are the places of the rules that need no keyword.
	byPathAlone []int
}

func newRuleSet(rules []*rule) *ruleSet {
	set := &ruleSet{rules: rules}
	for i, r := range rules {
		if r.pattern == nil {
			set.byPathAlone = append(set.byPathAlone, i)
		}
		for _, word := range r.keywords {
			set.keywords, set.owners = append(set.keywords, word), append(set.owners, i)
		}
	}
	set.index = keyword.New(set.keywords)
	return set
}

// find returns the matches of every rule, in the order of the rules.
func (s *ruleSet) find(path string, text []byte) []Match {
	var matches []Match
	byRule := s.windows(text)
	places := slices.AppendSeq(slices.Clone(s.byPathAlone), maps.Keys(byRule))
	slices.Sort(places)
	for _, i := range slices.Compact(places) {
		r, windows := s.rules[i], byRule[i]
		if !r.appliesTo(path) {
			continue
		}
		if r.pattern == nil {
			matches = append(matches, r.match(span{}, possible))
		}
		for _, window := range windows {
			matches = r.matchesIn(matches, path, text, window)
		}
	}
	return matches
}

// windows lists, for each rule, where its pattern is worth running. Windows
// that overlap are joined, so that no pattern reads a byte twice.
func (s *ruleSet) windows(text []byte) map[int][]span {
	windows := map[int][]span{}
	cursor := cursor{text: text}
	for i, offset := range s.index.Find(string(text)) {
		cursor.keyword = span{offset, offset + len(s.keywords[i])}
		owner := s.owners[i]
		window, worthwhile := s.rules[owner].window(&cursor)
		if !worthwhile {
			continue
		}
		window = span{max(0, window.start), min(len(text), window.end)}
		if list := windows[owner]; len(list) > 0 && window.start <= list[len(list)-1].end {
			list[len(list)-1].end = max(list[len(list)-1].end, window.end)
		} else {
			windows[owner] = append(list, window)
		}
	}
	return windows
}
