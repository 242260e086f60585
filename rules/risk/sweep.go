package risk

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"viberevert/rules/pack"
	"viberevert/rules/report"
)

const (
	// sweepFiles is how many files must get the same replacement for it to be a sweep, such as a rename.
	sweepFiles = 4
	sweepLines = 20 // in one hunk
)

// lowerSweeps lowers the findings on a file's path if the file only got the same replacement as several
// others, as in a rename.
func (run *inspection) lowerSweeps() error {
	edited := run.filesWhere((*changedFile).isEditedSource)
	isHighPath := func(finding report.Finding) bool {
		return strings.HasPrefix(finding.ID, pathRulePrefix) && finding.Level.Rank() >= pack.High.Rank()
	}
	mayBeLowered := func(finding report.Finding) bool { return isHighPath(finding) && run.findingCounts(finding) }
	flagged := slices.DeleteFunc(slices.Clone(edited), func(file *changedFile) bool {
		return !slices.ContainsFunc(file.findings, mayBeLowered)
	})
	if len(flagged) == 0 {
		return nil
	}
	replacements := make([][]string, len(run.Files))
	err := run.eachContent(edited, func(file *changedFile, d *diff) { replacements[file.index] = d.replacements() })
	filesWith := map[string][]*changedFile{}
	for _, file := range edited {
		for _, replacement := range replacements[file.index] {
			filesWith[replacement] = append(filesWith[replacement], file)
		}
	}
	isOwn := func(replacement string) bool { return !run.isSweep(replacement, filesWith[replacement]) }
	for _, file := range flagged {
		if own := replacements[file.index]; len(own) == 0 || slices.ContainsFunc(own, isOwn) {
			continue
		}
		for i, finding := range file.findings {
			if isHighPath(finding) {
				run.rules.byID[finding.ID].lower(&file.findings[i], pack.Medium, "only as in several other files")
			}
		}
	}
	return err
}

func (f *changedFile) isEditedSource() bool {
	return f.Status == report.Modified && f.isSource() && f.linesAdded > 0 && f.linesRemoved > 0
}

// isSweep reports whether enough files have got a replacement.
func (run *inspection) isSweep(replacement string, files []*changedFile) bool {
	if replacement == noReplacement {
		return false
	}
	for _, file := range files[:min(len(files), sweepFiles)] {
		file.matters = true
	}
	if len(files) < sweepFiles {
		run.ask(editedSource, "replacement", replacement)
	}
	return len(files) >= sweepFiles
}

// noReplacement stands for a hunk that adds, removes or reorders code.
const noReplacement = "-"

// replacements names, for each hunk outside the imports, the tokens that it takes out and puts in.
func (d *diff) replacements() (found []string) {
	for _, hunk := range d.hunks {
		if max(hunk.OldLines, hunk.NewLines) > sweepLines {
			found = append(found, noReplacement)
			continue
		}
		before := d.old.tokensOfLines(hunk.OldStart, hunk.OldLines)
		after := d.new.tokensOfLines(hunk.NewStart, hunk.NewLines)
		if !slices.Equal(before, after) {
			found = append(found, nameReplacement(before, after))
		}
	}
	return distinct(found)
}

func nameReplacement(before, after []string) string {
	balance := map[string]int{}
	for _, token := range before {
		balance[token]--
	}
	for _, token := range after {
		balance[token]++
	}
	var name string
	losesName := false
	for _, token := range slices.Sorted(maps.Keys(balance)) {
		if balance[token] != 0 {
			name += strconv.FormatBool(balance[token] > 0) + token + " "
		}
		if balance[token] < 0 && isNameByte(token[0]) {
			losesName = true
		}
	}
	if !losesName || len(after) == 0 {
		return noReplacement
	}
	return name
}

func (s *side) tokensOfLines(first, count int) []string {
	reader := tokenReader{isCode: true}
	for line := range strings.Lines(s.textOfLines(first, count)) {
		text := strings.TrimSpace(line)
		isGoImport := strings.HasSuffix(s.path, ".go") && strings.HasSuffix(text, `"`) &&
			!strings.ContainsAny(text, "=(+:") && !strings.HasPrefix(text, "return")
		if !isGoImport && !startsImport(line) && !hasAnyPrefix(text, "//", "# ") && text != ")" {
			reader.read(line)
		}
	}
	return reader.words
}
