package access

import (
	"slices"
	"strings"
)

// protectedCodeRemains reports whether the code that a check protected is still there.
func (c *comparison) protectedCodeRemains(gone check, scope, now int) bool {
	start, end := c.new.extent(now)
	present := map[string]bool{}
	for _, l := range c.new.lines[start:end] {
		present[l.text] = true
	}
	survives := func(from, to int) (kept, total int) {
		for number := from; number < to; number++ {
			if l := c.old.lines[number]; l.isSubstantial() {
				total++
				if present[l.text] {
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
	// A check protects the rest of its block. If it is the block's last statement, it protects the rest of
	// the block around that.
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

// keepsBody reports whether the body of a removed test stayed. Its lines alone do not prove that, since other
// lines may read the same.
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
		shared := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !known.hasAny(word) })
		isAlike := len(words)-len(shared) <= 1 && 3*len(shared) >= len(known)
		isSameQuery := isAlike && len(shared) > 2
		if isSameQuery && len(ownerFiltersIn(text)) == 0 && !c.old.holdsStatement(text) {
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

// isRewritten reports whether a function has a new body of its own, and does not merely hand its work to another.
func (c *comparison) isRewritten(scope, now int) bool {
	if scope == wholeFile {
		return false
	}
	return 2*(c.new.lines[now].end-now) >= c.old.lines[scope].end-scope
}
