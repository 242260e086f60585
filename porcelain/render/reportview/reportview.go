// Package reportview shows a risk report in a terminal, as Markdown, as SARIF
// and as a prompt for an agent. Each view depends on its arguments alone.
package reportview

import (
	"cmp"
	"fmt"
	"strings"

	"viberevert/porcelain/render"
	"viberevert/rules/pack"
	"viberevert/rules/report"
)

// maxListed bounds the lists of files. The JSON report holds them whole.
const maxListed = 20

// Headline sums a change up, such as "3 files changed; findings: 1 critical, 2 low".
func Headline(assessment report.Assessment) string {
	changed := render.Count(len(assessment.ChangedFiles), "file") + " changed; "
	if assessment.Summary == "" {
		return changed + "no findings"
	}
	return changed + "findings: " + assessment.Summary
}

// scope says what was compared.
func scope(file report.File) string {
	subject := "Changes"
	if file.StagedOnly {
		subject = "Staged changes"
	}
	switch file.SinceKind {
	case report.SinceSessionID, report.SinceActiveSession:
		return subject + " of session " + file.ReportID
	case report.SinceCheckpointID, report.SinceCheckpointName:
		return subject + " since checkpoint " + file.SinceRef
	default:
		return subject + " since " + file.SinceRef
	}
}

// place writes where evidence points, as editors read it.
func place(evidence report.Evidence) string {
	if evidence.Line > 0 {
		return fmt.Sprintf("%s:%d", evidence.File, evidence.Line)
	}
	return cmp.Or(evidence.File, evidence.Command)
}

func describe(evidence report.Evidence) string {
	if where := place(evidence); where != "" {
		return where + ": " + evidence.Detail
	}
	return evidence.Detail
}

func badge(level pack.Level) string {
	return "[" + strings.ToUpper(string(level)) + "]"
}

// unscannedRows names the files whose content was left out.
func unscannedRows(files []report.Unscanned) []string {
	var rows []string
	for _, file := range files[:min(len(files), maxListed)] {
		rows = append(rows, file.Path+" ("+file.Reason+")")
	}
	if more := len(files) - len(rows); more > 0 {
		rows = append(rows, fmt.Sprintf("and %d more, named in the JSON report", more))
	}
	return rows
}

// hiddenNote says how many findings a threshold keeps out of view, or is "".
func hiddenNote(file report.File, threshold pack.Level) string {
	hidden := len(file.Report.Findings()) - len(file.AtLeast(threshold).Report.Findings())
	if hidden == 0 {
		return ""
	}
	return fmt.Sprintf("%s below %s not shown; see all with --threshold low.",
		render.Count(hidden, "finding"), threshold)
}
