package secrets

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// unmark splits a text in which ‹ and › enclose the secrets into its plain and its masked form.
func unmark(marked string) (plain, masked string) {
	marked = expand(marked)
	return strings.NewReplacer("‹", "", "›", "").Replace(marked), regexp.MustCompile(`(?s)‹.*?›`).
		ReplaceAllString(marked, Redacted)
}

func TestMask(t *testing.T) {
	for _, marked := range []string{
		`deploy with ‹ghp_«a36»›, then ‹sk_live_«a24»›.`,
		"key:\n‹" + pem + "›\ndone",
		`psql --password ‹cat› -h db`,
		`tool --db-password "‹two words›" --token=‹abc› --api-key '‹x;y›' && ls`,
		`tool --password "‹a\"b›" next`,
		`sh -c "tool --password \"‹a b›\""`,
		`mysql -uroot -p‹cat› app`,
		`curl -su bob:‹cat› https://a.test`,
		`curl -H 'Authorization: Bearer ‹abc›' -H "X-Api-Key: ‹abc1›" -H 'Cookie: ‹a=b; c=d›'`,
		`API_KEY=‹abc› PGPASSWORD=‹cat› SECRET_KEY_BASE=‹dog› make test`,
		`git clone https:/¦/bob:‹cat›@a.test/r.git`,
		`https://a.test/?access_token=‹abc›&page=2`,
		`{"password": "‹cat›", "user": "bob"}`,
		`password: ‹cat›`,
		`sshpass -p ‹cat› ssh -p 22 host`,
		`docker login -u bob -p ‹cat› && docker run -p 80:80 app`,
		`redis-cli -h db -a ‹cat› ping`,
		`aws configure set aws_secret_access_key ‹cat›`,
		`CREATE USER a IDENTIFIED BY '‹cat›';`,
		`ALTER USER a WITH PASSWORD '‹cat›';`,
		`log in, the password is ‹hunter2›`,
		`--token ‹«a1500»/«a1500»› next`,

		`fix the password reset token and the bearer check`,
		`mkdir -p src && mysql -p app && git log -p`,
		`docker login --password-stdin --token-file f`,
		`curl -H "Authorization: Bearer $TOKEN" --token ${TOKEN}`,
		`PWD=/srv/app max_tokens=100 git checkout «h40»`,
		`id-token: write`,
		`token = lexer.next()`,
		`if token == other:`,
		`verify_token=False`,
	} {
		plain, want := unmark(marked)
		if got := Mask(plain); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if again := Mask(want); again != want {
			t.Errorf("masking again gives %s\nwant %s", again, want)
		}
	}
}

func TestMaskArgs(t *testing.T) {
	for _, marked := range [][]string{
		{"tool", "--password", "‹two 'odd' words; \xff\xfe›", "next"},
		{"env", "DB_PASSWORD=‹a b›", "make"},
		{"mysql", "-u", "root", "-p‹a b›", "app"},
		{"curl", "-H", "Cookie:‹ a=b›", "-u", "bob:‹cat›", "https://a.test"},
		{"sh", "-c", "API_KEY=‹abc› make test"},
		{"claude", "-p", "use ‹ghp_«a36»› with --token ‹abc› please"},
		{"tool", "--token", "", "--password"},
		{},
	} {
		var plain, want []string
		for _, arg := range marked {
			before, after := unmark(arg)
			plain, want = append(plain, before), append(want, after)
		}
		if got := MaskArgs(plain); !slices.Equal(got, want) {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}
