package check

import (
	"strings"

	"viberevert/rules/report"
	"viberevert/rules/secrets"
)

// MaskPaths hides a key that has become part of a file's name, as a mistyped
// redirection makes it. It changes the assessment's lists in place, and returns it.
func MaskPaths(assessment report.Assessment) report.Assessment {
	var names pathList
	for _, file := range assessment.ChangedFiles {
		names.add(file.Path, file.PreviousPath)
	}
	found := names.secrets()
	if len(found) == 0 {
		return assessment
	}
	redact := redactor(found)
	for i := range assessment.ChangedFiles {
		redact(&assessment.ChangedFiles[i].Path, &assessment.ChangedFiles[i].PreviousPath)
	}
	for i := range assessment.Unscanned {
		redact(&assessment.Unscanned[i].Path)
	}
	maskFindings(append(assessment.Findings(), assessment.Results...), redact)
	return assessment
}

// pathList has a path on each line, so that one scan covers them all.
type pathList []byte

func (l *pathList) add(paths ...string) {
	for _, path := range paths {
		*l = append(append(*l, path...), '\n')
	}
}

func (l pathList) secrets() (found []string) {
	for _, secret := range secrets.Scan("", l) {
		if secret.Certain {
			found = append(found, string(l[secret.Start:secret.End]))
		}
	}
	return found
}

// redactor returns a function that hides some secrets in texts, in place.
func redactor(values []string) func(texts ...*string) {
	var pairs []string
	for _, value := range values {
		pairs = append(pairs, value, secrets.Redacted)
	}
	replacer := strings.NewReplacer(pairs...)
	return func(texts ...*string) {
		for _, text := range texts {
			*text = replacer.Replace(*text)
		}
	}
}

func maskFindings(findings []report.Finding, redact func(texts ...*string)) {
	for _, finding := range findings {
		for i := range finding.Files {
			redact(&finding.Files[i])
		}
		for i := range finding.Evidence {
			redact(&finding.Evidence[i].File, &finding.Evidence[i].Detail)
		}
	}
}
