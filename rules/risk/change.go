package risk

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"viberevert/rules/pack"
	"viberevert/rules/report"
)

const (
	massFiles = 20   // deleted files
	massLines = 2000 // lines lost, net
	// A file is gutted if it loses this many lines, and gutRatio times as many as it keeps.
	gutLines = 100
	gutRatio = 4

	scopePrefix = "scope-expansion."
	minTask     = 8 // characters; a shorter task says too little to compare with
	minWord     = 3
	relatedPart = 10 // a file belongs to a task if one in this many words of its path is in the task
)

func (f *changedFile) isSource() bool {
	return f.role == pack.Code || f.role == pack.Test || f.role == pack.Migration || f.role == pack.SQL
}

func (run *inspection) reportGutted(file *changedFile, d *diff) {
	r := run.rules.detector("change.file-gutted")
	lost := file.linesRemoved - file.linesAdded
	isWritten := file.isSource() || file.role == pack.Prose
	if r == nil || file.Status == report.Deleted || lost < gutLines || !isWritten {
		return
	}
	if kept := strings.Count(d.new.text, "\n"); lost >= gutRatio*kept {
		file.report(r, report.Evidence{
			File: file.Path, Detail: fmt.Sprintf("shrank from %d lines to %d", kept+lost, kept),
		})
	}
}

// sourceLost is how many lines of source the file has lost, net. It is negative for one that has grown.
func (f *changedFile) sourceLost() int {
	if !f.isSource() {
		return 0
	}
	return f.linesRemoved - f.linesAdded
}

func (run *inspection) massDeletion() []report.Finding {
	r := run.rules.detector("change.mass-deletion")
	if !run.ruleCounts(r) {
		return nil
	}
	var deleted, shrunk []*changedFile
	lost := run.Rest.LinesLost
	for _, file := range run.files {
		lost += file.sourceLost()
		if file.Status == report.Deleted && file.role != pack.Vendored {
			deleted = append(deleted, file)
			file.matters = true
		} else if file.sourceLost() > 0 {
			shrunk = append(shrunk, file)
			file.matters = true
		}
	}
	if isMassive := len(deleted) >= massFiles || lost >= massLines; !isMassive {
		return nil
	}
	files := deleted
	if lost >= massLines {
		files = append(files, shrunk...)
	}
	finding := r.findingForAll(files)
	finding.Message += fmt.Sprintf(" Files deleted: %d. Lines of source lost: %d.", len(deleted), max(lost, 0))
	return []report.Finding{finding}
}

// findingForAll reports a rule once for the whole change.
func (r *rule) findingForAll(files []*changedFile) report.Finding {
	slices.SortFunc(files, func(a, b *changedFile) int { return strings.Compare(a.Path, b.Path) })
	finding := r.finding("", nil)
	finding.Files = nil
	for i, file := range files {
		finding.Files = append(finding.Files, file.Path)
		if i < maxEvidence {
			finding.Evidence = append(finding.Evidence, file.asEvidence())
		}
	}
	finding.Evidence = withRestCount(finding.Evidence, len(files))
	return finding
}

// scopeExpansion reports, for each sensitive category, the files that the task does not hint at.
func (run *inspection) scopeExpansion() []report.Finding {
	if utf8.RuneCountInString(strings.TrimSpace(run.Task)) < minTask {
		return nil
	}
	task := significant(wordsOf(run.Task))
	var findings []report.Finding
	for _, category := range []string{"auth", "payments", "database", "infra", "deployment"} {
		r := run.rules.detector(scopePrefix + category)
		isRuleWord := func(word string) bool { return slices.Contains(r.Match.Words, word) }
		if r == nil || slices.ContainsFunc(task, isRuleWord) {
			continue
		}
		var strays []*changedFile
		for _, file := range run.files {
			classified := slices.ContainsFunc(file.findings, func(f report.Finding) bool {
				return f.Category == category && strings.HasPrefix(f.ID, pathRulePrefix)
			})
			if classified && file.depth == editsCode && !related(significant(file.words), task) {
				strays = append(strays, file)
			}
		}
		if len(strays) > 0 {
			findings = append(findings, r.findingForAll(strays))
		}
	}
	return findings
}

// significant returns the distinct words that are long enough, without a plural s.
func significant(words []string) []string {
	var kept []string
	for _, word := range words {
		if len(word) > minWord {
			word = strings.TrimSuffix(word, "s")
		}
		if len(word) >= minWord {
			kept = append(kept, word)
		}
	}
	slices.Sort(kept)
	return slices.Compact(kept)
}

// related reports whether enough of a path's words are among those of the task.
func related(path, sortedTask []string) bool {
	shared := 0
	for _, word := range path {
		if _, found := slices.BinarySearch(sortedTask, word); found {
			shared++
		}
	}
	return shared*relatedPart >= len(path)
}
