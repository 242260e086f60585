package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"viberevert/rules/pack"
)

// Finding is one rule's complaint about a change.
type Finding struct {
	ID             string          `json:"id"` // the rule
	FindingID      string          `json:"finding_id"`
	Title          string          `json:"title"`
	Level          pack.Level      `json:"level"`
	Confidence     pack.Confidence `json:"confidence"`
	Category       string          `json:"category"`
	Message        string          `json:"message"`
	Evidence       []Evidence      `json:"evidence"`
	Recommendation string          `json:"recommendation,omitempty"`
	// Files are all the paths concerned, even where Evidence shows only a few.
	Files []string `json:"files"`
	// Folded holds the members of a cluster.
	Folded []Finding `json:"folded,omitempty"`
}

// Evidence is one place that shows a finding. It never holds a secret.
type Evidence struct {
	Detail  string `json:"detail"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Command string `json:"command,omitempty"`
}

// FindingID names a finding by its rule and by what tells it from the rule's
// other findings. Callers pass no line number, so the id survives edits
// elsewhere, and no file content, so it gives no secret away.
func FindingID(rule string, subject ...string) string {
	sum := sha256.Sum256([]byte(rule + "\x00" + strings.Join(subject, "\x00")))
	return "fnd_" + hex.EncodeToString(sum[:8])
}

// Sort orders findings by descending level, then category, rule, file and line.
func Sort(findings []Finding) {
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(b.Level.Rank(), a.Level.Rank()),
			cmp.Compare(a.Category, b.Category),
			cmp.Compare(a.ID, b.ID),
			cmp.Compare(a.Evidence[0].File, b.Evidence[0].File),
			cmp.Compare(a.Evidence[0].Line, b.Evidence[0].Line),
			cmp.Compare(a.FindingID, b.FindingID),
		)
	})
}
