package risk

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"viberevert/rules/pack"
	"viberevert/rules/report"
	"viberevert/rules/secrets"
)

const secretsRule = "secrets.regex"

// reportSecrets makes one finding of each added line that holds a secret.
func (run *inspection) reportSecrets(file *changedFile, d *diff) {
	r := run.rules.detector(secretsRule)
	if r == nil || r.Verdict == pack.Off || file.Status == report.Deleted {
		return
	}
	seen := map[string]int{}
	for _, secret := range withEnvSecrets(d.new.addedSecrets(), envSecretsAdded(file, d, run.envSecrets)) {
		seen[secret.Rule]++
		evidence := report.Evidence{
			File: file.Path, Line: secret.Line, Detail: strings.TrimSuffix(secret.Description, "."),
		}
		finding := r.finding(file.Path, []report.Evidence{evidence}, secret.Rule, strconv.Itoa(seen[secret.Rule]))
		if !secret.Certain {
			finding.Confidence = pack.MediumConfidence
		}
		switch {
		case secret.Line > 0 && run.allows(file, d, d.new.line(secret.Line)):
			finding.Level = pack.Low
		case isTemplate(file.Path) && !isLive(secret):
			finding.Level = templateLevel(secret)
		case !r.overridden:
			finding.Level = secretLevel(secret, file)
		}
		file.findings = append(file.findings, finding)
	}
}

// withEnvSecrets adds the values of environment files to what the patterns found, in the order of their lines.
func withEnvSecrets(found []secrets.Match, envSecrets map[int]envSecret) []secrets.Match {
	for line, secret := range envSecrets {
		at := slices.IndexFunc(found, func(match secrets.Match) bool { return match.Line == line })
		description := "The value of " + secret.Name + " in the ignored " + secret.file
		match := secrets.Match{Rule: "env-value", Description: description, Line: line, Certain: true}
		switch {
		case at < 0:
			found = append(found, match)
		case !isLive(found[at]):
			found[at] = match
		}
	}
	slices.SortStableFunc(found, func(a, b secrets.Match) int { return a.Line - b.Line })
	return found
}

// isLive reports whether a secret is likely to give access to something. Kinds that people make up for tests
// and examples are not.
func isLive(secret secrets.Match) bool {
	return secret.Certain && !slices.Contains([]string{
		"private-key", "private-key-base64", "jwt", "url-password", "connection-string-password", "secret-assignment",
		"aws-temporary-key", // it has most likely expired
		"aws-secret-key",    // it opens nothing without a key id, which is live
	}, secret.Rule)
}

func templateLevel(secret secrets.Match) pack.Level {
	switch {
	case !secret.Certain:
		return pack.Low
	case hasAnyPrefix(secret.Rule, "private-key", "aws-", "jwt"):
		return pack.High
	}
	return pack.Medium
}

func secretLevel(secret secrets.Match, file *changedFile) pack.Level {
	madeUp := file.role == pack.Test || file.role == pack.Fixture || file.role == pack.Vendored ||
		slices.ContainsFunc(file.words, func(word string) bool {
			return word == "fake" || word == "dummy" || word == "mock"
		})
	switch {
	case secret.Certain && madeUp && !isLive(secret):
		return pack.High
	case secret.Certain:
		return pack.Critical
	case madeUp || file.role == pack.Prose:
		return pack.Low
	default:
		return pack.Medium
	}
}

func isTemplate(file string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(path.Base(file)), ".")[1:], func(part string) bool {
		return part == "example" || part == "template" || part == "sample"
	})
}

// addedSecrets returns the surest secret of each changed line. Line is 0 where
// the file as a whole is one.
func (s *side) addedSecrets() []secrets.Match {
	regions := s.changed
	if len(regions) > 0 && strings.Contains(s.text, "PRIVATE KEY-----") {
		regions = []span{{0, len(s.text)}} // a new key may stand between old markers
	}
	var text []byte
	for _, region := range regions {
		text = append(text, s.text[region.start:region.end]...)
	}
	var found []secrets.Match
	skipped := 0 // the bytes of text that come before regions[0]
	for _, secret := range secrets.Scan(s.path, text) {
		secret.Line = 0
		if secret.End > 0 {
			for secret.Start-skipped >= regions[0].end-regions[0].start {
				skipped += regions[0].end - regions[0].start
				regions = regions[1:]
			}
			start := regions[0].start + secret.Start - skipped
			if !s.touches(span{start, start + secret.End - secret.Start}) {
				continue
			}
			secret.Line = s.lineAt(start)
		}
		if last := len(found) - 1; last < 0 || found[last].Line != secret.Line {
			found = append(found, secret)
		} else if secret.Certain && !found[last].Certain {
			found[last] = secret
		}
	}
	return found
}
