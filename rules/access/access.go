// Package access finds the access checks that a change removes from code that otherwise stays.
//
// It recognises a check by its shape: a branch that refuses, a call or a decorator whose name demands a
// right, a query that is limited to its caller. Checks are compared function by function, so a loss is hidden
// neither by how the diff is cut nor by a check in a new function.
//
// Start at Losses, and at MovedInto for checks that went to another function. source.go finds the scopes of a
// file, checks.go the checks in a scope, and words.go what a name means.
package access

import (
	"maps"
	"slices"
	"strings"
)

// Version is a file on one side of a change.
type Version struct {
	Path    string
	Code    string // with comments blanked
	Changed []int  // the lines that the other side lacks, in order and counted from 1
}

// Loss is a check that its function no longer makes.
type Loss struct {
	// Timing is set if the lost check is a comparison in constant time.
	Timing  bool
	Line    int // of the old version
	NewLine int // where the function is now
	Text    string

	file          *module
	key, function string
	mentions      map[string]bool // the names in the function; true for those that are new there
}

// comparison is both versions of a file.
type comparison struct {
	old, new       *source
	toNew, toOld   map[int]int // map the numbers of the unchanged lines
	changedByTitle map[string][]int
}

func compare(before, after Version) *comparison {
	c := &comparison{old: parse(before), new: parse(after), toNew: map[int]int{}, toOld: map[int]int{}}
	for i, j := 0, 0; i < len(c.old.lines) && j < len(c.new.lines); {
		switch {
		case c.old.lines[i].changed:
			i++
		case c.new.lines[j].changed:
			j++
		default:
			c.toNew[i], c.toOld[j] = j, i
			i, j = i+1, j+1
		}
	}
	return c
}

// Losses returns the checks that were removed, while the code that they protected stayed.
func Losses(before, after Version) (losses []Loss) {
	c := compare(before, after)
	for _, scope := range c.touchedScopes() {
		checks := c.old.checksIn(scope)
		if len(checks) == 0 {
			continue
		}
		if now, remains := c.counterpart(scope); remains {
			losses = append(losses, c.lossesIn(scope, now, checks)...)
		}
	}
	if len(losses) > 0 {
		file := moduleOf(after)
		for i := range losses {
			losses[i].file = file
		}
	}
	return losses
}

// touchedScopes lists the old scopes that have a check of which a line is gone, or has become a comment.
func (c *comparison) touchedScopes() []int {
	scopes := map[int]bool{}
	for number, l := range c.old.lines {
		silenced := !l.changed && c.new.lines[c.toNew[number]].text == ""
		gone := l.changed || silenced
		if gone && c.old.isPartOfCheck(number) {
			scopes[c.old.scopeOf(number)] = true
		}
	}
	return slices.Sorted(maps.Keys(scopes))
}

// counterpart finds an old scope in the new version: by its head line, by its title, or by most of its lines.
func (c *comparison) counterpart(scope int) (now int, remains bool) {
	if scope == wholeFile {
		return wholeFile, true
	}
	if now, kept := c.toNew[scope]; kept {
		return now, c.new.lines[now].text != ""
	}
	if now, found := c.scopeWithSameTitle(scope); found {
		return now, true
	}
	votes, total := map[int]int{}, 0
	for number := scope + 1; number < c.old.lines[scope].end; number++ {
		if !c.old.lines[number].isSubstantial() {
			continue
		}
		total++
		if kept, isKept := c.toNew[number]; isKept {
			votes[c.new.scopeOf(kept)]++
		}
	}
	for now, count := range votes {
		if now != wholeFile && c.new.lines[now].changed && 2*count > total {
			return now, true
		}
	}
	return 0, false
}

// scopeWithSameTitle finds the scope of the new version whose head has changed, but has the old scope's full
// title. It fails if there are several.
func (c *comparison) scopeWithSameTitle(scope int) (now int, found bool) {
	if c.changedByTitle == nil {
		c.changedByTitle = map[string][]int{}
		for number, l := range c.new.lines {
			if l.changed && l.text != "" && c.new.scopeOf(number) == number {
				title := c.new.fullTitle(number)
				c.changedByTitle[title] = append(c.changedByTitle[title], number)
			}
		}
	}
	candidates := c.changedByTitle[c.old.fullTitle(scope)]
	if len(candidates) != 1 {
		return 0, false
	}
	return candidates[0], true
}

// fullTitle tells apart the functions of one name in different classes.
func (s *source) fullTitle(scope int) string {
	title := s.title(scope)
	if parent := s.lines[scope].parent; parent != wholeFile {
		if outer := s.scopeOf(parent); outer < scope && outer != wholeFile {
			return s.fullTitle(outer) + " " + title
		}
	}
	return title
}

// lossesIn compares the checks of an old scope with those of its counterpart, now.
func (c *comparison) lossesIn(scope, now int, before []check) (losses []Loss) {
	after := c.new.checksIn(now)
	lost := c.old.without(before, after)
	gained := c.new.without(after, before)
	mentions := c.mentions(scope, now)
	lost = append(lost, c.lostReturns(before, after, now)...)
	for _, gone := range lost {
		if isReplaced(gone, gained, mentions) || c.isReworded(gone, now) || !c.protectedCodeRemains(gone, scope, now) {
			continue
		}
		losses = append(losses, Loss{
			Timing: gone.shape == constantTime, Line: gone.line + 1, NewLine: max(now, 0) + 1,
			Text: strings.Clone(gone.text),
			key:  gone.key(), function: strings.Clone(c.old.title(scope)), mentions: mentions,
		})
	}
	return losses
}

// without returns checks, less one for each equal check in others. Those on unchanged lines are removed
// first, so that what is left is on changed lines.
func (s *source) without(checks, others []check) (rest []check) {
	isChanged := func(c check) bool { return s.changesAny(c.line, c.end) }
	isKept := func(c check) bool { return !isChanged(c) }
	kept := slices.DeleteFunc(slices.Clone(checks), isChanged)
	checks = append(kept, slices.DeleteFunc(slices.Clone(checks), isKept)...)
	count := map[string]int{}
	for _, other := range others {
		count[other.key()]++
	}
	for _, c := range checks {
		if count[c.key()]--; count[c.key()] < 0 {
			rest = append(rest, c)
		}
	}
	return rest
}

// lostReturns returns the guard clauses that still send a refusal, but have lost the `return` after it, so
// that the protected code runs anyway.
func (c *comparison) lostReturns(before, after []check, now int) (lost []check) {
	if c.new.changesAny(c.new.extent(now)) {
		return nil
	}
	for _, old := range before {
		lostReturn := func(kept check) bool {
			return c.toOld[kept.line] == old.line && kept.text == old.text && !kept.returns
		}
		if old.returns && slices.ContainsFunc(after, lostReturn) {
			lost = append(lost, old)
		}
	}
	return lost
}

// mentions returns the names that a scope uses now, and whether each is new to it.
func (c *comparison) mentions(scope, now int) map[string]bool {
	known := c.old.namesIn(scope)
	mentions := c.new.namesIn(now)
	for name := range mentions {
		mentions[name] = !known[name]
	}
	return mentions
}

func (s *source) namesIn(scope int) map[string]bool {
	found := map[string]bool{}
	start, end := s.extent(scope)
	own := s.title(scope)
	for number := start; number < end; number++ {
		for name := range names(s.lines[number].text) {
			if number != scope || name.last() != own {
				found[strings.Clone(name.last())] = true
			}
		}
	}
	return found
}
