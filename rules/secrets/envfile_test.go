package secrets

import (
	"math/rand/v2"
	"strings"
	"testing"
)

const generated = "q7Lm2XvB9tRk" + "4WzN8cYp3HdJ"

func TestWhichValuesOfAnEnvFileAreSecret(t *testing.T) {
	for line, want := range map[string]string{
		"ACME=" + generated: generated,
		"\ufeffexport ACME_TOKEN='" + generated + "' # mine\r\n": generated,
		"# OLD_KEY=" + generated:                                 generated,
		"DB_PASSWORD=sunflowermeadow":                            "sunflowermeadow",
		"SMTP_PASS=kite-93-blue":                                 "kite-93-blue",
		"DATABASE_URL=postgres://app:kite93blue\x40db/shop":      "kite93blue",
		"CHAT_WEBHOOK=https://chat.acme.io/in/" + generated:      generated,

		"DEBUG=true\nHOST=localhost\nPORT=54321\nNODE_ENV=development":        "",
		"DB_PASSWORD=postgres\nJWT_SECRET=change-me-please":                   "",
		"JWT_SECRET=local-development-secret":                                 "",
		"DATABASE_URL=postgres://postgres:postgres\x40localhost/shop":         "",
		"DB_NAME=garden-planner\nDB_PASSWORD=garden-planner":                  "",
		"NEXT_PUBLIC_MAP_KEY=" + generated:                                    "",
		"OAUTH_CLIENT_ID=" + generated:                                        "",
		"API_KEY=$HOME/keys/Store.p8\nTOKEN_URL=https://acme.io/token":        "",
		"TOKEN_HEADER=x-acme-authorization\nCACHE_KEY=user_profile_cache":     "",
		"MODEL=claude-sonnet-4-5-20250929\nTZ=America/Argentina/Buenos_Aires": "",
	} {
		var values []string
		for _, variable := range InEnvFile(line) {
			values = append(values, variable.Value)
		}
		if got := strings.Join(values, " "); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
		if got := HoldsSecret("api/.env.local", []byte(line)); want != "" && !got {
			t.Errorf("%q: the file holds no secret", line)
		}
	}
	if HoldsSecret(".env", []byte("PORT=3000\nAPI_KEY=\nDB_PASSWORD=postgres\n")) {
		t.Error("settings count as a secret")
	}
}

func TestAPathToAKeyIsNoSecret(t *testing.T) {
	for _, line := range []string{
		"export API_KEY=$CONFIG_DIR/StoreKey.p8",
		`export API_KEY="$HOME/Secrets/AuthKey_9XK2M4QZ7B.p8"`,
		`echo "API_KEY=$CONFIG_DIR/StoreKey.p8" >> out`,
		"SIGNING_KEY=~/.ssh/id_ed25519_BuildBox7",
		"private_key: ./certs/Zk29xQ7bLm4.pem",
		"DB_PASSWORD=/run/secrets/Quartz_db_v2_jwk",
	} {
		if found := Scan("release.sh", []byte(line)); len(found) > 0 {
			t.Errorf("%s: %+v", line, found)
		}
	}
	if len(Scan("release.sh", []byte("API_KEY=/"+generated+"/x9Qz"))) != 1 {
		t.Error("base64 with slashes passes as a path")
	}
}

func TestANotebookIsReadAsItsCodeIs(t *testing.T) {
	for _, code := range []string{
		`API_KEY = "` + generated + `"`,
		`client = Client(api_key="` + generated + `")`,
		`os.environ["ACME_TOKEN"] = "` + generated + `"`,
		`key = os.getenv("ACME_KEY", "` + generated + `")`,
		`headers = {"x-api-key": "` + generated + `"}`,
		`connect(password="` + generated + `")`,
	} {
		cell := `    "` + strings.ReplaceAll(code, `"`, `\"`) + `\n",`
		plain, found := Scan("a.py", []byte(code)), Scan("a.ipynb", []byte(cell))
		if len(found) != 1 || cell[found[0].Start:found[0].End] != generated || found[0].Certain != plain[0].Certain {
			t.Errorf("%s: %+v", cell, found)
		}
	}
}

func TestPasswordsNeedNoDigit(t *testing.T) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ!#$%&*"
	random, missed := rand.New(rand.NewPCG(1, 2)), 0
	for range 500 {
		password := []byte{'k'}
		for range 15 {
			password = append(password, letters[random.IntN(len(letters))])
		}
		if len(Scan("a.py", []byte(`password = "`+string(password)+`"`))) == 0 {
			missed++
		}
	}
	if missed > 10 {
		t.Errorf("missed %d of 500", missed)
	}
	for path, line := range map[string]string{
		"a.go": `Password: "NewCredentials"`, "a.js": `password: "required|confirmed"`,
		"a.py":   `password = cleanedInput`,
		"a.json": `"password": "Wachtwoordje"`, "locales/fi.json": `"password": "salasanasi-uusi"`,
		"a.rb": `password: "********"`,
	} {
		if found := Scan(path, []byte(line)); len(found) > 0 {
			t.Errorf("%s: %+v", line, found)
		}
	}
}
