package mcpserver

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"viberevert/plumbing/check"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/render/reportview"
	"viberevert/rules/pack"
	"viberevert/rules/report"
)

// The caps on what is put into an agent's context.
const (
	maxReportSize = 1 << 20
	maxTextSize   = 256 << 10
	maxFiles      = 500
)

func checkRepo(w *workspace.Workspace, given input) (object, error) {
	result, err := check.Run(w, check.Options{Since: given.Since, Staged: given.Staged, Task: given.Task})
	if err == nil {
		err = check.Save(w, result.File)
	}
	if err != nil {
		return nil, err
	}
	data := object{"exit_code": 0, "blocked": result.Blocked()}
	if result.Blocked() {
		data["exit_code"] = check.BlockedStatus
	}
	shown := result.AtLeast(given.Threshold)
	encoded, err := json.Marshal(shown)
	if len(encoded) <= maxReportSize {
		data["report"] = json.RawMessage(encoded)
		return data, err
	}
	findings := shown.Report.Findings()
	data["truncated"], data["bytes_omitted"] = true, len(encoded)
	data["report_summary"] = object{
		"report_id": shown.ReportID, "finding_count": len(findings), "severity_counts": countByLevel(findings),
		"findings_omitted": true,
	}
	return data, nil
}

func withReport(use func(*check.Saved, input) object) func(*workspace.Workspace, input) (object, error) {
	return func(w *workspace.Workspace, given input) (object, error) {
		saved, err := check.Find(w, given.selection())
		if err != nil {
			return nil, err
		}
		return use(saved, given), nil
	}
}

func (given input) selection() check.Selection {
	return check.Selection{Session: given.Session, Report: given.Report}
}

func explainDiff(saved *check.Saved, given input) object {
	return withText(object{"report_id": saved.ReportID, "report_metadata": object{
		"kind": saved.Kind, "since_kind": saved.SinceKind, "since_ref": saved.SinceRef,
		"since_resolved_sha": saved.SinceResolvedSHA,
		"written_at":         saved.WrittenAt, "risk_level": saved.Report.RiskLevel,
		"finding_count":      len(saved.AtLeast(given.Threshold).Report.Findings()),
		"changed_file_count": len(saved.Report.ChangedFiles),
	}}, "markdown", reportview.Markdown(saved.File, cmp.Or(given.Threshold, pack.Low)))
}

func classifyRisk(saved *check.Saved, _ input) object { return countByLevel(saved.Report.Findings()) }

func countByLevel(findings []report.Finding) object {
	counts := map[pack.Level]int{}
	for _, finding := range findings {
		counts[finding.Level]++
	}
	return object{
		"critical": counts[pack.Critical], "high": counts[pack.High], "medium": counts[pack.Medium],
		"low": counts[pack.Low],
	}
}

func listRiskyFiles(saved *check.Saved, _ input) object {
	counts := map[string]int{}
	for _, finding := range saved.Report.Findings() {
		for _, path := range finding.Files {
			counts[path]++
		}
	}
	files := saved.Report.ChangedFiles
	slices.SortStableFunc(files, func(a, b report.ChangedFile) int {
		return cmp.Or(cmp.Compare(b.RiskLevel.Rank(), a.RiskLevel.Rank()), cmp.Compare(counts[b.Path], counts[a.Path]))
	})
	rows := []object{}
	for _, file := range files[:min(len(files), maxFiles)] {
		rows = append(rows, object{
			"path": file.Path, "max_severity": file.RiskLevel, "finding_count": counts[file.Path],
		})
	}
	data := object{"files": rows}
	if omitted := len(files) - len(rows); omitted > 0 {
		data["truncated"], data["omitted_count"] = true, omitted
	}
	return data
}

func generateFixPrompt(version string) func(*workspace.Workspace, input) (object, error) {
	return func(w *workspace.Workspace, given input) (object, error) {
		saved, err := check.Find(w, given.selection())
		if err != nil {
			return nil, err
		}
		prompt, err := reportview.FixPrompt(saved.File, version)
		err = cmp.Or(saved.SetPrompt(prompt), err)
		return withText(object{"fix_prompt_path": w.Relative(saved.PromptPath()), "source_report_id": saved.ReportID},
			"prompt_text", prompt), err
	}
}

// withText adds a text, cut between two characters if it is too long.
func withText(data object, key, text string) object {
	data[key] = text
	if len(text) > maxTextSize {
		kept := strings.ToValidUTF8(text[:maxTextSize], "")
		data[key] = kept
		data["truncated"], data["bytes_omitted"] = true, len(text)-len(kept)
	}
	return data
}
