package reportview

import (
	"fmt"
	"strings"

	"viberevert/porcelain/render"
	"viberevert/rules/pack"
	"viberevert/rules/report"
)

// Markdown shows the findings at or above threshold, and every changed file.
func Markdown(file report.File, threshold pack.Level) string {
	var out strings.Builder
	write := func(format string, texts ...string) {
		escaped := make([]any, len(texts))
		for i, text := range texts {
			escaped[i] = render.Markdown(text)
		}
		fmt.Fprintf(&out, format, escaped...)
	}
	write("# Risk report\n\n- **Report:** %s\n- **Scope:** %s\n", file.ReportID, scope(file))
	if file.Report.Task != "" {
		write("- **Task:** %s\n", file.Report.Task)
	}
	write("- **Risk level:** %s\n- **Summary:** %s\n", string(file.Report.RiskLevel), Headline(file.Report.Assessment))

	findings := file.AtLeast(threshold).Report.Results
	fmt.Fprintf(&out, "\n## Findings (%d)\n", len(findings))
	for _, finding := range findings {
		write("\n### %s: %s\n\n", strings.ToUpper(string(finding.Level)), finding.Title)
		write("- **Rule:** %s (%s)\n- **Finding:** %s\n", finding.ID, finding.Category, finding.FindingID)
		write("- **Message:** %s\n", finding.Message)
		for _, evidence := range finding.Evidence {
			write("- **Evidence:** %s\n", describe(evidence))
		}
		if finding.Recommendation != "" {
			write("- **Fix:** %s\n", finding.Recommendation)
		}
	}
	if note := hiddenNote(file, threshold); note != "" {
		write("\n%s\n", note)
	}

	if len(file.Report.ChangedFiles) > 0 {
		write("\n## Changed files\n\n| File | Status | Risk | Tags |\n|---|---|---|---|\n")
	}
	for _, changed := range file.Report.ChangedFiles {
		status := string(changed.Status)
		if changed.PreviousPath != "" {
			status += " from " + changed.PreviousPath
		}
		write("| %s | %s | %s | %s |\n",
			changed.Path, status, string(changed.RiskLevel), strings.Join(changed.RiskTags, ", "))
	}
	if len(file.Report.Unscanned) > 0 {
		write("\n## Not scanned\n\n| File | Reason |\n|---|---|\n")
	}
	for _, unscanned := range file.Report.Unscanned {
		write("| %s | %s |\n", unscanned.Path, unscanned.Reason)
	}
	return out.String()
}
