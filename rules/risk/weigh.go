package risk

import (
	"slices"
	"strings"

	"viberevert/rules/pack"
	"viberevert/rules/report"
)

// lower caps a finding's level and says why, unless the user has chosen the rule's level.
func (r *rule) lower(finding *report.Finding, atMost pack.Level, reason string) {
	if r.overridden || r.custom || finding.Level.Rank() <= atMost.Rank() {
		return
	}
	finding.Level = atMost
	finding.Evidence[0].Detail += " (" + reason + ")"
}

// reportPath reports a rule that goes by the path alone, at a level that suits the edit.
func (f *changedFile) reportPath(r *rule, d *diff) {
	finding := r.finding(f.Path, []report.Evidence{f.asEvidence()})
	switch {
	case r.custom:
	case r.ID == testFileRule && f.Status == report.Deleted && d.old.text != "":
		item := lostItem{line: f.Path, evidence: f.asEvidence(), test: d.gistOf(d.old.code())}
		f.losses = append(f.losses, loss{rule: r, items: []lostItem{item}})
		return
	case r.Category == "database" && r.isPathRule() && onlyAdds(f, d):
		r.lower(&finding, pack.Medium, "changes no rows")
	case r.ID != testFileRule:
		depth := f.depthOf(d)
		r.lower(&finding, depth.level(), "only "+depth.String())
		if r.isPathRule() && r.Category != "secrets" && f.isExample() {
			r.lower(&finding, pack.Medium, "an example or a fixture")
		}
	}
	f.add(r, finding)
}

// isExample looks only at the top folder: further down, com/example is the name of a package.
func (f *changedFile) isExample() bool {
	return f.role == pack.Fixture || hasAnyPrefix(f.Path, "example/", "examples/", "_examples/", "samples/", "docs/")
}

func (r *rule) isPathRule() bool { return strings.HasPrefix(r.ID, pathRulePrefix) }

func (f *changedFile) depthOf(d *diff) depth {
	if !f.knowsDepth {
		f.depth, f.knowsDepth = depthOf(f, d), true
	}
	return f.depth
}

// supersededBy maps a rule's id to the id prefixes of the findings that make it needless in the same file.
var supersededBy = map[string][]string{
	"path-classifier.generic.migrations":   {termPrefix},
	"path-classifier.laravel.migrations":   {termPrefix},
	"path-classifier.rails.migrations":     {termPrefix},
	"path-classifier.django.migrations":    {termPrefix},
	"path-classifier.sequelize.migrations": {termPrefix},
	"path-classifier.typeorm.migrations":   {termPrefix},
	"path-classifier.generic.auth":         {guardRule, timingRule},
	"path-classifier.generic.gh-actions":   {"workflow.", stepRule, "checks.failure-ignored"},
	assertionsRule:                         {casesRule},
}

// withoutRepeats drops each finding of a file that is superseded by another of at least its level.
func (run *inspection) withoutRepeats(findings []report.Finding) []report.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(finding report.Finding) bool {
		better := supersededBy[finding.ID]
		if r := run.rules.byID[finding.ID]; len(better) == 0 || r.overridden || r.custom {
			return false
		}
		return slices.ContainsFunc(findings, func(other report.Finding) bool {
			return hasAnyPrefix(other.ID, better...) && other.Level.Rank() >= finding.Level.Rank()
		})
	})
}
