package access

import (
	"slices"
	"strings"
)

// outlives reports whether the code that a check protected is still there.
func (c *comparison) outlives(gone check, scope, now int) bool {
	start, end := c.new.extent(now)
	present := map[string]bool{}
	for _, l := range c.new.lines[start:end] {
		present[l.text] = true
	}
	survives := func(from, to int) (kept, total int) {
		for number := from; number < to; number++ {
			if l := c.old.lines[number]; l.isSubstantial() {
				if total++; present[l.text] {
					kept++
				}
			}
		}
		return kept, total
	}
	switch gone.shape {
	case marker:
		return true
	case wrappingTest:
		kept, total := survives(gone.line+1, gone.end)
		return 2*kept > total && c.keepsBody(gone)
	case ownerFilter:
		return c.isNarrowed(gone, start, end)
	case constantTime:
		if c.comparesPlainly(start, end) {
			return true
		}
	}
	// The rest of the block is what a check protects. After a block's last statement comes the rest of the next.
	for block, from := c.old.lines[gone.line].parent, gone.end; ; block = c.old.lines[block].parent {
		_, to := c.old.extent(block)
		kept, total := survives(from, to)
		if block <= scope {
			return kept > 0 || total == 0 || c.isRewritten(scope, now)
		}
		if total > 0 {
			return kept > 0
		}
		from = to
	}
}

// keepsBody tells a test that was taken off its body from one that went with it, where other lines read alike.
func (c *comparison) keepsBody(gone check) bool {
	for number := gone.line; number >= 0; number-- {
		if kept, isKept := c.toNew[number]; isKept {
			isIndentedAnew := kept+1 < len(c.new.lines) && c.new.lines[kept+1].changed
			return isIndentedAnew || !c.old.lines[gone.line+1].changed
		}
	}
	return true
}

// isNarrowed reports whether a query is still there, and has only lost some of its words.
func (c *comparison) isNarrowed(gone check, start, end int) bool {
	query, _ := c.old.statement(gone.line)
	known := phraseOf(query)
	for number := start; number < end; number++ {
		text, _ := c.new.statement(number)
		words := phraseOf(text)
		shared := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !known.holds(word) })
		isAlike := len(words)-len(shared) <= 1 && 3*len(shared) >= len(known)
		if isAlike && len(ownerFiltersIn(text)) == 0 && len(shared) > 2 && !c.old.holdsStatement(text) {
			return true
		}
	}
	return false
}

func (s *source) holdsStatement(text string) bool {
	for number, l := range s.lines {
		if l.text != "" && strings.HasPrefix(text, l.text) {
			if whole, _ := s.statement(number); whole == text {
				return true
			}
		}
	}
	return false
}

func (c *comparison) comparesPlainly(start, end int) bool {
	return slices.ContainsFunc(c.new.lines[start:end], func(l line) bool {
		return l.changed && containsAny(l.text, "==", "!=", "Equal", "equal", "strcmp")
	})
}

// isRewritten tells a function with a new body from one that now only hands its work on.
func (c *comparison) isRewritten(scope, now int) bool {
	if scope == wholeFile {
		return false
	}
	return 2*(c.new.lines[now].end-now) >= c.old.lines[scope].end-scope
}
