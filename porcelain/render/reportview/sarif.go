package reportview

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"viberevert/porcelain/render"
	"viberevert/rules/pack"
	"viberevert/rules/report"
)

type object = map[string]any

// The limits of GitHub's code scanning. With this many results, a log also stays far below its 10 MB of gzip.
const (
	maxSARIFResults = 5000 // it drops any more, and rejects a run with over 25,000
	maxSARIFNotes   = 100
	maxSARIFText    = 1000 // characters
)

// SARIF returns a SARIF 2.1.0 log of the findings at or above threshold, for
// render.JSON. Clusters are unfolded, since code scanning pages its results
// itself. version is the program's.
func SARIF(file report.File, threshold pack.Level, version string) any {
	findings := slices.DeleteFunc(file.Report.Findings(), func(finding report.Finding) bool {
		return finding.Level.Rank() < threshold.Rank()
	})
	// The worst come first: they survive the limit, and give their rules a severity.
	slices.SortStableFunc(findings, func(a, b report.Finding) int { return b.Level.Rank() - a.Level.Rank() })
	notes := sarifNotes(file.Report.Unscanned)
	if len(findings) > maxSARIFResults {
		text := "Left out, as code scanning takes no more: " + report.Tally(findings[maxSARIFResults:]) +
			". The JSON report has all findings."
		notes = append(notes, object{"level": "warning", "message": object{"text": text}})
		findings = findings[:maxSARIFResults]
	}
	rules, results := []object{}, []object{}
	ruleIndex := map[string]int{}
	for _, finding := range findings {
		if _, known := ruleIndex[finding.ID]; !known {
			ruleIndex[finding.ID] = len(rules)
			rules = append(rules, sarifRule(finding))
		}
		results = append(results, sarifResult(finding, ruleIndex[finding.ID]))
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "viberevert", "version": version, "rules": rules}},
			"invocations": []object{{"executionSuccessful": true, "toolExecutionNotifications": notes}},
			"results":     results,
		}},
	}
}

func sarifNotes(unscanned []report.Unscanned) []object {
	notes := []object{}
	for _, file := range unscanned[:min(len(unscanned), maxSARIFNotes)] {
		notes = append(notes, object{
			"level":     "note",
			"message":   object{"text": "Not scanned: " + file.Reason},
			"locations": []object{sarifLocation(file.Path, 0)},
		})
	}
	if rest := len(unscanned) - len(notes); rest > 0 {
		notes = append(notes, object{
			"level": "note", "message": object{"text": fmt.Sprintf("Not scanned: %d more", rest)},
		})
	}
	return notes
}

// securitySeverity is a score in the middle of the range that code scanning shows under each level's name.
var securitySeverity = map[pack.Level]string{
	pack.Critical: "9.5", pack.High: "8.0", pack.Medium: "5.5", pack.Low: "2.0",
}

// sarifRule describes the rule of a finding. Code scanning reads a severity only from a rule, and only with this tag.
func sarifRule(worst report.Finding) object {
	return object{
		"id":                   worst.ID,
		"shortDescription":     object{"text": clipped(worst.Title)},
		"fullDescription":      object{"text": clipped(cmp.Or(worst.Message, worst.Title))},
		"help":                 object{"text": cmp.Or(worst.Recommendation, worst.Title)},
		"defaultConfiguration": object{"level": sarifLevel(worst.Level)},
		"properties": object{
			"tags":              slices.Compact([]string{"security", worst.Category}),
			"precision":         cmp.Or(worst.Confidence, pack.HighConfidence),
			"security-severity": securitySeverity[worst.Level],
		},
	}
}

func clipped(text string) string { return render.Shorten(text, maxSARIFText) }

func sarifResult(finding report.Finding, ruleIndex int) object {
	first := finding.Evidence[0]
	result := object{
		"ruleId":              finding.ID,
		"ruleIndex":           ruleIndex,
		"level":               sarifLevel(finding.Level),
		"message":             object{"text": sarifText(finding.Title + ": " + first.Detail)},
		"locations":           []object{sarifLocation(first.File, first.Line)},
		"partialFingerprints": object{"viberevertFindingId/v1": finding.FindingID},
		"properties": object{
			"level": finding.Level, "confidence": finding.Confidence,
			"security-severity": securitySeverity[finding.Level],
		},
	}
	// Code scanning shows only a result's first location.
	var related []object
	for i, evidence := range finding.Evidence[1:] {
		location := sarifLocation(evidence.File, evidence.Line)
		location["id"], location["message"] = i+1, object{"text": sarifText(evidence.Detail)}
		related = append(related, location)
	}
	if related != nil {
		result["relatedLocations"] = related
	}
	return result
}

// sarifText keeps quoted code from being read as an embedded link.
func sarifText(text string) string {
	return strings.NewReplacer("[", `\[`, "]", `\]`).Replace(clipped(text))
}

// sarifLocation points at a line, or at the top of a file that is meant as a whole.
func sarifLocation(path string, line int) object {
	uri := url.URL{Path: path}
	return object{"physicalLocation": object{
		"artifactLocation": object{"uri": uri.String(), "uriBaseId": "%SRCROOT%"},
		"region":           object{"startLine": max(line, 1)},
	}}
}

func sarifLevel(level pack.Level) string {
	switch level {
	case pack.Critical, pack.High:
		return "error"
	case pack.Medium:
		return "warning"
	default:
		return "note"
	}
}
