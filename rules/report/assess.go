package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"viberevert/rules/pack"
)

// The caps keep a report readable. What exceeds them is folded into clusters.
const (
	maxPerCategory = 30
	maxLow         = 20
	maxResults     = 90
	maxClusterRows = 10
)

// Assess orders and caps findings, and rates the change and each of its files.
func Assess(files []ChangedFile, findings []Finding) Assessment {
	Sort(findings)
	assessment := Assessment{
		RiskLevel:    pack.Low,
		ChangedFiles: rate(files, findings),
		Results:      capped(findings),
		Summary:      Tally(findings),
	}
	if len(findings) > 0 {
		assessment.RiskLevel = findings[0].Level
	}
	return assessment
}

// Tally counts findings by level, such as "1 critical, 3 high".
func Tally(findings []Finding) string {
	counts := map[pack.Level]int{}
	for _, finding := range findings {
		counts[finding.Level]++
	}
	var parts []string
	for _, level := range []pack.Level{pack.Critical, pack.High, pack.Medium, pack.Low} {
		if counts[level] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[level], level))
		}
	}
	return strings.Join(parts, ", ")
}

// rate gives each file the categories of its findings, and their highest level.
func rate(files []ChangedFile, sorted []Finding) []ChangedFile {
	tags := map[string][]string{}
	levels := map[string]pack.Level{}
	for _, finding := range sorted {
		for _, path := range finding.Files {
			tags[path] = append(tags[path], finding.Category)
			levels[path] = cmp.Or(levels[path], finding.Level)
		}
	}
	rated := make([]ChangedFile, len(files))
	for i, file := range files {
		file.RiskTags = distinct(tags[file.Path])
		file.RiskLevel = cmp.Or(levels[file.Path], pack.Low)
		rated[i] = file
	}
	slices.SortFunc(rated, func(a, b ChangedFile) int { return cmp.Compare(a.Path, b.Path) })
	return rated
}

// distinct sorts words and drops repeats. The result is a JSON array even when empty.
func distinct(words []string) []string {
	slices.Sort(words)
	return append([]string{}, slices.Compact(words)...)
}

// capped keeps as many findings as the caps allow, and folds the others into clusters.
func capped(sorted []Finding) []Finding {
	kept := []Finding{}
	tails := map[string][]Finding{}
	perCategory := map[string]int{}
	low := 0
	for _, finding := range sorted {
		switch {
		case perCategory[finding.Category] == maxPerCategory:
			tails[finding.Category+"-tail"] = append(tails[finding.Category+"-tail"], finding)
		case finding.Level == pack.Low && low == maxLow:
			tails["low-tail"] = append(tails["low-tail"], finding)
		default:
			kept = append(kept, finding)
			perCategory[finding.Category]++
			if finding.Level == pack.Low {
				low++
			}
		}
	}
	for name, members := range tails {
		kept = append(kept, cluster(name, members))
	}
	Sort(kept)
	if len(kept) > maxResults {
		overflow := Assessment{Results: kept[maxResults-1:]}.Findings()
		kept = append(kept[:maxResults-1], cluster("tail", overflow))
		Sort(kept)
	}
	return kept
}

// cluster folds findings into one, which has the level of the worst.
func cluster(name string, members []Finding) Finding {
	Sort(members)
	folded := Finding{
		ID:             "cluster." + name,
		FindingID:      FindingID("cluster." + name),
		Title:          fmt.Sprintf("Further findings (%d)", len(members)),
		Level:          members[0].Level,
		Confidence:     pack.HighConfidence,
		Category:       "summary",
		Message:        "Folded to keep the report short: " + Tally(members) + ".",
		Recommendation: "Deal with the findings that are shown and check again, or read them all in the JSON report.",
		Folded:         members,
	}
	for i, member := range members {
		folded.Files = append(folded.Files, member.Files...)
		if i < maxClusterRows {
			folded.Evidence = append(folded.Evidence, Evidence{
				Detail: member.ID, File: member.Evidence[0].File, Line: member.Evidence[0].Line,
			})
		}
	}
	folded.Files = distinct(folded.Files)
	return folded
}
