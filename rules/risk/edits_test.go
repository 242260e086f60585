package risk

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"viberevert/rules/config"
	"viberevert/rules/pack"
	"viberevert/rules/report"
)

// changeOfPatch reads the format that testdata/edits.txtar describes.
func changeOfPatch(path, patch, lineEnd string) Change {
	var edits []edit
	var hunks [][]Hunk
	tree := fstest.MapFS{}
	for _, part := range strings.Split("\n=== "+path+"\n"+patch, "\n=== ")[1:] {
		path, lines, _ := strings.Cut(strings.TrimRight(part, "\n"), "\n")
		e, own := edit{path: path}, []Hunk{}
		oldLine, newLine, inHunk := 1, 1, false
		for line := range strings.SplitSeq(lines, "\n") {
			mark, text := line[0], line[1:]+lineEnd
			if mark != ' ' && !inHunk {
				own = append(own, Hunk{OldStart: oldLine, NewStart: newLine})
			}
			if inHunk = mark != ' '; mark != '+' {
				e.old, oldLine = e.old+text, oldLine+1
			}
			if mark != '-' {
				e.text, newLine = e.text+text, newLine+1
			}
			if inHunk {
				last := &own[len(own)-1]
				last.OldLines, last.NewLines = oldLine-last.OldStart, newLine-last.NewStart
			}
		}
		tree[path] = &fstest.MapFile{Data: []byte(e.text)}
		if len(own) > 0 {
			edits, hunks = append(edits, e), append(hunks, own)
		}
	}
	change := changeOf(edits...)
	change.Tree = tree
	change.Load = func(i int) (Content, error) {
		return Content{Old: edits[i].old, New: edits[i].text, Hunks: hunks[i]}, nil
	}
	return change
}

func highIDs(assessment report.Assessment) (ids []string) {
	for _, finding := range assessment.Findings() {
		if finding.Level.Rank() < pack.High.Rank() {
			continue
		}
		ids = append(ids, finding.ID)
	}
	return ids
}

func TestWhichEditsAreHigh(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/edits.txtar")
	if err != nil {
		t.Fatal(err)
	}
	checker, _ := New(config.Default())
	for _, file := range archive.Files {
		path, _, _ := strings.Cut(file.Name, ":")
		var want []string
		if at := strings.LastIndex(file.Name, " ! "); at >= 0 {
			want = []string{file.Name[at+len(" ! "):]}
		}
		for _, lineEnd := range []string{"\n", "\r\n"} {
			got, err := checker.Check(changeOfPatch(path, string(file.Data), lineEnd))
			if err != nil || !slices.Equal(highIDs(got), want) {
				t.Errorf("%s with %q: got %s, error %v", file.Name, lineEnd, summarise(got.Results), err)
				break
			}
		}
	}
}

func TestAnOverrideBringsBackEachFinding(t *testing.T) {
	for _, c := range []struct{ path, patch, rule string }{
		{"Dockerfile", "-FROM node:20\n+FROM node:22", "path-classifier.generic.dockerfile"},
		{"db/1.sql", "+ALTER TABLE a DROP COLUMN b;", "path-classifier.generic.migrations"},
		{"db/1.sql", "+ALTER TABLE a DROP COLUMN b;", "migration.danger-term.sql.alter-table-drop"},
		{"db/1.sql", "+DROP TABLE IF EXISTS a; CREATE TABLE a (b int);", "migration.danger-term.sql.drop-table"},
		{"test_a.py", " import a\n-def test_a():\n-    assert a()", "tests.assertions-removed"},
	} {
		settings, change := config.Default(), changeOfPatch(c.path, c.patch, "\n")
		before := highIDs(checkWith(t, settings, change))
		settings.Overrides = map[string]string{c.rule: "high"}
		after := highIDs(checkWith(t, settings, change))
		if slices.Contains(before, c.rule) || !slices.Contains(after, c.rule) || len(after) != len(before)+1 {
			t.Errorf("%s: %v became %v", c.rule, before, after)
		}
	}
}

func TestARuleThatIsOffHidesNoOther(t *testing.T) {
	settings := config.Default()
	settings.Overrides = map[string]string{"migration.danger-term.sql.drop-column": "off"}
	got := checkWith(t, settings, changeOfPatch("db/1.sql", "+ALTER TABLE a DROP COLUMN b;", "\n"))
	expect(t, got.Results, "high migration.danger-term.sql.alter-table-drop:1")
}

// The lines of all the examples, cut and shuffled, make code that no language would take.
func TestBrokenCodeIsJudgedToo(t *testing.T) {
	examples, err := os.ReadFile("testdata/edits.txtar")
	if err != nil {
		t.Fatal(err)
	}
	lines := slices.DeleteFunc(strings.Split(string(examples), "\n"), func(line string) bool {
		return len(line) < 2 || hasAnyPrefix(line, "-- ", "===")
	})
	line := rapid.Custom(func(t *rapid.T) string {
		text := rapid.SampledFrom(lines).Draw(t, "line")[1:]
		kept := min(len(text), rapid.IntRange(0, 3*len(text)).Draw(t, "kept"))
		return rapid.SampledFrom([]string{" ", "-", "+"}).Draw(t, "mark") + text[:kept]
	})
	checker, _ := New(config.Default())
	paths := []string{"auth.ts", "a.go", "a.py", "a.rb", "a.php", "a.rs", "a.test.ts", "db/1.sql", "a/migrations/1.py",
		".github/workflows/a.yml", "package.json"}
	rapid.Check(t, func(t *rapid.T) {
		patch := strings.Join(rapid.SliceOfN(line, 10, 40).Draw(t, "patch"), "\n") + "\n+end"
		for _, path := range paths {
			got, err := checker.Check(changeOfPatch(path, patch, "\n"))
			lacksEvidence := slices.ContainsFunc(got.Results, func(f report.Finding) bool {
				return len(f.Evidence) == 0
			})
			if err != nil || lacksEvidence {
				t.Fatalf("%s: %+v, error %v", path, got, err)
			}
		}
	})
}
