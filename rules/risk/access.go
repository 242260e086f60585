package risk

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"viberevert/rules/access"
	"viberevert/rules/pack"
	"viberevert/rules/report"
)

const (
	guardRule  = "auth.guard-removed"
	timingRule = "auth.constant-time-removed"
)

// refusalReach is how many lines may lie between a changed condition and what shows it to be a check.
const refusalReach = 3

// lostCheck is an access check that has left its function, and may have moved to another.
type lostCheck struct {
	access.Loss
	evidence report.Evidence
}

func (run *inspection) noteLostChecks(file *changedFile, d *diff) {
	if file.role != pack.Code || len(d.hunks) == 0 || d.isTooLongToRead() || !d.mayLoseCheck() {
		return
	}
	for _, loss := range access.Losses(d.old.version(), d.new.version()) {
		detail := fmt.Sprintf("removed from line %d", loss.Line)
		if quoted := d.old.quoteAt(loss.Line, loss.Text); quoted != "" {
			detail += ": " + quoted
		}
		evidence := report.Evidence{File: file.Path, Line: loss.NewLine, Detail: detail}
		file.lostChecks = append(file.lostChecks, lostCheck{loss, evidence})
	}
	if len(file.lostChecks) > 0 {
		file.contentDigest = fmt.Sprintf("%x", sha256.Sum256([]byte(d.old.text+"\x00"+d.new.text)))
	}
}

// isTooLongToRead reports whether a source file is so large that a program must have written it.
func (d *diff) isTooLongToRead() bool { return max(len(d.old.text), len(d.new.text)) > 1<<20 }

// mayLoseCheck is a cheap test that saves most changes from the reading of whole functions.
func (d *diff) mayLoseCheck() bool {
	return slices.ContainsFunc(d.hunks, func(hunk Hunk) bool {
		added := d.new.textOfLines(hunk.NewStart, hunk.NewLines)
		if hunk.OldLines == 0 && !opensComment(added) {
			return false
		}
		return access.Mentions(d.old.textOfLines(hunk.OldStart-refusalReach, hunk.OldLines+2*refusalReach))
	})
}

func (s *side) addsMention() bool {
	return slices.ContainsFunc(s.changed, func(at span) bool { return access.Mentions(s.text[at.start:at.end]) })
}

func (s *side) version() access.Version {
	version := access.Version{Path: s.path, Code: s.code()}
	for number := range s.changedLines() {
		version.Changed = append(version.Changed, number)
	}
	return version
}

// reportLostChecks reports the checks that no other function of the change has taken over.
func (run *inspection) reportLostChecks() error {
	var losses []access.Loss
	question, anyCounts := []string{"checks"}, false
	for _, file := range run.files {
		for _, lost := range file.lostChecks {
			losses = append(losses, lost.Loss)
			question = append(question, file.Path, file.contentDigest)
			anyCounts = anyCounts || run.countsIn(file, run.rules.detector(ruleFor(lost.Loss)))
		}
	}
	if !anyCounts {
		return nil
	}
	run.ask(kindsOf(pack.Code), question...)
	movedInto := make([][]int, len(run.Files))
	grown := run.filesWhere(func(file *changedFile) bool { return file.role == pack.Code && file.linesAdded > 0 })
	err := run.eachContent(grown, func(file *changedFile, d *diff) {
		mayHold := len(file.lostChecks) > 0 || d.new.addsMention()
		if mayHold && !d.isTooLongToRead() {
			movedInto[file.index] = access.MovedInto(d.old.version(), d.new.version(), losses)
			file.matters = file.matters || len(movedInto[file.index]) > 0
		}
	})
	moved := slices.Concat(movedInto...)
	place := 0
	for _, file := range run.files {
		evidence := map[string][]report.Evidence{}
		for _, lost := range file.lostChecks {
			if id := ruleFor(lost.Loss); !slices.Contains(moved, place) {
				evidence[id] = append(evidence[id], lost.evidence)
			}
			place++
		}
		for id, places := range evidence {
			if r := run.rules.detector(id); r != nil {
				file.report(r, withRestCount(places[:min(len(places), maxEvidence)], len(places))...)
			}
		}
	}
	return err
}

func ruleFor(loss access.Loss) (id string) {
	if loss.Timing {
		return timingRule
	}
	return guardRule
}
