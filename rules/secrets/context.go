package secrets

import (
	"bytes"
	"net/url"
	"path"
	"slices"
	"unicode"
)

// assignment matches what stands between a name and its value in most languages.
const assignment = `\\?["']? ?\]?[ \t]*(?::[ \t]*[\w.]+ =|[:?]?=>?|:)[ \t]*\\?["'\x60]?`

// fallback matches what stands before the default of an environment variable.
const fallback = `["']? ?[\])]?[ \t]*(?:,|\|\||\?\?)[ \t]*["'\x60]`

// contextRules know a secret by what stands around it.
func contextRules() []*rule {
	long := assigned(func(value []byte) bool { return len(value) >= 20 && entropy(value) > 3 })
	return []*rule{
		{
			id: "google-api-key", description: "Google API key", keywords: []string{"google_api_key"}, window: long,
			pattern: lazy(`(?i)google_api_key` + assignment + `([\w-]{20,})`), judge: judgeShape,
		},
		{
			id: "aws-secret-key", description: "AWS secret access key", keywords: []string{"secret"}, window: long,
			pattern: lazy(`(?i)(?:aws_?secret(?:_?key)?|secret_?access_?key)` + assignment + `([A-Za-z0-9+/]{40})` +
				keyEnd), judge: judgeShape,
		},
		{
			id: "azure-access-key", description: "Azure access key",
			keywords: []string{"accountkey=", "sharedaccesskey="}, window: inToken(tokenReach),
			pattern: lazy(`(?:Account|SharedAccess)Key=([A-Za-z0-9+/]{43,86}={1,2})`), judge: judgeAzureKey,
		},
		{
			id: "secret-assignment", description: "Random-looking value in a variable named as a secret",
			keywords: []string{"secret", "token", "key", "pass"}, window: inCapitals(long), judge: judgeAssignment,
			pattern: lazy(`(?:SECRET|TOKEN|KEY|PASSWORD|PASS)(?:` + assignment + `|` + fallback +
				`)([^\s"'\x60\\]{20,})`),
		},
		{
			id: "url-password", description: "Password in a URL", keywords: []string{"://"}, window: inAuthority,
			pattern: lazy(`://[^\s/:]*:([^\s/]+)@[\w.\[${-]`), judge: judgeURLPassword,
		},
		{
			id: "connection-string-password", description: "Password in a connection string",
			keywords: []string{"password=", "pwd="},
			window:   inConnectionString, pattern: lazy(`(?i)[;&? "'](?:password|pwd)=([^\s;&"'\x60<]+)`),
			judge: judgeConnectionPassword,
		},
		{
			id: "password-literal", description: "Password written into a file",
			keywords: []string{"password", "passwd"},
			window:   assigned(func(value []byte) bool { return len(value) >= 8 }),
			pattern:  lazy(`(?i)passw(?:or)?d` + assignment + `([^\s"'\x60\\]{8,})`), judge: judgePasswordLiteral,
		},
		{
			id: "bearer-token", description: "Bearer token", keywords: []string{"bearer "}, window: nearby(0, 64),
			pattern: lazy(`(?i)bearer ([\w.~+/=-]{20,})`), judge: judgeBearer,
		},
	}
}

func inCapitals(window windowFunc) windowFunc {
	return func(c *cursor) (span, bool) {
		if !isUpper(c.text[c.keyword.end-1]) {
			return span{}, false
		}
		return window(c)
	}
}

// inConnectionString accepts a password only if its line also names a server.
func inConnectionString(c *cursor) (span, bool) {
	line := candidate{text: c.text, value: c.keyword}.line()
	return span{c.keyword.start - 1, c.keyword.end + 256}, mentions(line, "server=", "data source=", "host=", "jdbc:",
		"sqlserver://")
}

// judgeAzureKey is judgeShape, except for the key of the storage emulator, which everyone shares.
func judgeAzureKey(c candidate) confidence {
	if bytes.HasPrefix(c.secret(), []byte("Eby8vdM02xNO")) {
		return harmless
	}
	return judgeShape(c)
}

// judgeAssignment rates a random value in a variable that is named as a secret. It is VibeRevert's rule,
// except that values which are code or names are harmless.
func judgeAssignment(c candidate) confidence {
	value, lead := bytes.TrimRight(c.secret(), ",;"), c.lead()
	quoted := isQuote(lead[len(lead)-1])
	// KEY and TOKEN also name cache entries, headers and the parts of a grammar.
	plainlySecret := mentions(lead, "secret", "pass", "api", "auth", "access", "private")
	// Hex never has more than 4 bits of entropy a digit, yet many secrets come from `openssl rand -hex`.
	isHexSecret := plainlySecret && len(value) >= 32 && entropy(value) > 3 &&
		len(bytes.Trim(value, "0123456789abcdef")) == 0
	random := entropy(value) > 4 || isHexSecret
	isInProse := !quoted && bytes.ContainsRune(lead, ' ')
	mayBeWords := !plainlySecret || !hasDigit(value) || isInProse
	switch {
	case len(value) < 20 || !random:
		return harmless
	case isPlaceholder(value) || isReference(value) || isCodeOrAddress(value, quoted):
		return harmless
	case mayBeWords && isWordy(value):
		return harmless
	}
	isNamedPublic := mentions(lead, "public_key", "pub_key", "pubkey", "publishable", "anon_key", "site_key",
		"gpg_key", "firebase_api_key")
	return certainIf(!isNamedPublic && !hasAnyPrefix(value, "pk_", "sk_test_", "rk_test_"))
}

func isCodeOrAddress(value []byte, quoted bool) bool {
	if isPath(value) {
		return true
	}
	_, afterComma, _ := bytes.Cut(value, []byte(","))
	isBundled := mentions(value, "process.env.", "=>", "===") || bytes.Contains(afterComma, []byte(":"))
	if isBundled && !quoted { // code without spaces
		return true
	}
	if mentions(value, "://", "(?", "[a-z", "0-9]", "[^") || bytes.HasPrefix(value, []byte("arn:")) {
		return true
	}
	if !slices.ContainsFunc(value, isLower) && bytes.Count(value, []byte("_")) >= 2 {
		return true // another constant
	}
	name := skip(value, 0, len(value), func(b byte) bool { return isNameByte(b) || b == ':' || b == '$' })
	isCall := name < len(value) && bytes.ContainsAny(value[name:name+1], "([<")
	if quoted || !isCall {
		return false
	}
	return isWordy(value[:name]) || bytes.ContainsAny(value[:name], "._")
}

func judgePasswordLiteral(c candidate) confidence {
	value, lead := c.secret(), c.lead()
	quoted := isQuote(lead[len(lead)-1])
	looksLikeCode := bytes.ContainsAny(value, ".,;([") || !bytes.ContainsFunc(value, unicode.IsLetter)
	isCode := !quoted && looksLikeCode
	isHash := value[0] == '$' // as bcrypt's $2b$
	isStandIn := isPlaceholder(value) || isReference(value) || isStockPassword(value)
	if isCode || isHash || isStandIn {
		return harmless
	}
	if isPath(value) || !looksLikePassword(value, quoted, c.path) {
		return harmless
	}
	return possible
}

// looksLikePassword tells a password from the names, labels and code that are also assigned to `password`.
func looksLikePassword(value []byte, quoted bool, file string) bool {
	const shortestPhrase = 12
	if hasDigit(value) && !isWordy(value) {
		return true
	}
	isSetting := isSettingsFile(file)
	isText := slices.ContainsFunc(value, func(b byte) bool { return b > unicode.MaxASCII })
	if isText || mentions(value, "pass", "pwd", "secret") {
		return false
	}
	if !quoted && !isSetting {
		return false
	}
	if bytes.ContainsAny(value[1:], "!#$%^&*") || isJumbled(value) {
		return !bytes.ContainsAny(value, "<>|{}") || !isWordy(value)
	}
	isOneWord := isUpper(value[0]) && bytes.Equal(value[1:], bytes.ToLower(value[1:])) // a label
	return isSetting && len(value) >= shortestPhrase && !isOneWord && !bytes.ContainsAny(value, "._/:@")
}

func isSettingsFile(file string) bool {
	isTranslation := mentions([]byte(file), "locale", "i18n", "lang", "translat", "messages")
	endings := []string{".json", ".yml", ".yaml", ".toml", ".ini", ".cfg", ".conf", ".properties", ".tfvars"}
	isSettings := IsEnvFile(file) || slices.Contains(endings, path.Ext(file))
	return isSettings && !isTranslation
}

func judgeBearer(c candidate) confidence {
	if !looksGenerated(c.secret()) || isPlaceholder(c.secret()) {
		return harmless
	}
	return possible
}

func judgeURLPassword(c candidate) confidence {
	if port := skip(c.secret(), 0, len("65535"), isDigit); port > 0 && bytes.HasPrefix(c.secret()[port:], []byte(",")) {
		return harmless // the first of several hosts
	}
	host := c.text[c.value.end+1 : skip(c.text, c.value.end+1, nameReach, isNameByte)]
	return judgePassword(c.secret(), host)
}

func judgeConnectionPassword(c candidate) confidence {
	if bytes.ContainsAny(c.secret()[len(c.secret())-1:], ",)") { // a keyword argument in code
		return harmless
	}
	return judgePassword(c.secret(), c.line())
}

// judgePassword rates a password. place is the text that names its server.
func judgePassword(password, place []byte) confidence {
	if decoded, err := url.PathUnescape(string(password)); err == nil {
		password = []byte(decoded)
	}
	if len(password) < 4 || entropy(password) == 0 {
		return harmless
	}
	if isPlaceholder(password) || isReference(password) || bytes.ContainsAny(password, `{}\`) {
		return harmless
	}
	strong := len(password) >= 8 && !isPlainWords(password)
	if isStockPassword(password) {
		if !hasDigit(password) {
			return harmless
		}
		strong = len(password) >= 12
	}
	local := mentions(place, "localhost", "127.0.0.1")
	isMadeUpHost := local || mentions(place, "example") || !bytes.ContainsRune(place, '.')
	if !strong && isMadeUpHost {
		return harmless
	}
	if local {
		return certainIf(strong && len(password) >= 16 && !isWordy(password))
	}
	return certainIf(strong)
}
