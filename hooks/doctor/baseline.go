package doctor

import (
	"encoding/json"
	"errors"
	"slices"

	"viberevert/hooks/jsonc"
)

// Trend sums up how a report differs from an earlier one.
type Trend string

// The trends.
const (
	Unchanged Trend = "unchanged"
	Improved  Trend = "improved"  // never while findings rise
	Mixed     Trend = "mixed"     // the score rose, and so did the findings
	Surfaced  Trend = "surfaced"  // more findings, which may be new or only newly seen
	Regressed Trend = "regressed" // the score fell without more findings
)

// Comparison is a report measured against an earlier one.
type Comparison struct {
	Trend         Trend     `json:"label"`
	ScoreDelta    int       `json:"score_delta"`
	FindingsDelta int       `json:"findings_delta"`
	New           []Finding `json:"new"`
	Resolved      []Finding `json:"resolved"`
}

// CompareWith sets Baseline from the text of an earlier report in JSON.
func (r *Report) CompareWith(text string) error {
	doc, err := jsonc.Parse(text)
	if err != nil {
		return err
	}
	var earlier struct {
		Score    *int
		Findings []Finding
	}
	if json.Unmarshal([]byte(doc.Get(nil)), &earlier) != nil || earlier.Score == nil || earlier.Findings == nil {
		return errors.New("it has no score and list of findings")
	}
	scoreDelta := r.Score - *earlier.Score
	findingsDelta := len(r.Findings) - len(earlier.Findings)
	r.Baseline = &Comparison{
		Trend:         trend(scoreDelta, findingsDelta),
		ScoreDelta:    scoreDelta,
		FindingsDelta: findingsDelta,
		New:           without(r.Findings, earlier.Findings),
		Resolved:      without(earlier.Findings, r.Findings),
	}
	return nil
}

func trend(scoreDelta, findingsDelta int) Trend {
	switch {
	case findingsDelta > 0 && scoreDelta > 0:
		return Mixed
	case findingsDelta > 0:
		return Surfaced
	case scoreDelta < 0:
		return Regressed
	case scoreDelta > 0 || findingsDelta < 0:
		return Improved
	}
	return Unchanged
}

func without(findings, others []Finding) []Finding {
	return slices.DeleteFunc(append([]Finding{}, findings...), func(f Finding) bool {
		return slices.ContainsFunc(others, func(other Finding) bool { return other.identity() == f.identity() })
	})
}
