package risk

import (
	"slices"
	"strings"
	"testing"

	"viberevert/rules/config"
	"viberevert/rules/report"
)

// edit is a file before and after. Without old it is added, and with old alone deleted.
type edit struct{ path, old, text, from string }

func changeOf(edits ...edit) Change {
	change := Change{Load: func(i int) (Content, error) {
		return Content{Old: edits[i].old, New: edits[i].text, Hunks: hunksOf(edits[i].old, edits[i].text)}, nil
	}}
	for _, e := range edits {
		file := File{Path: e.path, PreviousPath: e.from, Status: report.Modified}
		switch {
		case e.from != "":
			file.Status = report.Renamed
		case e.old == "":
			file.Status = report.Added
		case e.text == "":
			file.Status = report.Deleted
		}
		change.Files = append(change.Files, file)
	}
	return change
}

// hunksOf makes one hunk of all between the common first and last lines.
func hunksOf(old, text string) []Hunk {
	if old == "" || text == "" {
		return nil
	}
	before, after := strings.Split(old, "\n"), strings.Split(text, "\n")
	first := 1
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after, first = before[1:], after[1:], first+1
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	return []Hunk{{first, len(before), first, len(after)}}
}

func checkWith(t testing.TB, settings *config.Config, change Change) report.Assessment {
	t.Helper()
	checker, err := New(settings)
	if err != nil {
		t.Fatal(err)
	}
	assessment, err := checker.Check(change)
	if err != nil {
		t.Fatal(err)
	}
	return assessment
}

func check(t testing.TB, edits ...edit) report.Assessment {
	t.Helper()
	return checkWith(t, config.Default(), changeOf(edits...))
}

// findingsOf returns the findings of the rules whose ids start with prefix.
func findingsOf(assessment report.Assessment, prefix string) []report.Finding {
	return slices.DeleteFunc(assessment.Findings(), func(f report.Finding) bool {
		return !strings.HasPrefix(f.ID, prefix)
	})
}
