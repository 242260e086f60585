package risk

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"viberevert/rules/config"
	"viberevert/rules/pack"
	"viberevert/rules/report"
)

func TestExamplesOfBundledRules(t *testing.T) {
	rules, err := pack.Selection{}.All()
	if err != nil {
		t.Fatal(err)
	}
	checker, err := New(config.Default())
	if err != nil {
		t.Fatal(err)
	}
	tooLargeToShow := []string{"change.mass-deletion", "change.file-gutted"}
	for _, rule := range rules {
		if rule.Event != pack.Check || slices.Contains(tooLargeToShow, rule.ID) {
			continue
		}
		if len(rule.Examples.Match) == 0 || len(rule.Examples.Pass) == 0 {
			t.Errorf("%s needs examples of both kinds", rule.ID)
		}
		for want, examples := range map[bool][]pack.Example{true: rule.Examples.Match, false: rule.Examples.Pass} {
			for _, example := range examples {
				for _, lineEnd := range []string{"\n", "\r\n"} {
					assessment, err := checker.Check(changeOfExample(rule, example, lineEnd))
					got := slices.ContainsFunc(assessment.Results, func(f report.Finding) bool {
						return f.ID == rule.ID
					})
					if err != nil || got != want {
						t.Errorf("%s on %+v with %q: matched is %v, error %v", rule.ID, example, lineEnd, got, err)
					}
				}
			}
		}
	}
}

func TestRealisticChanges(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/changes.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		at := strings.LastIndexAny(file.Name, "!~")
		path, want, part := file.Name[:at-1], file.Name[at] == '!', file.Name[at+2:]
		for _, lineEnd := range []string{"\n", "\r\n"} {
			change := edit{path: path, text: strings.ReplaceAll(string(file.Data), "\n", lineEnd)}
			if old, text, divided := strings.Cut(change.text, lineEnd+"---"+lineEnd); divided {
				change.old, change.text = old+lineEnd, text
			}
			got := slices.ContainsFunc(check(t, change).Results, func(f report.Finding) bool {
				return strings.Contains(f.ID, part)
			})
			if got != want {
				t.Errorf("%s with %q: found is %v", file.Name, lineEnd, got)
			}
		}
	}
}

func changeOfExample(rule pack.Rule, example pack.Example, lineEnd string) Change {
	saved := func(text string) string {
		if text == "" {
			return ""
		}
		return strings.ReplaceAll(text+"\n", "\n", lineEnd)
	}
	edits := []edit{
		{path: cmp.Or(example.Path, rule.Examples.Path, example.Text), old: saved(example.Old),
			text: saved(example.Text)},
	}
	for _, path := range example.Also {
		edits = append(edits, edit{path: path})
	}
	change := changeOf(edits...)
	change.Task, change.Frameworks = example.Task, strings.Fields(rule.Match.Framework)
	return change
}
