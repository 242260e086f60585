package reportview

import (
	"fmt"
	"strings"

	"viberevert/porcelain/render"
	"viberevert/rules/pack"
	"viberevert/rules/report"
)

// Terminal shows the findings at or above threshold as plain text.
func Terminal(file report.File, threshold pack.Level) string {
	var out strings.Builder
	line := func(format string, args ...any) {
		out.WriteString(render.Line(fmt.Sprintf(format, args...)) + "\n")
	}
	line("%s", scope(file))
	if file.Report.Task != "" {
		line("Task: %s", file.Report.Task)
	}
	for _, finding := range file.AtLeast(threshold).Report.Results {
		line("")
		out.WriteString(Finding(finding))
	}
	line("")
	for _, row := range unscannedRows(file.Report.Unscanned) {
		line("Not scanned: %s", row)
	}
	if note := hiddenNote(file, threshold); note != "" {
		line("%s", note)
	}
	line("Risk: %s. %s. Report: %s", file.Report.RiskLevel, Headline(file.Report.Assessment), file.ReportID)
	return out.String()
}

// Finding is one finding with its evidence and its fix.
func Finding(finding report.Finding) string {
	heading := fmt.Sprintf("%s %s (%s, %s)", badge(finding.Level), finding.Title, finding.ID, finding.FindingID)
	text := render.Line(heading) + "\n"
	for _, evidence := range finding.Evidence {
		text += render.Line("  "+describe(evidence)) + "\n"
	}
	if finding.Recommendation != "" {
		text += render.Line("  Fix: "+finding.Recommendation) + "\n"
	}
	return text
}

// Brief is the headline and, one a line, the worst findings up to limit.
func Brief(assessment report.Assessment, limit int) string {
	text := Headline(assessment) + "\n"
	for _, finding := range assessment.Results[:min(limit, len(assessment.Results))] {
		text += "  " + FindingLine(finding) + "\n"
	}
	return text
}

// FindingLine is a finding's level, first place and title.
func FindingLine(finding report.Finding) string {
	return render.Line(fmt.Sprintf("%s %s: %s", badge(finding.Level), place(finding.Evidence[0]), finding.Title))
}
