package doctor

import (
	"viberevert/rules/pack"
)

// Dimensions lists the dimensions in the order of a report.
func Dimensions() []Dimension {
	return []Dimension{Coverage, Enforcement, Resilience, Permissions, Context}
}

// weight is a dimension's share of the score in percent. What can fail silently weighs most.
func (d Dimension) weight() int {
	return map[Dimension]int{Coverage: 20, Enforcement: 25, Resilience: 30, Permissions: 15, Context: 10}[d]
}

// penalty is what one finding takes off its dimension's 100 points.
func penalty(level pack.Level) int {
	return map[pack.Level]int{pack.Critical: 80, pack.High: 50, pack.Medium: 25, pack.Low: 10}[level]
}

// With a critical finding the grade is F, and with a high one at most B, however good the rest is.
const (
	criticalCeiling = 49
	highCeiling     = 89
)

func (r *Report) score(absent []Dimension) {
	r.Counts = map[pack.Level]int{pack.Critical: 0, pack.High: 0, pack.Medium: 0, pack.Low: 0}
	r.Scores = map[Dimension]int{Coverage: 100, Enforcement: 100, Resilience: 100, Permissions: 100, Context: 100}
	for _, dimension := range absent {
		r.Scores[dimension] = 0
	}
	for _, f := range r.Findings {
		r.Counts[f.Level]++
		r.Scores[f.Dimension] = max(0, r.Scores[f.Dimension]-penalty(f.Level))
	}
	total := 0
	for dimension, score := range r.Scores {
		total += score * dimension.weight()
	}
	r.Score = total / 100
	if r.Counts[pack.Critical] > 0 {
		r.Score = r.Score * criticalCeiling / 100
	} else if r.Counts[pack.High] > 0 {
		r.Score = min(r.Score, highCeiling)
	}
	// One letter for each ten points: F below 60, and A from 90.
	r.Grade = string("FFFFFFDCBAA"[r.Score/10])
}
