package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"viberevert/rules/pack"
)

const everyKey = `version: 1
profile: café
project: {name: shop, type: web}
policies: [basic]
llm: {enabled: false}
risk:
  block_on: high
  warn_on: low
frameworks: [laravel]
checks: {migrations: false, infra: false}
commands:
  guard:
    - rm -rf /
  require_confirm: [make deploy]
rollback:
  enabled: true
  include_untracked: true
  exclude: ["vendor/**"]
  protect: ["*.pem"]
verify:
  commands:
    - {command: go, args: [test, -count, 1]}
backup: {remote: vault}
retention: {max_age_days: 7, keep_sessions: 0}
packs: [legacy-php5]
overrides: {core/a: off}
custom:
  - {id: local/a, event: pre-bash, match: {command: '^a(?!b)'}, verdict: warn}
`

func parse(t *testing.T, viberevert, revet string) *Config {
	t.Helper()
	config, err := Source{Viberevert: []byte(viberevert), Revet: []byte(revet)}.Parse()
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestEveryKey(t *testing.T) {
	c := parse(t, everyKey, "")
	got := fmt.Sprintln(c.Risk, c.Frameworks, c.Commands, c.Rollback.Exclude, c.Rollback.Protect, c.Verify, c.Backup,
		c.Retention, c.Packs, c.Overrides, c.Custom[0].Match.Command)
	want := "{high low} [laravel] {[rm -rf /] [make deploy]} [vendor/**] [*.pem] {[{go [test -count 1]}]} " +
		"{vault} {7 2048 0} " +
		"[legacy-php5] map[core/a:off] ^a(?!b)\n"
	if got != want {
		t.Errorf("got  %swant %s", got, want)
	}
	enabled := map[string]bool{"database": false, "infra": false, "deployment": false, "secrets": true, "other": true}
	for category, want := range enabled {
		if c.Checks.Enabled(category) != want {
			t.Errorf("Enabled(%q) is not %v", category, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(everyKey)
		return text
	}
	want := parse(t, everyKey, "")
	for name, text := range map[string]string{
		"byte-order mark":  "\ufeff" + everyKey,
		"CRLF":             strings.ReplaceAll(everyKey, "\n", "\r\n"),
		"UTF-16 LE":        utf16(unicode.LittleEndian),
		"UTF-16 BE":        utf16(unicode.BigEndian),
		"Latin-1 comment":  "# caf\xe9\n" + everyKey,
		"document markers": "---\n" + everyKey + "---\n",
		"letter case": strings.NewReplacer("high", "HIGH", "off", "Off", "laravel", "Laravel", "warn}", "Warn}").
			Replace(everyKey),
		"other ways to type": strings.NewReplacer("version: 1", `version: "1"`, "infra: false", "infra: no").
			Replace(everyKey),
		"no-break space": strings.Replace(everyKey, "rm -rf", "rm\u00a0-rf", 1),
		"merge key":      strings.Replace(everyKey, "  warn_on: low", "  <<: {warn_on: low, block_on: low}", 1),
	} {
		if got := parse(t, text, ""); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestNothingSetMeansDefaults(t *testing.T) {
	texts := []string{"", "\n", "\ufeff", "# later\n", "---\n", "version: 1\nrisk:\nchecks:\n  auth:\npacks:\n"}
	for _, text := range texts {
		if got := parse(t, text, ""); !reflect.DeepEqual(got, Default()) {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestTheFilesMerge(t *testing.T) {
	c := parse(t, everyKey, `
packs: [core, legacy-php5]
overrides: {core/a: block, core/b: warn, core/c: pass}
custom:
  - {id: local/a, event: pre-bash, match: {command: b}, verdict: block}
  - {id: local/b, event: post-edit, match: {path: "src/**", added: TODO}, verdict: warn, message: "New TODO."}
`)
	if got := fmt.Sprint(c.Packs, c.Overrides); got != "[legacy-php5 core] map[core/a:off core/b:warn core/c:off]" {
		t.Errorf("got %s", got)
	}
	if len(c.Custom) != 2 || c.Custom[0].Verdict != pack.Warn || c.Custom[1].Match.Path[0] != "src/**" {
		t.Errorf("got %+v", c.Custom)
	}
	if packs := parse(t, "", "packs: []").Packs; len(packs) != 0 {
		t.Errorf("an empty list selects %v", packs)
	}
}

func TestMistakes(t *testing.T) {
	secret := "ghp" + "_Zq81LmT0aa"
	rule := "custom:\n  - id: local/a\n    event: pre-bash\n    verdict: warn\n"
	// Each text follows the line "version: 1".
	for text, want := range map[string]string{
		"risk:\n  blok_on: high": `3: unknown key "blok_on" in risk; did you mean "block_on"?`,
		"Rollback: {}":           `2: unknown key "Rollback"; did you mean "rollback"?`,
		"commands:\n  confirm: []": `3: unknown key "confirm" in commands; ` +
			`did you mean "require_confirm"?`,
		"risk:\nblock_on: high": `3: unknown key "block_on"; it belongs, indented, under "risk"`,
		"backup: {zzz: a}":      `2: unknown key "zzz" in backup; use one of remote`,
		"risk: {warn_on: hihg}": `2: risk.warn_on has an unknown value; did you mean "high"?`,
		"overrides:\n  core/a: blok": `3: this entry of overrides has an unknown value; ` +
			`did you mean "block"?`,
		"packs: [cor]": `2: this entry of packs has an unknown value; ` +
			`did you mean "core"?`,
		"checks: {auth: maybe}":                      `2: checks.auth must be true or false`,
		"retention: {max_age_days: 1.5}":             `2: retention.max_age_days must be a whole number`,
		"retention: {keep_sessions: -1}":             `2: retention.keep_sessions must be between 0 and`,
		"llm: {enabled: true}":                       `2: llm.enabled must be false`,
		"frameworks: laravel, rails":                 `2: frameworks must be a list`,
		"risk: high":                                 `2: risk must hold "key: value" lines`,
		"commands:\n  guard:\n    - a: b":            `4: this entry of commands.guard must be text`,
		"commands:\n  guard:\n    -":                 `4: this entry of commands.guard is empty`,
		"rollback:\n  exclude:\n    - a\n    - 'b['": `5: this entry of rollback.exclude is not a valid glob`,
		"rollback:\n  exclude: [caf\xe9]":            `3: this entry of rollback.exclude is not UTF-8`,
		"verify: {commands: [{args: [a]}]}":          `2: this entry of verify.commands needs a "command"`,
		"risk: {}\n\nrisk: {}":                       `4: key "risk" is already set on line 2`,
		"---\nversion: 1":                            `3: a second YAML document`,
		"risk: &a {<<: *a}":                          `2: merges are nested`,
		rule + "    match: {comand: a}": `6: unknown key "comand" in custom.match; ` +
			`did you mean "command"?`,
		rule + "    match: {command: '(" + secret +
			"'}": `3: this entry of custom is not valid: rule "local/a": match.command is not a valid regular`,
		secret + ": a":                   `2: unknown key (not shown)`,
		"checks: {auth: " + secret + "}": `2: checks.auth must be`,
		"risk: {block_on: " + secret +
			"}": `2: risk.block_on has an unknown value; use one of low, medium, high, critical`,
		"profile: *" + secret + "\npacks: []":         `2: not valid YAML: * and & start an alias`,
		"rollback:\n  exclude:\n    - *.log\n    - a": `4: not valid YAML: * and & start an alias`,
		"risk:\n\tblock_on: high\npacks: []":          `3: not valid YAML: the line is indented with a tab`,
		"risk:\n  warn_on: low\n block_on: low\nllm:": `4: not valid YAML: did not find expected key`,
		"profile: \"a\\d\"\npacks: []":                `2: not valid YAML: a backslash`,
		"profile: 'a\npacks: []\nllm:":                `2: not valid YAML: found unexpected end of stream`,
	} {
		_, err := Source{Viberevert: []byte("version: 1\n" + text + "\n")}.Parse()
		mistake, ok := errors.AsType[*Error](err)
		if !ok || !strings.HasPrefix(err.Error(), ".viberevert.yml:"+want) || strings.Contains(err.Error(), secret) ||
			mistake.Syntax != strings.Contains(want, "not valid YAML") {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestMistakesOfAWholeFile(t *testing.T) {
	bomb := "version: 1\nrisk:\n  <<:\n    - &a0 {}\n"
	for i := range 20 {
		bomb += fmt.Sprintf("    - &a%d {<<: [%s]}\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	for want, source := range map[string]Source{
		`.viberevert.yml:1: version must be 1`:    {Viberevert: []byte("version: 2")},
		`.viberevert.yml:1: "version" is missing`: {Viberevert: []byte("packs: []")},
		`.viberevert.yml:1: the file must hold`:   {Viberevert: []byte("version:1")},
		`(line 2 has a no-break space`: {
			Viberevert: []byte("version: 1\nprofile:\u00a0a\nrisk: {}"),
		},
		`.viberevert.yml:1: not valid YAML: this is a Markdown code fence`: {
			Viberevert: []byte("```yaml\nversion: 1\n```"),
		},
		`aliases expand the file beyond the limit`:                                {Viberevert: []byte(bomb)},
		`.claude/revet.yaml:1: unknown key "overides"; did you mean "overrides"?`: {Revet: []byte("overides: {}")},
		`.claude/revet.yaml:1: unknown key "risk"; it belongs in .viberevert.yml`: {Revet: []byte("risk: {}")},
	} {
		if _, err := source.Parse(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRead(t *testing.T) {
	root := t.TempDir()
	if source, err := Read(root); err != nil || source.Viberevert != nil || source.Revet != nil {
		t.Fatalf("without files: %+v, %v", source, err)
	}
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(".claude", "a file, not the folder")
	write(ViberevertFile, everyKey)
	source, err := Read(root)
	frozen, _ := json.Marshal(source)
	var thawed Source
	if err := errors.Join(err, json.Unmarshal(frozen, &thawed)); err != nil || string(thawed.Viberevert) != everyKey {
		t.Fatalf("after JSON: %q, %v", thawed.Viberevert, err)
	}
	write(ViberevertFile, strings.Repeat("#", maxFileSize+1))
	if _, err := Read(root); err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
		t.Fatalf("a huge file: %v", err)
	}
}

func TestAnyDamageIsAcceptedOrPlaced(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		at := rapid.IntRange(0, len(everyKey)).Draw(t, "at")
		cut := rapid.IntRange(at, min(len(everyKey), at+30)).Draw(t, "cut")
		text := everyKey[:at] + rapid.StringOfN(rapid.RuneFrom([]rune("a1:-[]{}&*!|>'\"#?<\t\r\n \x00")), 0, 4, -1).
			Draw(t, "typed") + everyKey[cut:]
		if _, err := (Source{Viberevert: []byte(text)}).Parse(); err != nil {
			if mistake, ok := errors.AsType[*Error](err); !ok || mistake.Line < 1 {
				t.Fatalf("no line in %v", err)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		if _, err := (Source{Viberevert: []byte(everyKey)}).Parse(); err != nil {
			b.Fatal(err)
		}
	}
}
