package risk

import (
	"encoding/json"
	"strings"
	"testing"

	"viberevert/rules/config"
	"viberevert/rules/pack"
)

const (
	stripeKey = "sk_" + "live_" + "4eC39HqLyjWD" + "arjtT1zdp7dc"
	otherKey  = "sk_" + "live_" + "9xB27KmQwpZE" + "tyhnR5vcs3ab"
	awsID     = "IAR7D4OQ2T6B53FW3C\n"
	awsSecret = "secretAccessKey = " + "q7Lm2XvB9tRk4WzN8cYp" + "3HdJ6sFg1AeU5oTi0KbZ"
	keyLine   = "key = '" + stripeKey + "'"
	allowed   = keyLine + " # pragma: viberevert-allow\n"
)

func privateKey(line string) string {
	return "-----BEGIN RSA " + "PRIVATE KEY-----\n" + strings.Repeat(line+"\n", 4) + "-----END RSA " +
		"PRIVATE KEY-----\n"
}

func TestSecretLevels(t *testing.T) {
	const body = "MIIEowIBAAKCAQEAu7x3Qp9ZkT2vLm8RfYc1NwHd" + "G5sJb0VaXe4UoKi6BnMtCq7y"
	for _, c := range []struct {
		edit
		want string
	}{
		{edit{path: "a.py", old: "a\nb\n", text: "a\n" + keyLine + "\nb\n"}, "critical secrets.regex:2"},
		{edit{path: "a.py", old: keyLine + "\n", text: keyLine + "\nb\n"}, ""},
		{edit{path: "a.py", old: keyLine + "\n"}, ""},
		{edit{path: "tests/test_a.py", text: keyLine}, "critical secrets.regex:1"},
		{edit{path: "a.min.js", text: strings.Repeat("a=1;", 1<<18) + keyLine}, "critical secrets.regex:1"},
		{edit{path: ".env.example", text: keyLine}, "critical secrets.regex:1"},
		{edit{path: ".env.example", text: awsSecret}, "high secrets.regex:1"},
		{edit{path: ".env.example", text: "DB_PASSWORD=x7Kq29mZp4"}, "low secrets.regex:1"},
		{edit{path: "id.pem", text: privateKey(body)}, "critical secrets.regex:1"},
		{edit{path: "id.pem", old: privateKey("..."), text: privateKey(body)}, "critical secrets.regex:1"},
		{edit{path: "a_test.go", text: "AS" + awsID + awsSecret}, "high secrets.regex:1, high secrets.regex:2"},
		{edit{path: "a_test.go", text: "AK" + awsID + awsSecret}, "critical secrets.regex:1, high secrets.regex:2"},
		{edit{path: "a.go", text: "AS" + awsID + awsSecret}, "critical secrets.regex:1, critical secrets.regex:2"},
		{edit{path: "testdata/id.pem", text: privateKey(body)}, "high secrets.regex:1"},
	} {
		expect(t, check(t, c.edit).Results, c.want)
	}
}

func TestSecretsInSeveralHunksKeepTheirLines(t *testing.T) {
	change := changeOf(edit{path: "a.py", old: "x", text: "y"})
	change.Load = func(int) (Content, error) {
		return Content{
			Old: "a\nb\n", New: "new\na\n" + keyLine + "\nb\n" + keyLine,
			Hunks: []Hunk{{0, 0, 1, 1}, {1, 0, 3, 1}, {2, 0, 5, 1}},
		}, nil
	}
	got := checkWith(t, config.Default(), change).Results
	expect(t, got, "critical secrets.regex:3, critical secrets.regex:5")
	if got[0].FindingID == got[1].FindingID {
		t.Error("two findings share an id")
	}
}

func TestOnlyAPersonsAllowCommentCounts(t *testing.T) {
	change := changeOf(edit{path: "a.py", text: allowed + "get(url, verify=False) # viberevert-allow\n"})
	expect(t, checkWith(t, config.Default(), change).Results, "critical secrets.regex:1, high verification.tls-off:2")
	change.TrustAllow = func(_, line string) bool { return strings.HasPrefix(line, "key") }
	expect(t, checkWith(t, config.Default(), change).Results, "high verification.tls-off:2, low secrets.regex:1")

	expect(t, check(t, edit{path: "a.py", old: allowed, text: "if a:\n  " + allowed}).Results, "low secrets.regex:2")
	expect(t, check(t, edit{path: "a.py", old: allowed,
		text: strings.Replace(allowed, stripeKey, otherKey, 1)}).Results, "critical secrets.regex:1")
}

func TestFindingIDsIgnoreLinesAndValues(t *testing.T) {
	first := check(t, edit{path: "a.py", text: keyLine}).Results[0]
	second := check(t, edit{path: "a.py", text: "import os\nkey = '" + otherKey + "'"}).Results[0]
	if first.FindingID != second.FindingID {
		t.Errorf("%s became %s", first.FindingID, second.FindingID)
	}
}

func TestNoSecretReachesTheAssessment(t *testing.T) {
	change := changeOf(
		edit{path: "test_a.py", old: "a\nassert key == '" + stripeKey + "'\n", text: "a\n"},
		edit{path: "package.json", text: `"postinstall": "deploy ` + stripeKey + `"`},
		edit{path: "a.txt", text: "ACME-swordfish"},
	)
	change.Task = "use " + stripeKey
	settings := config.Default()
	settings.Checks.Secrets = false
	settings.Custom = []pack.Rule{
		{ID: "local/key", Event: pack.Check, Level: pack.High, Match: pack.Match{Added: `ACME-\w+`}},
	}
	got := checkWith(t, settings, change)
	expect(t, got.Results, "high local/key:1, high tests.assertions-removed:0, medium dependencies.install-script:1, "+
		"medium path-classifier.generic.manifests:0")
	encoded, _ := json.Marshal(got)
	if text := string(encoded); strings.Contains(text, stripeKey[8:16]) || strings.Contains(text, "swordfish") {
		t.Errorf("leaked: %s", text)
	}
}
