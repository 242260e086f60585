// Package doctorview prints doctor's report for a terminal.
package doctorview

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"viberevert/hooks/doctor"
	"viberevert/porcelain/render"
	"viberevert/rules/pack"
)

// Write prints the facts, the scores and the findings.
func Write(w io.Writer, report *doctor.Report) {
	writeFacts(w, report.Facts)
	for _, dimension := range doctor.Dimensions() {
		score := report.Scores[dimension]
		filled := (score + 5) / 10
		fmt.Fprintf(w, "%-14s%s%s  %3d\n",
			dimension, strings.Repeat("#", filled), strings.Repeat(".", 10-filled), score)
	}
	fmt.Fprintf(w, "\n%-14sfindings: %s\n", fmt.Sprintf("%s / %d", report.Grade, report.Score), counts(report))
	if report.Baseline != nil {
		writeComparison(w, report.Baseline)
	}
	for _, f := range report.Findings {
		fmt.Fprintf(w, "\n[%s] %s: %s\n", f.Level, f.Dimension, render.Line(f.Message))
		if place := where(f); place != "" {
			fmt.Fprintf(w, "    in:  %s\n", render.Line(place))
		}
		fmt.Fprintf(w, "    fix: %s\n", render.Line(f.Fix))
	}
	if len(report.Unverified) > 0 {
		fmt.Fprintln(w, "\nNot verified, since it cannot be read from here:")
	}
	for _, note := range report.Unverified {
		fmt.Fprintf(w, "  %s\n", render.Line(note))
	}
}

func writeFacts(w io.Writer, facts doctor.Facts) {
	list := func(names []string) string { return cmp.Or(strings.Join(names, ", "), "none") }
	for _, row := range [][2]string{
		{"viberevert", facts.Version}, {"git", facts.Git},
		{"root", cmp.Or(facts.Root, "none: this is your own set-up, outside any repository")},
		{"state", cmp.Or(facts.StateDir, "none")},
		{"config", facts.Config}, {"frameworks", list(facts.Frameworks)},
		{"agents", list(facts.Agents) + " (" + render.Count(facts.Hooks, "hook") + " audited)"},
	} {
		fmt.Fprintf(w, "%-14s%s\n", row[0], render.Line(row[1]))
	}
	heading := "last fired"
	for _, agent := range facts.Agents {
		when := "not in the last 30 days"
		if at, fired := facts.LastFired[agent]; fired {
			when = at.Local().Format("2006-01-02 15:04")
		}
		fmt.Fprintf(w, "%-14s%s: %s\n", heading, agent, when)
		heading = ""
	}
	fmt.Fprintln(w)
}

func counts(report *doctor.Report) string {
	var parts []string
	for _, level := range []pack.Level{pack.Critical, pack.High, pack.Medium, pack.Low} {
		if n := report.Counts[level]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, level))
		}
	}
	return cmp.Or(strings.Join(parts, " - "), "none")
}

func writeComparison(w io.Writer, c *doctor.Comparison) {
	label := string(c.Trend) + map[doctor.Trend]string{
		doctor.Surfaced:  ", not regressed: there are more findings, and the scoring has not moved",
		doctor.Mixed:     ": the score rose, but so did the findings",
		doctor.Regressed: ": no more findings, but worse ones",
	}[c.Trend]
	fmt.Fprintf(w, "%-14sscore %+d, findings %+d (%s)\n", "vs baseline:", c.ScoreDelta, c.FindingsDelta, label)
	for _, f := range c.New {
		fmt.Fprintf(w, "  %-12s%s\n", "new:", render.Line(f.Message))
	}
	for _, f := range c.Resolved {
		fmt.Fprintf(w, "  %-12s%s\n", "resolved:", render.Line(f.Message))
	}
}

func where(f doctor.Finding) string {
	parts := []string{f.Agent, f.File, strings.Join(f.Events, " ")}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}
