package profile

import (
	"regexp"
	"slices"
	"testing"

	"viberevert/rules/config"
	"viberevert/rules/pathglob"
)

func parse(t *testing.T, text []byte) *config.Config {
	t.Helper()
	parsed, err := config.Source{Viberevert: text}.Parse()
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return parsed
}

func TestFrameworkProfiles(t *testing.T) {
	for _, p := range builtIn() {
		c := parse(t, Config(p.name, []string{"django", "laravel", "python"}))
		if !slices.Equal(c.Frameworks, []string{p.name, "django"}) || c.Checks.ScopeExpansion ||
			c.Commands.Guard[0] != "rm -rf /" || !slices.Equal(c.Commands.RequireConfirm, p.confirm) {
			t.Errorf("%s: got %+v", p.name, c)
		}
		excluded, _ := pathglob.Compile(c.Rollback.Exclude...)
		paths := []string{".env", "storage/development.sqlite3", "storage/app/upload.png", "src/build/tool.ts"}
		for _, precious := range paths {
			if excluded.Match(precious) {
				t.Errorf("%s leaves %s without protection", p.name, precious)
			}
		}
	}
}

func TestAnyOtherNameIsGeneric(t *testing.T) {
	for _, name := range []string{Generic, "a: b\nrisk: \"c\" # é\x1b"} {
		c := parse(t, Config(name, nil))
		if c.Profile != name || c.Frameworks != nil || c.Commands.Guard != nil || c.Rollback.Exclude != nil {
			t.Errorf("%q: got %+v", name, c)
		}
	}
}

func TestCommentedExamplesWork(t *testing.T) {
	c := parse(t, regexp.MustCompile(`(?m)^# ([a-z ])`).ReplaceAll(Config(Generic, nil), []byte("$1")))
	if len(c.Commands.Guard) != 1 || len(c.Rollback.Protect) != 1 || len(c.Overrides) != 1 {
		t.Errorf("got %+v", c)
	}
}
