package secrets

import (
	"encoding/base64"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// expand replaces «a20» with 20 random letters and digits, «h20» with hex digits
// and «A20» with capitals, and drops each ¦. So no secret stands in our source.
func expand(template string) string {
	alphabets := map[byte]string{
		'a': "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
		'h': "0123456789abcdef",
		'A': "234567ABCDEFGHIJKLMNOPQRSTUVWXYZ",
	}
	random := rand.New(rand.NewPCG(3, 4))
	return regexp.MustCompile(`«\w+»`).ReplaceAllStringFunc(strings.ReplaceAll(template, "¦", ""),
		func(field string) string {
			field = strings.Trim(field, "«»")
			length, _ := strconv.Atoi(field[1:])
			key, alphabet := make([]byte, length), alphabets[field[0]]
			for i := range key {
				key[i] = alphabet[random.IntN(len(alphabet))]
			}
			return string(key)
		})
}

const (
	pemBegin = "-----BEGIN RSA PRIV¦ATE KEY-----"
	pemEnd   = "-----END RSA PRIV¦ATE KEY-----"
	pem      = pemBegin + "\n«a64»\n«a64»\n«a20»==\n" + pemEnd
)

func token(claims string) string {
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." + encode([]byte(claims)) + ".«a43»"
}

// In each text, ‹ and › enclose the secret.
func TestScan(t *testing.T) {
	for _, test := range []struct {
		rule       string
		certain    bool
		path, text string
	}{
		{"stripe-access-token", true, "", `stripe("‹sk_live_«a24»›")`},
		{"stripe-access-token", false, "", `STRIPE_KEY=‹sk_test_«a24»›`},
		{"github-pat", true, "", "one\r\ntwo\r\nGITHUB_TOKEN=‹ghp_«a36»›\r\n"},
		{"github-pat", true, "", `"first\n‹ghp_«a36»›"`},
		{"github-pat", true, "package-lock.json", `"resolved": "git+https://‹ghp_«a36»›@github.com/a/b"`},
		{"github-fine-grained-pat", true, "", `‹github_pat_«a22»_«a59»›`},
		{"slack-token", true, "", `‹xox¦b-1234567890-«a24»›`},
		{"aws-access-token", true, "", `id: ‹AKIA«A16»›`},
		{"aws-access-token", false, "", `?X-Amz-Credential=‹AKIA«A16»›%2F2020`},
		{"aws-temporary-key", true, "", `id: ‹AS` + `IAR7D4OQ2T6B53FW3C›`},
		{"google-api-key", true, "", `‹AQ.Ab«a48»›`},
		{"together-api-key", true, "", `‹tgp_v1_«a43»›`},
		{"fireworks-api-key", true, "", `‹fw_«a24»›`},
		{"jina-api-key", true, "", `‹jina_«h32»«a28»›`},
		{"e2b-api-key", true, "", `‹e2b_«h40»›`},
		{"apify-token", true, "", `‹apify_api_«a36»›`},
		{"paddle-api-key", true, "", `‹pdl_live_apikey_«a26»_«a22»_«a3»›`},
		{"polar-token", true, "", `‹polar_oat_«a43»›`},
		{"trigger-secret-key", true, "", `‹tr_prod_«a20»›`},
		{"aws-secret-key", true, "", `aws_secret_access_key = ‹«a20»/«a19»›`},
		{"google-api-key", true, "", `google_api_key: "‹«a30»›"`},
		{"gcp-api-key", true, "", `fetch("https://maps.test/?key=‹AIza«a35»›&q=1")`},
		{"gcp-api-key", false, "", "apiKey: '‹AIza«a35»›',\nauthDomain: 'a.firebaseapp.com'"},
		{"anthropic-api-key", true, "", `Anthropic(api_key="‹sk-ant-api03-«a93»AA›")`},
		{"gitlab-pat", true, "", `‹glpat-«a26»›`},
		{"sourcegraph-access-token", true, "", `‹sgp_«h40»›`},
		{"datadog-access-token", true, "", `datadog_api_key: ‹«h40»›`},
		{"datadog-access-token", false, "", `datadog_ref: ‹«h40»›`},
		{"secret-assignment", true, "", `export SESSION_SECRET=‹«a32»›`},
		{"secret-assignment", true, "", `const API_KEY: string = "‹«a32»›";`},
		{"secret-assignment", true, "", `os.environ["DB_PASS"] = '‹«a12»!#«a12»›'`},
		{"secret-assignment", false, "", `VAPID_PUBLIC_KEY=‹«a64»›`},
		{"generic-api-key", false, "", `clientSecret = "‹«a32»›"`},
		{"private-key", true, "", "# key\n‹" + pem + "›\nafter"},
		{"private-key", true, "", `{"private_key": "‹` + strings.ReplaceAll(pem, "\n", `\n`) + `›\n"}`},
		{"private-key", true, "", "‹" + pemBegin +
			"\r\nProc-Type: 4,ENCRYPTED\r\nDEK-Info: DES-EDE3-CBC,«h16»\r\n\r\n«a64»\r\n" + pemEnd + "›"},
		{"private-key", false, "", "‹" + pemBegin + "\n«a64»›"},
		{"private-key-base64", true, "", "data: ‹" + base64.StdEncoding.EncodeToString([]byte(expand(pem))) + "›"},
		{"jwt", false, "", "‹" + token(`{"iss":"supabase","role":"anon"}`) + "›"},
		{"jwt", true, "", "createClient(url, '‹" + token(`{"iss":"supabase","role":"service_role"}`) + "›')"},
		{"url-password", true, "", `postgres:/¦/app:‹«a11»7›@db.internal:5432/app`},
		{"url-password", true, "", `redis:/¦/:‹k9@«a8»›@cache.internal`},
		{"url-password", false, "", `postgres:/¦/app:‹hunter¦22›@localhost/app`},
		{"url-password", true, "", `mysql:/¦/admin:‹Super¦Secret123›@db.example.com/app`},
		{"url-password", false, "", `mysql:/¦/admin:‹admin¦123›@db.internal/app`},
		{"secret-assignment", true, "", `SECRET_KEY = '‹«a20»$(%(«a20»›'`},
		{"secret-assignment", true, "", `JWT_SECRET=‹«h64»›`},
		{"generic-api-key", false, "", `BUILD_KEY=‹«h64»›`},
		{"secret-assignment", true, "", `const key = process.env.JWT_SECRET ?? "‹«a32»›";`},
		{"secret-assignment", true, "", `os.getenv("SECRET_KEY", "‹«a32»›")`},
		{"password-literal", false, "", `spring.datasource.pass¦word=‹Xk29!¦pLq#z81›`},
		{"bearer-token", false, "", `headers = {"Authorization": "Bearer ‹«h80»›"}`},
		{"connection-string-password", true, "", `"Server=db.internal;User Id=sa;Pass¦word=‹«a11»7›;"`},
		{"curl-auth-user", false, "", "curl -s \\\n  -u ‹bob:«a12»› https://a.test"},
		{"curl-auth-header", false, "", `curl -H "Authorization: Bearer ‹«a24»›" https://a.test`},
		{"kubernetes-secret-yaml", false, "db.yaml", "kind: Secret\ndata:\n  ‹url: «a14»==›\n"},
		{"pkcs12-file", false, "certs/site.p12", "‹›"},
	} {
		before, rest, _ := strings.Cut(expand(test.text), "‹")
		secret, after, _ := strings.Cut(rest, "›")
		got := Scan(test.path, []byte(before+secret+after))
		if len(got) != 1 {
			t.Errorf("%s: got %+v", test.text, got)
			continue
		}
		want := Match{
			test.rule, got[0].Description, 1 + strings.Count(before, "\n"), len(before),
			len(before + secret), test.certain,
		}
		if got[0] != want || want.Description == "" {
			t.Errorf("%s:\n got %+v\nwant %+v", test.text, got[0], want)
		}
	}
}

func TestScanIsQuietOnOrdinaryText(t *testing.T) {
	for _, text := range []string{
		`API_KEY=your_api_key_goes_here_1234567890`,
		`STRIPE_KEY=sk_live_¦xxxxxxxxxxxxxxxxxxxxxxxx`,
		`AKIA¦IOSFODNN7EXAMPLE`,
		`const API_KEY = process.env.NEXT_PUBLIC_SERVICE_V2_API_KEY;`,
		`SECRET_KEY = os.environ.get("DJANGO_SECRET_KEY_V2")`,
		`SECRET_KEY = get_random_secret_key_v2(length=50)`,
		`GITHUB_TOKEN: ${{secrets.RELEASE_BOT_GITHUB_TOKEN}}`,
		`DB_PASSWORD=${VAULT_DB_PASSWORD_2024:-fallback}`,
		`const STORAGE_KEY = "my-app.user-preferences.layout.v2"`,
		`NL80211_ATTR_SAE_PASSWORD = C.NL80211_ATTR_SAE_PASSWORD`,
		`required = ["API_KEY", "NEXT_PUBLIC_OAUTH2_REDIRECT_URL", "x"]`,
		`password = b64.dec(pw2)`,
		`INCORRECT_PASSWORD: Final = -2146893773`,
		`KMS_KEY=arn:aws:kms:us-east-1:123456789012:key/«h32»`,
		`"integrity": "sha512-«a86»=="`,
		`uses: acme/api-token@«h40»`,
		`"CustomKeyStoreId": "cks-«h17»"`,
		`data:image/png;base64,«a200»/AKIA«A16»/«a200»`,
		`postgres://postgres:postgres@localhost:5432/app`,
		`mysql://user:password@db.example.com/app`,
		`http://jane:p%40ssword@google.com`,
		`amqp://${USER}:${PASSWORD_2}@broker.internal`,
		`f"postgres://{user}:{password_2}@db.internal"`,
		`https://registry.test:8443/@scope/name`,
		`connect(host=host, password=password_2, port=5432)`,
		`if pem.startswith("` + pemBegin + `") and pem.endswith("` + pemEnd + `"):`,
		pemBegin + "\n...\n" + pemEnd,
		`class="sk-proj-loading-spinner-with-fading-circle-and-label"`,
	} {
		if got := Scan("src/app.txt", []byte(expand(text))); len(got) > 0 {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}

func TestLockFilesGetNoGuesses(t *testing.T) {
	if got := Scan("tools/go.sum", []byte(expand(`golang.org/x/oauth2 v0.35.0 h1:«a43»=`))); len(got) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestScanFindsEachKeyOnAHugeLine(t *testing.T) {
	const keys = 50
	text := []byte(strings.Repeat(expand(`f("«a20000»",{key:a,b:"ghp_«a36»"});`), keys))
	var scans sync.WaitGroup
	for range 4 {
		scans.Go(func() {
			if got := Scan("bundle.js", text); len(got) != keys {
				t.Errorf("found %d of %d keys", len(got), keys)
			}
		})
	}
	scans.Wait()
}

func TestMatchesAreOrderedAndWithinTheText(t *testing.T) {
	pieces := strings.Split(expand(
		"ghp_«a36»|KEY|password|--token|=|:| |\n|\"|'|\\|://|@|«a24»|curl -u |mysql -p|Cookie: a=|Bearer |é|\xff|"+
			pemBegin+"|"+pemEnd+"|-----|"+token(`{"subject":"someone"}`)), "|")
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "parts")
		text, end := strings.Join(parts, ""), 0
		for _, match := range Scan("a.yaml", []byte(text)) {
			isInOrder := end <= match.Start && match.Start < match.End
			if !isInOrder || match.Line != 1+strings.Count(text[:match.Start], "\n") {
				t.Fatalf("bad match %+v", match)
			}
			end = match.End
			secret := text[match.Start:end]
			if match.Certain && strings.Count(Mask(text), secret) == strings.Count(text, secret) {
				t.Fatalf("Mask left %+v", match)
			}
		}
		if masked := MaskArgs(parts); len(masked) != len(parts) {
			t.Fatalf("MaskArgs returned %q", masked)
		}
	})
}

func BenchmarkScan(b *testing.B) {
	for name, unit := range map[string]string{
		"code":     "func (s *server) token(key string) error {\n\treturn s.api.Access(key, sha256.Size)\n}\n",
		"base64":   "«a100000»",
		"keywords": "key=ghp_sk-eyJ://curl",
		"secrets":  "API_KEY=«a32»\n",
	} {
		unit = expand(unit)
		text := []byte(strings.Repeat(unit, 1<<20/len(unit)))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Scan("app.go", text)
			}
		})
	}
}

func BenchmarkLoadRules(b *testing.B) {
	for b.Loop() {
		newRuleSet(gitleaksRules())
	}
}
