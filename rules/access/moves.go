package access

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// checkingFunction is a function that makes checks after the change. A lost check may have moved there.
type checkingFunction struct {
	function string
	mentions map[string]bool
	existed  bool     // the function was there before the change
	timing   bool     // it compares in constant time
	keys     []string // of the checks that are new in it
	meaning  sense    // the meanings of the new checks' words
	isShared bool     // the new checks run before other functions, as those of a middleware do
}

// MovedInto returns the indexes of the losses whose checks a changed file has taken over.
func MovedInto(before, after Version, losses []Loss) (moved []int) {
	c := compare(before, after)
	checkingFunctions := c.checkingFunctions(losses)
	if len(checkingFunctions) == 0 {
		return nil
	}
	file := moduleOf(after)
	for i, loss := range losses {
		if slices.ContainsFunc(checkingFunctions, func(h checkingFunction) bool { return loss.movedTo(h, file) }) {
			moved = append(moved, i)
		}
	}
	return moved
}

// checkingFunctions lists the functions with checks among those that changed, and those that a function with
// a loss has begun to call.
func (c *comparison) checkingFunctions(losses []Loss) (checkingFunctions []checkingFunction) {
	newlyCalled := map[string]bool{}
	for _, loss := range losses {
		for name, isNew := range loss.mentions {
			newlyCalled[name] = newlyCalled[name] || isNew
		}
	}
	scopes := map[int]bool{}
	for number, l := range c.new.lines {
		if l.changed && c.new.isPartOfCheck(number) {
			scopes[c.new.scopeOf(number)] = true
		}
		if opensBlock := l.end > number+1; !opensBlock {
			continue
		}
		for name := range names(l.text) {
			if newlyCalled[name.text] && c.new.opensScope(number) && c.new.title(number) == name.text {
				scopes[number] = true
			}
		}
	}
	for _, scope := range slices.Sorted(maps.Keys(scopes)) {
		if checks := c.new.checksIn(scope); len(checks) > 0 {
			checkingFunctions = append(checkingFunctions, c.checkingFunctionOf(scope, checks))
		}
	}
	return checkingFunctions
}

func (c *comparison) checkingFunctionOf(scope int, checks []check) checkingFunction {
	h := checkingFunction{function: c.new.title(scope), mentions: c.new.namesIn(scope)}
	h.timing = slices.ContainsFunc(checks, func(c check) bool { return c.shape == constantTime })
	h.isShared = phraseOf(h.function + " " + c.new.path).hasAny(runFirst...)
	var earlier []check
	if before, kept := c.toOld[scope]; kept {
		h.existed, earlier = true, c.old.checksIn(before)
	} else if scope == wholeFile {
		h.existed, earlier = len(c.old.lines) > 0, c.old.checksIn(wholeFile)
	}
	for _, added := range c.new.without(checks, earlier) {
		if c.new.changesAny(added.line, added.end) {
			h.keys = append(h.keys, added.key())
			h.meaning |= phraseOf(added.text).sense()
			h.isShared = h.isShared || c.new.coversOthers(added, scope)
		}
	}
	return h
}

// runFirst are the words in the names of functions and files that run before a handler.
var runFirst = strings.Fields("middleware middlewares guard guards constructor construct dispatch before " +
	"interceptor policy policies layout")

// coversOthers reports whether a check is declared for a class, a router or a group of routes.
func (s *source) coversOthers(c check, scope int) bool {
	if c.shape != marker {
		return false
	}
	if c.line > scope {
		return true
	}
	head, _ := s.statement(scope)
	return phraseOf(head).hasAny("class", "group", "use", "scope", "router")
}

// module is a file as others refer to it.
type module struct {
	path string
	name string // in lower case and without separators, like text
	text string
}

func moduleOf(version Version) *module {
	name, _, _ := strings.Cut(path.Base(version.Path), ".")
	isUnnamed := slices.Contains([]string{"index", "route", "mod", "__init__"}, name)
	if folder := path.Dir(version.Path); isUnnamed && folder != "." {
		name = path.Base(folder)
	}
	squash := func(text string) string { return strings.Join(phraseOf(text), "") }
	return &module{path: version.Path, name: squash(name), text: squash(version.Code)}
}

// isLinkedTo reports whether one of two files can use the other.
func (m *module) isLinkedTo(other *module) bool {
	isOnePackage := path.Ext(m.path) == ".go" && path.Dir(m.path) == path.Dir(other.path)
	if m.path == other.path || isOnePackage {
		return true
	}
	return strings.Contains(m.text, other.name) || strings.Contains(other.text, m.name)
}

// isEntrance reports whether every request passes this file, though no handler names it.
func (m *module) isEntrance() bool {
	return phraseOf(m.path).hasAny("middleware", "middlewares", "kernel", "routes", "router", "urls", "layout") ||
		slices.Contains([]string{"app", "main", "server", "settings", "applicationcontroller"}, m.name)
}

// movedTo reports whether a function now makes the check on behalf of the one that lost it.
func (l Loss) movedTo(h checkingFunction, file *module) bool {
	// A name of one word, such as `update`, is too common to prove a call, unless the files are linked.
	reaches := func(function string) bool {
		return len(phraseOf(function)) > 1 || file.isLinkedTo(l.file)
	}
	isNewCall, isCalled := l.mentions[h.function]
	isItself := file.path == l.file.path && h.function == l.function
	switch {
	case isItself, l.Timing && !h.timing:
		return false
	case isCalled && isNewCall && reaches(h.function):
		return true
	case len(h.keys) == 0:
		return false
	case isCalled && h.function == l.function && file.isLinkedTo(l.file):
		return true // a service's method of the same name
	case isCalled && h.function != l.function && reaches(h.function):
		return true
	case h.mentions[l.function] && h.function != l.function && reaches(l.function):
		return true
	case h.isShared:
		isOnTheWay := file.isEntrance() || file.isLinkedTo(l.file)
		return isOnTheWay && l.isCoveredBy(h)
	}
	return h.existed && slices.Contains(h.keys, l.key)
}

// isCoveredBy reports whether a middleware asks for the kind of thing that the lost check did.
func (l Loss) isCoveredBy(h checkingFunction) bool {
	switch {
	case slices.Contains(h.keys, l.key):
		return true
	case phraseOf(l.key).sense().has(right):
		return h.meaning.has(right | gatekeeper)
	}
	return h.meaning.has(right | identity | gatekeeper | proof | person)
}
