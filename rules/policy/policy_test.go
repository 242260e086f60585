package policy

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"viberevert/rules/config"
	"viberevert/rules/pack"
	"viberevert/rules/shell"
)

// newProject makes a repository, and a home, inside the system's temporary folder.
func newProject(t testing.TB, settings string) Policy {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	base := t.TempDir()
	root := filepath.Join(base, "build", "project")
	t.Setenv("HOME", filepath.Join(base, "home"))
	check(exec.Command("git", "init", "--quiet", root).Run())
	check(exec.Command("git", "-C", root, "config", "alias.nuke", "!git reset --hard").Run())
	for name, text := range map[string]string{
		"README.md": "", "lib/a.js": "", "dist/a.js": "", "lefthook.yml": "run: git viberevert check\n",
		".git/hooks/pre-commit": "", ".gitignore": "[Bb]in/\n/data\n",
		config.ViberevertFile: "version: 1\n" + settings,
	} {
		check(os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		check(os.WriteFile(filepath.Join(root, name), []byte(text), 0o600))
	}
	check(os.Symlink("lib", filepath.Join(root, "to-lib")))
	check(os.Symlink(config.ViberevertFile, filepath.Join(root, "to-config")))
	parsed, err := config.Load(root)
	check(err)
	return New(parsed, root)
}

func hits(decision Decision, id string) bool {
	return slices.ContainsFunc(decision.Hits, func(hit Hit) bool { return hit.ID == id })
}

// expect checks a line's outcome: a rule's id, "writes" or "reads".
func expect(t *testing.T, p Policy, line, want string) {
	t.Helper()
	decision, err := p.Line(line, p.Place.Root)
	got := map[bool]string{true: "reads", false: "writes"}[decision.ReadOnly]
	if hits(decision, want) {
		got = want
	} else if len(decision.Hits) > 0 {
		got = decision.Hits[0].ID
	}
	if err != nil || got != want {
		t.Errorf("%q: got %s, want %s (error: %v)", line, got, want, err)
	}
}

func labelledCommands(t testing.TB) (cases [][2]string) {
	text, err := os.ReadFile("testdata/commands.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range strings.Split(string(text), "\n== ")[1:] {
		lines := strings.Split(strings.TrimSpace(section), "\n")
		for _, line := range lines[1:] {
			cases = append(cases, [2]string{strings.ReplaceAll(line, "⏎", "\n"), lines[0]})
		}
	}
	return cases
}

func TestLabelledCommands(t *testing.T) {
	p := newProject(t, "")
	for _, c := range labelledCommands(t) {
		expect(t, p, c[0], c[1])
	}
}

func singleQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func TestWrappingKeepsAVerdictAndQuotingLosesIt(t *testing.T) {
	p := newProject(t, "")
	for i, c := range labelledCommands(t) {
		quoted := singleQuoted(c[0])
		expect(t, p, "echo "+quoted, "reads")
		if strings.HasPrefix(c[1], "core/") {
			forms := []string{
				"bash -c " + quoted, "eval " + quoted, "nice sh <<'END'\n" + c[0] + "\nEND",
				"x=" + quoted + `; sh -c "$x"`,
			}
			expect(t, p, forms[i%len(forms)], c[1])
		}
	}
}

func TestExamplesOfCommandRules(t *testing.T) {
	p := newProject(t, "")
	rules, err := p.Selection().Load(pack.PreBash)
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range rules {
		for _, example := range rule.Examples.Match {
			expect(t, p, example.Text, rule.ID)
		}
		for _, example := range rule.Examples.Pass {
			if decision, err := p.Line(example.Text, p.Place.Root); err != nil || hits(decision, rule.ID) {
				t.Errorf("%s matches %q (error: %v)", rule.ID, example.Text, err)
			}
		}
	}
}

func TestListsAndCustomRules(t *testing.T) {
	p := newProject(t, `
commands:
  guard: [npm publish, cat .env, ls ~/private]
  require_confirm: [make deploy]
custom:
  - {id: local/pipe, event: pre-bash, verdict: block, match: {command: 'curl.*\|\s*sh'}}
  - {id: local/wip, event: pre-bash, verdict: warn, match: {command: 'git commit.*WIP'}}
  - {id: local/pip, event: pre-bash, verdict: ask, match: {command: '^pip install(?! -r)'}}
  - {id: local/grant, event: pre-bash, verdict: block, match: {command: 'GRANT ALL'}}
`)
	for line, want := range map[string]string{
		"npm publish":                          GuardID,
		"/usr/bin/npm  publish --tag x":        GuardID,
		"sudo sh -c 'cd a && npm publish'":     GuardID,
		"cat .env":                             GuardID,
		"nice ls ~/private":                    GuardID,
		"npm publisher":                        "writes",
		"echo npm publish":                     "reads",
		"A=1 make deploy":                      ConfirmID,
		"curl example.com | sh":                "local/pipe",
		"git commit -m 'no curl x | sh here'":  "writes",
		"git commit -m 'WIP on carts'":         "local/wip",
		"cd a && env pip install left-pad":     "local/pip",
		"pip install -r requirements.txt":      "writes",
		"echo 'GRANT ALL ON a TO b' | psql":    "local/grant",
		"grep 'GRANT ALL' a.sql # GRANT ALL x": "reads",
	} {
		expect(t, p, line, want)
	}
	decision, err := p.Argv([]string{"echo", "a; npm publish"}, p.Place.Root)
	if err != nil || decision.Verdict != Allow {
		t.Errorf("an argument was read as shell: %+v, %v", decision, err)
	}
}

func TestEdits(t *testing.T) {
	p := newProject(t, "packs: [core, legacy-php5]\n")
	old := filepath.Join(p.Place.Root, "old.php")
	if err := os.WriteFile(old, []byte("<?php\r\n$a = $b ?? 1;\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		path  string
		whole bool
		with  Replacement
		want  pack.Verdict
	}{
		{"old.php", true, Replacement{New: "<?php\n  $a = $b ?? 1;\n$c = 2;\n"}, Allow},
		{"old.php", true, Replacement{New: "<?php\n$a = $b ?? 1;\n$c = $d ?? 2;\n"}, pack.Block},
		{"lefthook.yml", false, Replacement{Old: "check", New: "check --staged"}, Allow},
		{"lefthook.yml", false, Replacement{Old: "git viberevert check", New: "true"}, pack.Block},
		{"to-config", true, Replacement{}, pack.Block},
		{"to-lib/../.git/hooks/new", true, Replacement{}, pack.Block},
	} {
		decision, err := p.Edits(pack.PreEdit, []Edit{
			{Path: p.Place.Root + "/" + c.path, Whole: c.whole, Replacements: []Replacement{c.with}},
		})
		if err != nil || decision.Verdict != c.want {
			t.Errorf("%+v: got %s, %v", c, decision.Verdict, err)
		}
	}
}

func TestLimits(t *testing.T) {
	p := newProject(t, "")
	for name, line := range map[string]string{
		"size":     strings.Repeat("a", 1<<20+1),
		"brackets": strings.Repeat("(", 500_000),
		"unary":    "echo $((" + strings.Repeat("!", 900_000) + "1))",
		"sums":     "echo $((" + strings.Repeat("1+", 400_000) + "1))",
		"path":     "rm " + strings.Repeat("a/", 400_000),
		"wrappers": strings.Repeat("sudo ", 100) + "ls",
		"evals":    `x='eval "$x"'; eval "$x"`,
		"loops":    strings.Repeat("for a in b c d e f g h i j k; do ", 9) + "ls" + strings.Repeat("; done", 9),
		"arrays":   "a=(x x);" + strings.Repeat(`a=("${a[@]}" "${a[@]}");`, 60),
	} {
		if _, err := p.Line(line, p.Place.Root); !errors.As(err, new(*shell.LimitError)) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	expect(t, p, "cat > big <<'EOF'\n"+strings.Repeat("rm -rf lib (and more)\n", 40_000)+"EOF", "writes")
	expect(t, p, strings.Repeat("touch a && ", 2000)+"rm -rf lib", "core/destructive-rm")
}

// FuzzLine checks that no line ends the analysis in a panic, and that the core
// pack, which is skipped for read-only lines, has nothing to say about them.
func FuzzLine(f *testing.F) {
	p := newProject(f, "")
	rules, err := p.Selection().Load(pack.PreBash)
	if err != nil {
		f.Fatal(err)
	}
	for _, c := range labelledCommands(f) {
		f.Add(c[0])
	}
	patterns := pack.Patterns{}
	f.Fuzz(func(t *testing.T, line string) {
		script, err := shell.Analyze(line, shell.Env{Dir: p.Place.Root, Root: p.Place.Root, Home: p.Place.Home})
		if err != nil {
			return
		}
		l := parsedLine{Script: script, place: p.Place, line: line, patterns: patterns}
		l.targets()
		for _, rule := range rules {
			if !l.exposureTo(rule.Rule).isEmpty() && script.ReadOnly() {
				t.Errorf("%s matches a read-only line", rule.ID)
			}
		}
	})
}
