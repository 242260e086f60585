package access

import (
	"slices"
	"strings"
)

// isReplaced reports whether the function has something new in the place of a check.
func isReplaced(gone check, gained []check, mentions map[string]bool) bool {
	if gone.shape == constantTime {
		return false // any other such comparison has the same key
	}
	for _, c := range gained {
		if c.shape != constantTime && gone.isMatchedBy(c.text) {
			return true
		}
	}
	for name, isNew := range mentions {
		if !isNew {
			continue
		}
		words := phraseOf(name)
		isScoped := words.sense().has(person|caller) && gone.shape == ownerFilter
		isGuarded := words.sense().has(right|identity|gatekeeper) && !words.hasAny("any", "anonymous", "public")
		isCheck := isScoped || isGuarded
		if isCheck && gone.isMatchedBy(name) {
			return true
		}
	}
	return false
}

// isMatchedBy reports whether some code is strict enough to replace the check. It is not if the check asked
// for an admin, and the code asks only for a login.
func (c check) isMatchedBy(code string) bool {
	meaning := phraseOf(code).sense()
	asksOnlyForLogin := meaning.has(identity|person) && !meaning.has(right|proof)
	return !asksOnlyForLogin || !phraseOf(c.text).sense().has(elevated)
}

// isReworded reports whether a new statement differs from the check's only in a name or two.
func (c *comparison) isReworded(gone check, now int) bool {
	if gone.shape != guardClause && gone.shape != enforcingCall {
		return false
	}
	before, _ := c.old.statement(gone.line)
	oldSkeleton, oldNames := skeletonOf(before)
	start, end := c.new.extent(now)
	for number := start; number < end; number++ {
		if !c.new.lines[number].changed {
			continue
		}
		after, _ := c.new.statement(number)
		skeleton, names := skeletonOf(after)
		added := slices.DeleteFunc(names, func(name string) bool { return slices.Contains(oldNames, name) })
		isAlike := skeleton == oldSkeleton && 0 < len(added) && len(added) <= 2
		if isAlike && gone.isMatchedBy(strings.Join(added, " ")) && !c.old.holdsStatement(after) {
			return true
		}
	}
	return false
}

// skeletonOf splits a statement into its names, and a skeleton that has an underscore for each.
func skeletonOf(statement string) (skeleton string, found []string) {
	done := 0
	for name := range names(statement) {
		skeleton += statement[done:name.start] + "_"
		done = name.end
		found = append(found, name.text)
	}
	return skeleton + statement[done:], found
}
