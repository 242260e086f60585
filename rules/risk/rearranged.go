package risk

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// The rules whose losses may be mere rearrangements.
const (
	casesRule      = "tests.removed"
	assertionsRule = "tests.assertions-removed"
	testFileRule   = "tests.deleted"
	stepRule       = "checks.removed"
)

// testGist is what stays the same when a test is put into a loop, a table or a helper.
type testGist struct {
	names  []string // of the functions and fields that it uses
	values []string // the words of its strings, and its numbers
	inFile []string // the names that are still in the test's file
}

// isTestingWord recognises the names that belong to the test's framework, and not to what is tested.
func isTestingWord(name string) bool {
	end := 1
	for end < len(name) && 'a' <= name[end] && name[end] <= 'z' {
		end++
	}
	return slices.Contains(testingWords, strings.ToLower(name[:end]))
}

var testingWords = strings.Fields("assert expect require should to t it test describe equal equals eq error errorf " +
	"fatal fatalf true false no not nil len contains empty func function async await self this if for return run")

func (d *diff) gistOf(code string) testGist {
	var gist testGist
	var plain []string
	for line := range strings.Lines(code) {
		// The text of a failure is no value under test.
		isMessage := containsAny(line, "t.Error", "t.Fatal") && strings.Contains(code, "if ")
		if isMessage || startsImport(line) {
			continue
		}
		line = line[:min(len(line), lineReach)]
		for at, name := range namesIn(line) {
			before, after := line[:at], line[at+len(name):]
			isQuoted := (strings.Count(before, `"`)+strings.Count(before, "'"))%2 == 1
			name = strings.Clone(name)
			switch {
			case isQuoted || isDigit(name[0]):
				gist.values = append(gist.values, name)
			case isTestingWord(name):
			case strings.HasPrefix(after, "(") || hasAnySuffix(before, ".", "->", "::"):
				gist.names = append(gist.names, name)
			default:
				plain = append(plain, name)
			}
		}
	}
	if len(gist.names)+len(gist.values) == 0 {
		gist.names = plain
	}
	gist.names, gist.values = distinct(gist.names), distinct(gist.values)
	gist.inFile = slices.DeleteFunc(slices.Clone(gist.names), func(name string) bool { return !d.new.words()[name] })
	return gist
}

func distinct(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }

// bodyOfTest returns the indented lines that follow the head of a test.
func (s *side) bodyOfTest(head hit, later []hit) string {
	start, end := s.spanOfLines(head.line, 1).end, len(s.text)
	if len(later) > 0 {
		end = s.spanOfLines(later[0].line, 1).start
	}
	depth := len(leadingSpace(s.textOfLines(head.line, 1)))
	var body strings.Builder
	for line := range strings.Lines(s.code()[min(start, end):end]) {
		isOutside := len(leadingSpace(line)) <= depth && len(strings.TrimSpace(line)) > len("{")
		if isOutside && body.Len() > 0 {
			break
		}
		if !isOutside {
			body.WriteString(line)
		}
	}
	return body.String()
}

func leadingSpace(text string) string { return text[:len(text)-len(strings.TrimLeft(text, " \t"))] }

// isRestatedIn reports whether the tests that a change adds use nearly all the names and values of this one.
// A new row in an old table adds only values, so names that are still in the file count too.
func (g testGist) isRestatedIn(rest *restOfChange) bool {
	nearlyAll := func(words, alsoKnown []string) bool {
		missing := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
			return slices.Contains(alsoKnown, word) || rest.isRestated(word)
		})
		return 5*len(missing) <= len(words)
	}
	if len(g.values) == 0 {
		return len(g.names) > 0 && nearlyAll(g.names, nil)
	}
	return nearlyAll(g.values, nil) && nearlyAll(g.names, g.inFile)
}

func (g testGist) testsRemovedCode(rest *restOfChange) bool {
	return slices.ContainsFunc(g.names, rest.isRetired)
}

// changedWords returns those of some words that the changed lines hold, outside comments.
func (s *side) changedWords(wanted map[string]bool) []string {
	found := map[string]bool{}
	for _, region := range s.changed {
		for _, name := range namesIn(s.code()[region.start:region.end]) {
			if wanted[name] && !found[name] {
				found[strings.Clone(name)] = true
			}
		}
	}
	return slices.Collect(maps.Keys(found))
}

var definition = lazyRegexp(`\b(?:def|func|fn|function|class|export const)\s+(?:\([^)]*\)\s*|self\.)?(\w+)`)

// undefined returns those of some names whose definitions a file has lost.
func (d *diff) undefined(wanted map[string]bool) (names []string) {
	for _, line := range d.old.changedLines() {
		if !containsAny(line, "def ", "func", "fn ", "class ", "export ") {
			continue
		}
		found := definition().FindStringSubmatch(line)
		if found != nil && wanted[found[1]] && !d.new.words()[found[1]] {
			names = append(names, strings.Clone(found[1]))
		}
	}
	return names
}

// replacementOf returns the lines that stand where an old line was.
func (d *diff) replacementOf(number int) string {
	for _, hunk := range d.hunks {
		if hunk.OldStart <= number && number < hunk.OldStart+hunk.OldLines {
			at := d.new.spanOfLines(hunk.NewStart, hunk.NewLines)
			return d.new.code()[at.start:at.end]
		}
	}
	return ""
}

// callsHelperFor reports whether a call such as `expectRejected(reply)` stands where an assertion was.
func (d *diff) callsHelperFor(lost hit) bool {
	added := d.replacementOf(lost.line)
	for at, name := range namesIn(added) {
		words := wordsOf(name)
		isCall := strings.HasPrefix(added[at+len(name):], "(")
		asserts := len(words) > 1 && slices.Contains([]string{"assert", "expect", "check", "verify"}, words[0])
		if isCall && asserts && !slices.Contains(stockAssertions, words[1]) && !strings.Contains(lost.text, name) {
			return true
		}
	}
	return false
}

// isInRemovedHelper reports whether an assertion was removed together with a helper function. The tests that
// called that now call another, or have losses of their own.
func (s *side) isInRemovedHelper(lost hit) bool {
	depth := len(leadingSpace(s.textOfLines(lost.line, 1)))
	for number := lost.line - 1; number > max(0, lost.line-longestHelper) && depth > 0; number-- {
		line := s.textOfLines(number, 1)
		if strings.TrimSpace(line) == "" || len(leadingSpace(line)) >= depth {
			continue
		}
		depth = len(leadingSpace(line))
		if found := definition().FindStringSubmatch(line); found != nil {
			isTest := strings.Contains(strings.ToLower(found[1]+s.line(number-1)), "test")
			return !isTest && s.touches(s.spanOfLines(number, 1))
		}
	}
	return false
}

const longestHelper = 100 // lines

var stockAssertions = strings.Fields("eq equal equals true false nil null none not is in that same count raises")

// isRunByScript reports whether a lost step's program is started by a script of the project that took its place.
func (run *inspection) isRunByScript(step hit, file *changedFile, d *diff) bool {
	file.matters = true // the script can change while the file does not
	command := namesOf(d.old.text[step.match.start:step.match.end])
	runsStep := func(script string) bool {
		names := namesOf(script)
		return !slices.ContainsFunc(command, func(word string) bool { return !slices.Contains(names, word) })
	}
	endsWord := func(r rune) bool { return strings.ContainsRune(" \t\r\n\"',;&", r) }
	words := strings.FieldsFunc(d.replacementOf(step.line), endsWord)
	for i, word := range words {
		if i > 0 && slices.Contains([]string{"run", "pnpm", "yarn"}, words[i-1]) {
			_, script, _ := strings.Cut(run.readTree("package.json"), `"`+word+`":`)
			if script, _, _ = strings.Cut(script, "\n"); runsStep(script) {
				return true
			}
		}
		for _, name := range []string{path.Join(path.Dir(file.Path), word), path.Clean(word)} {
			if strings.ContainsAny(word, "./") && name != file.Path && runsStep(run.codeOfTree(name)) {
				return true
			}
		}
	}
	return false
}

func (run *inspection) codeOfTree(name string) string {
	script := side{path: name, text: run.readTree(name)}
	return script.code()
}
