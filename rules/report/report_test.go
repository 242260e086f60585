package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"viberevert/rules/pack"
)

type batch struct {
	category string
	level    pack.Level
	count    int
}

func assessBatches(batches ...batch) Assessment {
	var files []ChangedFile
	var findings []Finding
	for _, b := range batches {
		for range b.count {
			path := fmt.Sprintf("%04d", len(files))
			files = append(files, ChangedFile{Path: path})
			findings = append(findings, Finding{
				ID: "rule", FindingID: FindingID("rule", path), Level: b.level, Category: b.category,
				Evidence: []Evidence{{File: path}}, Files: []string{path},
			})
		}
	}
	return Assess(files, findings)
}

func TestCaps(t *testing.T) {
	for want, batches := range map[string][]batch{
		"30":                          {{"auth", pack.High, 30}},
		"31 cluster.auth-tail:high:5": {{"auth", pack.Critical, 30}, {"auth", pack.High, 5}},
		"21 cluster.low-tail:low:10":  {{"auth", pack.Low, 15}, {"infra", pack.Low, 15}},
		"90 cluster.tail:medium:31": {{"a", pack.High, 30}, {"b", pack.High, 30}, {"c", pack.Medium, 30},
			{"d", pack.Medium, 30}},
		"31 cluster.a-tail:critical:970": {{"a", pack.Critical, 1000}},
	} {
		results := assessBatches(batches...).Results
		got := fmt.Sprint(len(results))
		for _, f := range results {
			if f.Category == "summary" {
				got += fmt.Sprintf(" %s:%s:%d", f.ID, f.Level, len(f.Files))
			}
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCapsLoseNothing(t *testing.T) {
	levels := []pack.Level{pack.Low, pack.Medium, pack.High, pack.Critical}
	batches := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) batch {
		return batch{
			rapid.StringMatching(`[a-e]`).Draw(t, "category"), rapid.SampledFrom(levels).Draw(t, "level"),
			rapid.IntRange(1, 40).Draw(t, "count"),
		}
	}), 0, 8)
	rapid.Check(t, func(t *rapid.T) {
		given := batches.Draw(t, "batches")
		got := assessBatches(given...)
		if len(got.Results) > maxResults || len(got.Findings()) != len(got.ChangedFiles) {
			t.Fatalf("%d results hold %d of %d findings", len(got.Results), len(got.Findings()), len(got.ChangedFiles))
		}
		for _, level := range levels {
			want := slices.ContainsFunc(given, func(b batch) bool { return b.level.Rank() >= level.Rank() })
			if got.Reaches(level) != want {
				t.Fatalf("Reaches(%s) is not %v", level, want)
			}
		}
		for _, file := range got.ChangedFiles {
			isItsFinding := func(f Finding) bool {
				return f.FindingID == FindingID("rule", file.Path) && f.Level == file.RiskLevel
			}
			if !slices.ContainsFunc(got.Findings(), isItsFinding) {
				t.Fatalf("%+v has lost its finding", file)
			}
		}
	})
}

func TestEmptyListsAreArrays(t *testing.T) {
	clean := Assess([]ChangedFile{{Path: "a", Status: Added}}, nil)
	text, _ := json.Marshal(File{Report: Report{Assessment: clean}}.AtLeast(pack.High))
	want := `"changed_files":[{"path":"a","status":"added","risk_tags":[],"risk_level":"low"}],"results":[]}`
	if !strings.Contains(string(text), want) || strings.Contains(string(text), "ended_at") {
		t.Errorf("got %s", text)
	}
	if clean.Reaches(pack.Low) || clean.ChangedFiles[0].Reaches(pack.Low) {
		t.Error("a change without findings reaches no level")
	}
}
