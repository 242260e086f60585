package secrets

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"
)

// Two fragments that gitleaks builds most of its patterns from.
const (
	// The name before a keyword never decides a match, and makes a pattern slow.
	gitleaksNamePrefix = `[\w.-]{0,50}?`
	// gitleaksKeyEnd misses a key in a URL, a call, a list, XML or a sentence. We put keyEnd in its place.
	gitleaksKeyEnd = `(?:[\x60'"\s;]|\\[nr]|$)`
	keyEnd         = `(?:[\x60'"\s;,&<>)\]}@\\]|[.:](?:\s|$)|$)`
)

// gitleaksRules adapts the default rules of gitleaks to scanning by windows.
func gitleaksRules() []*rule {
	data := readGitleaksData()
	rules := make([]*rule, 0, len(data.rules))
	for _, source := range data.rules {
		if source.id != privateKeyID { // our own rule also checks the key's body
			rules = append(rules, source.adapt(data.global))
		}
	}
	// A provider's rule names a secret better than the generic one.
	generic := slices.IndexFunc(rules, func(r *rule) bool { return r.id == genericID })
	return slices.Concat(rules[:generic], rules[generic+1:], rules[generic:generic+1])
}

const genericID = "generic-api-key"

func (g *gitleaksRule) adapt(global *allowlist) *rule {
	r := &rule{
		id: g.id, description: g.description, keywords: g.keywords, group: g.secretGroup, window: inToken(tokenReach),
	}
	if g.path != "" {
		r.path = lazy(g.path)
	}
	if g.regex == "" {
		return r
	}
	source, weigh := g.regex, always(certain)
	if strings.Contains(source, gitleaksNamePrefix) {
		source, weigh = strings.ReplaceAll(source, gitleaksNamePrefix, ""), weighByName
		r.window = assigned(looksGenerated)
	}
	if g.id != genericID { // the generic rule's values can be code, which the wider ending would let in
		source = strings.ReplaceAll(source, gitleaksKeyEnd, keyEnd)
	}
	r.pattern = lazy(source)
	if special := adjustRule(r); special != nil {
		weigh = special
	}
	r.judge = func(c candidate) confidence {
		if entropy(c.secret()) <= g.entropy || isPlaceholder(c.secret()) || c.insideBlob() {
			return harmless
		}
		allows := func(list *allowlist) bool { return list.allows(c) }
		if global.allowsText(c) || slices.ContainsFunc(g.allowlists, allows) {
			return harmless
		}
		verdict := weigh(c)
		// gitleaks skips lock files and vendored code. We skip only uncertain matches there.
		if verdict == possible && global.allowsPath(c.path) {
			return harmless
		}
		return verdict
	}
	return r
}

// adjustRule changes the keywords or the window of a rule whose keywords are not where our windows expect
// them. If the rule's pattern alone does not prove a secret, it returns a function that rates a match, and
// else nil.
func adjustRule(r *rule) func(candidate) confidence {
	switch r.id {
	case "airtable-personnal-access-token":
		r.keywords = []string{"pat"}
	case "sourcegraph-access-token":
		r.keywords = []string{"sgp_"}
	case "lob-api-key", "gocardless-api-token", "typeform-api-token":
		r.keywords = []string{r.id[:strings.IndexByte(r.id, '-')]}
	case "new-relic-browser-api-token", "new-relic-insert-key", "new-relic-user-api-key":
		r.keywords = []string{"relic"}
	case "dropbox-long-lived-api-token", "facebook-access-token":
		r.window = assigned(hasDigit)
	case "lob-pub-api-key":
		r.keywords = []string{"lob"}
		return always(possible)
	case "jwt":
		r.keywords, r.window = []string{"eyj", "eya", "eyi"}, inToken(longTokenReach)
		return weighJWT
	case "curl-auth-header", "curl-auth-user":
		r.window = nearby(1, tokenReach)
		return always(possible)
	case "kubernetes-secret-yaml", "nuget-config-password", "freemius-secret-key", "hashicorp-tf-password":
		r.window = nearby(400, 600)
		return always(possible)
	case "gcp-api-key":
		return weighGoogleKey
	case awsKeyID:
		return judgeAWSKeyID
	case "square-access-token":
		return weighSquareToken
	case "vault-service-token":
		return certainWithPrefix("hvs.") // the older s.… also reads as a field in code
	case genericID:
		return weighGeneric
	case "stripe-access-token":
		return certainWithPrefix("sk_live", "sk_prod", "rk_live", "rk_prod")
	case "jwt-base64", "microsoft-teams-webhook":
		r.pattern = lazy("(" + r.pattern.source + ")") // their own groups hold only a fragment
		return always(certainIf(r.id != "jwt-base64"))
	case "mapbox-api-token", "mailgun-pub-key", "flutterwave-public-key":
		return always(possible)
	}
	if strings.HasSuffix(r.id, "-client-id") {
		return always(possible)
	}
	return nil
}

func always(verdict confidence) func(candidate) confidence {
	return func(candidate) confidence { return verdict }
}

func certainIf(holds bool) confidence {
	if holds {
		return certain
	}
	return possible
}

func certainWithPrefix(prefixes ...string) func(candidate) confidence {
	return func(c candidate) confidence { return certainIf(hasAnyPrefix(c.secret(), prefixes...)) }
}

// weighByName rates a value that is known only by the provider's name beside it. Unless that name also says
// key or the like, the value could as well be a commit or an account.
func weighByName(c candidate) confidence {
	return certainIf(mentions(c.lead(), "key", "token", "secret", "pass"))
}

// weighGeneric drops the names that say that their value is no credential.
func weighGeneric(c candidate) confidence {
	if isPath(c.secret()) {
		return harmless
	}
	lead := c.lead()
	name := strings.ToLower(string(lead[:skip(lead, 0, len(lead), isNameByte)]))
	name = strings.NewReplacer("_", "", "-", "").Replace(name)
	harmlessEndings := []string{
		"id", "ids", "arn", "hash", "digest", "checksum", "sha", "sha256", "fingerprint", "nexttoken", "pagetoken",
		"clienttoken", "changetoken", "locktoken", "continuationtoken", "idempotencykey", "cachekey",
	}
	endsName := func(ending string) bool { return strings.HasSuffix(name, ending) }
	if slices.ContainsFunc(harmlessEndings, endsName) && !endsName("secretid") {
		return harmless
	}
	return possible
}

// weighSquareToken needs Square's name nearby to be certain: one form of the token, EAAA…, is also how base64
// spells zeros.
func weighSquareToken(c candidate) confidence {
	if mentions(c.secret(), "aaaaa") {
		return harmless
	}
	return certainIf(mentions(c.line(), "sq0atp-", "square"))
}

// weighJWT singles out Supabase's key that bypasses all row-level security.
// Most other tokens in source code are short-lived, public or made for tests.
func weighJWT(c candidate) confidence {
	claims, _ := base64.RawURLEncoding.AppendDecode(nil, bytes.Split(c.secret(), []byte("."))[1])
	return certainIf(mentions(claims, `"service_role"`) && !mentions(claims, "supabase-demo"))
}

// weighGoogleKey rates a key in a Firebase client's settings as only possible, since that key is public.
func weighGoogleKey(c candidate) confidence {
	return certainIf(!mentions(c.lead(), "firebase") && !mentions(c.around(200), "authdomain", `"current_key"`))
}
