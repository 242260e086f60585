package risk

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"viberevert/rules/config"
	"viberevert/rules/pack"
	"viberevert/rules/report"
)

func summarise(findings []report.Finding) string {
	var parts []string
	for _, f := range findings {
		parts = append(parts, fmt.Sprintf("%s %s:%d", f.Level, f.ID, f.Evidence[0].Line))
	}
	return strings.Join(parts, ", ")
}

func expect(t *testing.T, findings []report.Finding, want string) {
	t.Helper()
	if got := summarise(findings); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOrdinaryWorkIsQuiet(t *testing.T) {
	expect(t, check(t,
		edit{path: "blog/authors.go", text: "package blog\n// DROP TABLE, verify=False\n"},
		edit{path: "docs/migrations/guide.md", text: "Run DROP TABLE users;\n"},
		edit{path: "my notes.txt", old: "a\n", text: "b\n"},
		edit{
			path: "cart_test.go", old: "func TestA(t *testing.T) {\n}\n",
			text: "func TestA(t *testing.T) {\n}\nfunc TestB(t *testing.T) {\n}\n",
		},
		edit{path: "client.py", old: "get(url, verify=False)\n", text: "if url:\n    get(url, verify=False)\n"},
	).Results, "")
}

func TestOnlyTheUpHalfOfAMigrationCounts(t *testing.T) {
	for path, c := range map[string]struct{ text, want string }{
		"db/1_goose.sql": {"-- +goose Down\nDROP TABLE a;\n-- +goose Up\nDROP TABLE b;\n", "sql.drop-table:4"},
		"db/1_dbmate.sql": {"\ufeff-- migrate:up\r\nTRUNCATE a;\r\n-- migrate:down\r\nDROP TABLE a;\r\n",
			"sql.truncate:2"},
		"db/1_mysql.sql": {"INSERT INTO a VALUES ('it\\'s');\nDROP TABLE b;\n", "sql.drop-table:2"},
		"db/1_prisma.sql": {"/*\n You are about to drop table a.\n*/\n-- DropTable\nDROP TABLE \"a\";\n",
			"sql.drop-table:5"},
		"db/1_utf16.sql": {"\xff\xfe" + strings.Join(strings.Split("\ndrop table a", ""), "\x00") + "\x00",
			"sql.drop-table:2"},
		"db/1_a.down.sql":        {"DROP TABLE a;\n", ""},
		"db/migration/U1__a.sql": {"DROP TABLE a;\n", ""},
		"migrations/1.js": {
			"module.exports = {\n  async down(q) {\n    q.dropTable('a')\n  },\n  async up(q) {\n" +
				"    q.removeColumn('a')\n  }\n}\n", "sequelize.remove-column:6",
		},
		"migrations/1.ts": {
			"class A {\n  public async down(q: Q): Promise<void> {\n    await q.query(`DROP TABLE a`)\n  }\n}\n", "",
		},
		"migrations/1.go": {
			"func downA(tx *Tx) {\n\ttx.Exec(`DROP TABLE a`)\n}\n\nfunc upA(tx *Tx) {\n\ttx.Exec(`TRUNCATE b`)\n}\n",
			"sql.truncate:6",
		},
		"migrations/1.php": {
			"<?php\n  public function down(): void\n  {\n    Schema::drop('a');\n  }\n  function b()\n  {\n" +
				"    Schema::drop('b');\n  }\n", "laravel.drop-table:8",
		},
		"migrations/1.py": {
			"\"\"\"drop table a\"\"\"\ndown_revision = 1\ndef upgrade():\n    op.execute(\"\"\"\n" +
				"    DROP TABLE a\"\"\")\n", "sql.drop-table:5",
		},
		"migrations/2.py": {"RunSQL('TRUNCATE a', 'DROP TABLE b')\n", "sql.truncate:1"},
		"db/changelog/1.xml": {"<createTable/>\n<rollback>\n<dropTable/>\n</rollback>\n<dropColumn/>\n",
			"other.drop:5"},
	} {
		got := summarise(findingsOf(check(t, edit{path: path, text: c.text}), "migration.danger-term."))
		if got = strings.ReplaceAll(got, "high migration.danger-term.", ""); got != c.want {
			t.Errorf("%s: got %q, want %q", path, got, c.want)
		}
	}
}

func TestAStatementSpansUnchangedLines(t *testing.T) {
	old := "DROP TABLE old;\nALTER TABLE a\n  ADD b int;\n"
	got := check(t, edit{path: "db/1.sql", old: old, text: strings.Replace(old, "  ADD", "  DROP c,\n  ADD", 1)})
	expect(t, findingsOf(got, "migration."), "high migration.danger-term.sql.alter-table-drop:3")
}

func TestTestsThatMoveAreNotLost(t *testing.T) {
	const kept, moved = "def test_a():\n    assert a()\n", "def test_b():\n    assert b()\n"
	shrunk := edit{path: "test_a.py", old: kept + moved, text: kept}
	expect(t, check(t, shrunk, edit{path: "test_b.py", text: moved}).Results, "")
	others := []edit{{path: "notes.md", text: moved}, {path: "test_c.py", text: "def test_c():\n    assert c()\n"}}
	for _, elsewhere := range others {
		expect(t, check(t, shrunk, elsewhere).Results, "high tests.removed:0")
	}
}

func TestARenameOutOfSightIsADeletion(t *testing.T) {
	renamed := func(from, to string) []report.Finding {
		return check(t, edit{from: from, path: to, old: "x\n", text: "x\n"}).Results
	}
	expect(t, renamed("a_test.go", "a_test.go.bak"), "high tests.deleted:0")
	expect(t, renamed("a_test.go", "b_test.go"), "")
	expect(t, renamed(".viberevert.yml", "old.yml"), "high guard.config-edited:0")
	expect(t, renamed("auth.go", "util.go"), "low path-classifier.generic.auth:0")
}

func TestLargeDeletions(t *testing.T) {
	var edits []edit
	for i := range massFiles {
		edits = append(edits, edit{path: fmt.Sprintf("src/%d.go", i), old: "x\n"})
	}
	expect(t, check(t, edits[1:]...).Results, "")
	got := check(t, edits...)
	expect(t, got.Results, "high change.mass-deletion:0")
	if len(got.Results[0].Files) != massFiles || !got.ChangedFiles[massFiles-1].Reaches(pack.High) {
		t.Errorf("the finding should cover every file: %+v", got)
	}
	lines := func(n int) string { return strings.Repeat("x\n", n) }
	expect(t, check(t, edit{path: "a.go", old: lines(200), text: lines(100)}).Results, "")
	expect(t, check(t, edit{path: "a.go", old: lines(200), text: lines(10)}).Results, "medium change.file-gutted:0")
	expect(t, check(t, edit{path: "a.go", old: lines(massLines)}).Results, "high change.mass-deletion:0")
}

func TestAFrameworkRuleReplacesTheGenericOne(t *testing.T) {
	change := changeOf(edit{path: "app/Http/Middleware/Auth.php", text: "password_verify($a, $b);"})
	expect(t, checkWith(t, config.Default(), change).Results, "high path-classifier.generic.auth:0")
	change.Frameworks = []string{"laravel"}
	expect(t, checkWith(t, config.Default(), change).Results,
		"high path-classifier.laravel.middleware:0, medium test-gap.laravel.middleware:0")
	settings := config.Default()
	settings.Overrides = map[string]string{"path-classifier.laravel.middleware": "off"}
	expect(t, checkWith(t, settings, change).Results, "medium test-gap.laravel.middleware:0")
}

func TestConfigShapesTheFindings(t *testing.T) {
	change := changeOf(edit{path: "Dockerfile"}, edit{path: "gen/auth.go"}, edit{path: "fly.toml"}, edit{
		path: "src/a.js", old: "TODO\n", text: "TODO\n// TODO\n",
	})
	custom := func(verdict pack.Verdict, match pack.Match) []pack.Rule {
		return []pack.Rule{{ID: "local/a", Event: pack.PostEdit, Verdict: verdict, Match: match}}
	}
	for want, adjust := range map[string]func(*config.Config){
		"high path-classifier.generic.fly:0, high path-classifier.generic.dockerfile:0": func(*config.Config) {},
		"": func(c *config.Config) { c.Checks.Infra = false },
		"critical path-classifier.generic.dockerfile:0, low path-classifier.generic.fly:0": func(c *config.Config) {
			c.Overrides = map[string]string{
				"path-classifier.generic.dockerfile": "block", "path-classifier.generic.fly": "low",
			}
		},
		"medium local/a:2": func(c *config.Config) {
			c.Checks.Infra, c.Custom = false, custom(pack.Warn, pack.Match{Path: pack.List{"src/**"}, Added: "TODO"})
		},
		"critical local/a:0": func(c *config.Config) {
			c.Checks.Infra, c.Custom = false, custom(pack.Block, pack.Match{Content: "^TODO$"})
		},
		"high local/a:0": func(c *config.Config) {
			c.Checks.Infra, c.Custom = false, custom(pack.Block, pack.Match{Path: pack.List{"src"}})
		},
	} {
		settings := config.Default()
		settings.Rollback.Exclude = []string{"gen"}
		adjust(settings)
		expect(t, checkWith(t, settings, change).Results, want)
	}
}

func TestAConfigCannotExcludeItself(t *testing.T) {
	settings := config.Default()
	settings.Rollback.Exclude = []string{"**"}
	got := checkWith(t, settings,
		changeOf(edit{path: "auth.go"}, edit{path: config.ViberevertFile, old: "a\n", text: "b\n"}))
	expect(t, got.Results, "high guard.config-edited:0")
}

func TestUnscannedFilesAreNamed(t *testing.T) {
	change := changeOf(edit{path: "auth.go"}, edit{path: "logo.png"}, edit{path: "empty"})
	change.Load = func(i int) (Content, error) {
		return []Content{{Unscanned: "too large"}, {New: "\x89PNG\x00"}, {}}[i], nil
	}
	got := checkWith(t, config.Default(), change)
	want := []report.Unscanned{{Path: "auth.go", Reason: "too large"}, {Path: "logo.png", Reason: "binary"}}
	if !slices.Equal(got.Unscanned, want) {
		t.Errorf("got %v", got.Unscanned)
	}
	expect(t, got.Results, "high path-classifier.generic.auth:0")
}

func TestAFileThatCannotBeReadFailsTheCheck(t *testing.T) {
	change, broken := changeOf(edit{path: "a.go"}), errors.New("missing object")
	change.Load = func(int) (Content, error) { return Content{}, broken }
	checker, _ := New(config.Default())
	if _, err := checker.Check(change); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func TestAnyChangeGivesOneAnswer(t *testing.T) {
	checker, _ := New(config.Default())
	pieces := rapid.SampledFrom([]string{
		"\n", "\r\n", " ", "DROP TABLE a", "'", `"`, `"""`, "`", "/*", "*/", "--", "#", `\`, "def down", "down:", "up(",
		"<rollback>", "assert x",
		"verify=False", "\xff", "\ufeff", "[dependencies]", "a = 1", `{"dependencies":{"a":"1"}`, stripeKey,
		"// viberevert-allow",
	})
	text := rapid.Map(rapid.SliceOfN(pieces, 0, 20), func(parts []string) string { return strings.Join(parts, "") })
	paths := []string{
		"db/1.sql", "migrations/1.py", "migrations/1.js", "db/changelog/1.xml", "test_a.py", "auth.go", "Cargo.toml",
		"package.json",
	}
	rapid.Check(t, func(t *rapid.T) {
		var edits []edit
		for _, path := range paths {
			edits = append(edits, edit{path: path, old: text.Draw(t, "old"), text: text.Draw(t, "new")})
		}
		first, _ := checker.Check(changeOf(edits...))
		slices.Reverse(edits)
		if second, err := checker.Check(changeOf(edits...)); err != nil || !reflect.DeepEqual(first, second) {
			t.Fatalf("%+v\n%+v\n%v", first, second, err)
		}
	})
}
