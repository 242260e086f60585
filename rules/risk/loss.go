package risk

import (
	"fmt"
	"slices"
	"strings"

	"viberevert/rules/pack"
	"viberevert/rules/report"
)

// loss is a rule's matches that a file no longer has, such as assertions.
type loss struct {
	rule     *rule
	items    []lostItem
	replaced int // how many other matches the file gained
}

// lostItem is one of those matches.
type lostItem struct {
	line     string
	evidence report.Evidence
	test     testGist // what it tested, if it is part of a test
	remains  bool     // something in the file itself seems to do its work
}

// maxQuotedLosses bounds the quoting, which is slow. It is above maxEvidence, since some losses later turn
// out to have moved.
const maxQuotedLosses = 4 * maxEvidence

func (run *inspection) noteLoss(r *rule, file *changedFile, d *diff, lost, gained []hit) {
	if r.ID == stepRule && !r.overridden {
		lost = slices.DeleteFunc(lost, func(h hit) bool { return run.isRunByScript(h, file, d) })
	}
	if len(lost) <= len(gained) {
		return
	}
	noted := loss{rule: r, replaced: len(gained)}
	for i, h := range lost {
		item := lostItem{line: strings.Clone(h.text)}
		item.evidence = report.Evidence{File: file.Path, Detail: fmt.Sprintf("removed from line %d", h.line)}
		if i < maxQuotedLosses {
			item.evidence.Detail += ": " + r.describe(&d.old, h)
		}
		switch r.ID {
		case casesRule:
			item.test = d.gistOf(d.old.bodyOfTest(h, lost[i+1:]))
		case assertionsRule:
			item.test, item.remains = d.gistOf(h.text), d.callsHelperFor(h) || d.old.isInRemovedHelper(h)
		case stepRule:
			item.remains = strings.Contains(d.new.code(), h.text+"\n")
		}
		noted.items = append(noted.items, item)
	}
	file.losses = append(file.losses, noted)
}

// reportLosses reports what was lost and did not move to another file of the same role.
func (run *inspection) reportLosses() error {
	elsewhere, err := run.lookElsewhere()
	if err != nil {
		return err
	}
	for _, file := range run.files {
		for _, lost := range file.losses {
			missing := slices.DeleteFunc(lost.items, func(item lostItem) bool {
				return elsewhere.hasArrived(item.line, lost.rule, file)
			})
			if len(missing) > lost.replaced {
				file.reportMissing(lost, missing, elsewhere)
			}
		}
	}
	return nil
}

func (f *changedFile) reportMissing(lost loss, missing []lostItem, elsewhere *restOfChange) {
	mayRestate := f.linesAdded > 0 || f.Status == report.Deleted
	unexplained := slices.DeleteFunc(slices.Clone(missing), func(item lostItem) bool {
		isRestated := mayRestate && item.test.isRestatedIn(elsewhere)
		return item.remains || isRestated || item.test.testsRemovedCode(elsewhere)
	})
	isExplained := len(unexplained) == 0
	if !isExplained {
		missing = unexplained
	}
	var evidence []report.Evidence
	for _, item := range missing[:min(len(missing), maxEvidence)] {
		evidence = append(evidence, item.evidence)
	}
	finding := lost.rule.finding(f.Path, withRestCount(evidence, len(missing)))
	if isExplained {
		lost.rule.lower(&finding, pack.Medium, "seems rearranged, or went with its code")
	}
	f.add(lost.rule, finding)
}

// restOfChange is what the whole change says about the things that its files lost.
type restOfChange struct {
	run      *inspection
	arrivals map[string][]*changedFile // by lost line, the files that gained it
	// These have, by a word of the lost tests, a file that adds it to a test, removes its definition, adds it to code.
	addedToTest, undefined, addedToCode map[string]*changedFile
}

// hasArrived reports whether a line that a file has lost is in another that the rule is about.
func (rest *restOfChange) hasArrived(line string, r *rule, from *changedFile) bool {
	var found *changedFile
	for _, to := range rest.arrivals[line] {
		if found == nil && to != from && r.hasRole(to.role) {
			found = to
		}
	}
	return rest.run.anyFile(found, r.kinds(), "line", r.ID, line)
}

// isRestated reports whether the added lines of a test hold a word.
func (rest *restOfChange) isRestated(word string) bool {
	return rest.run.anyFile(rest.addedToTest[word], kindsOf(pack.Test, pack.Fixture), "in a test", word)
}

// isRetired reports whether a name's definition has left the code, and not just moved.
func (rest *restOfChange) isRetired(name string) bool {
	return rest.run.anyFile(rest.undefined[name], shortenedCode, "undefined", name) &&
		!rest.run.anyFile(rest.addedToCode[name], kindsOf(pack.Code), "in code", name)
}

// traces is what one file shows of the losses in others.
type traces struct{ lines, added, undefined []string }

// expect notes the lines that files have lost, and returns the words of the lost tests.
func (rest *restOfChange) expect(files []*changedFile) (words map[string]bool) {
	words = map[string]bool{}
	for _, file := range files {
		for _, lost := range file.losses {
			for _, item := range lost.items {
				rest.arrivals[item.line] = nil
				for _, word := range slices.Concat(item.test.names, item.test.values) {
					words[word] = true
				}
			}
		}
	}
	return words
}

func (rest *restOfChange) add(file *changedFile, found traces) {
	for _, line := range found.lines {
		if to := rest.arrivals[line]; len(to) == 0 || to[len(to)-1] != file {
			rest.arrivals[line] = append(to, file)
		}
	}
	for _, word := range found.added {
		switch file.role {
		case pack.Test, pack.Fixture:
			rest.addedToTest[word] = file
		case pack.Code:
			rest.addedToCode[word] = file
		}
	}
	for _, word := range found.undefined {
		if file.previousRole == pack.Code {
			rest.undefined[word] = file
		}
	}
}

// lookElsewhere searches the whole change for what its files have lost. It reads the files a second time,
// which is cheaper than keeping them, since most changes lose nothing.
func (run *inspection) lookElsewhere() (*restOfChange, error) {
	rest := &restOfChange{
		run: run, arrivals: map[string][]*changedFile{}, addedToTest: map[string]*changedFile{},
		undefined: map[string]*changedFile{}, addedToCode: map[string]*changedFile{},
	}
	wanted := rest.expect(run.files)
	if len(rest.arrivals) == 0 {
		return rest, nil
	}
	searched := kindsOf(pack.Test, pack.Fixture, pack.Code) | shortenedCode
	for _, file := range run.files {
		for _, lost := range file.losses {
			searched |= lost.rule.kinds()
		}
	}
	readings := make([]traces, len(run.Files))
	candidates := run.filesWhere(func(file *changedFile) bool {
		return file.linesAdded+file.linesRemoved > 0 && file.kinds()&searched != 0
	})
	err := run.eachContent(candidates, func(file *changedFile, d *diff) {
		read := &readings[file.index]
		for _, line := range d.new.changedLines() {
			if _, lost := rest.arrivals[strings.TrimSpace(line)]; lost {
				read.lines = append(read.lines, strings.Clone(strings.TrimSpace(line)))
			}
		}
		if len(wanted) > 0 && file.role != pack.Vendored && file.role != pack.Prose {
			read.added, read.undefined = d.new.changedWords(wanted), d.undefined(wanted)
		}
	})
	for _, file := range candidates {
		rest.add(file, readings[file.index])
	}
	return rest, err
}
