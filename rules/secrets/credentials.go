package secrets

import (
	"bytes"
	"strings"
	"sync"
)

const (
	// word matches one argument of a shell command, and captures it without its quotes.
	word = `(?:\\"((?:[^"\\\n]|\\[^"])+)\\"|"((?:[^"\\\n]|\\.)+)"|'([^'\n]+)'|["']?([^\s"'\x60;&|]+))`
	// secretName matches the end of the name of a flag, a variable or a header.
	secretName = `(?i:pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|` +
		`(?:api|access|secret|private|license|master|signing|encryption)[_-]?key)`
	// sameCommand spans the other arguments of a command.
	sameCommand = `\b(?:[^\n;&|]|\\\n)*?[ \t]`
)

// credentialRules find what is given as a credential, whatever it looks like.
// They are for masking, where hiding too much costs little.
var credentialRules = sync.OnceValue(func() *ruleSet {
	const names = "pass pwd secret token credential key"
	credential := func(keywords, source string, window windowFunc, judge func(candidate) confidence) *rule {
		return &rule{keywords: strings.Fields(keywords), pattern: lazy(source), window: window, judge: judge}
	}
	command := func(keywords, source string) *rule {
		return credential(keywords, source, nearby(nameReach, tokenReach), judgeGiven)
	}
	return newRuleSet([]*rule{
		credential(names, `(?:^|[\s"'])--?(?:\w+-)*`+secretName+`[ \t]+`+word, inFlag, judgeGiven),
		credential(names+" auth",
			`(?:`+secretName+`|_KEY|_(?i:auth)|(?:SECRET|PASSWORD)_\w+)\\?["']?\]?[ \t]*(?:[:?]?=>?|:)[ \t]*`+word,
			beforeOperator, judgeNamed),
		credential("://", `://[^\s/:]*:([^\s/]+)@`, inAuthority, judgeGiven),
		credential("password passphrase", `(?i)pass(?:word|phrase)(?: is| to)?:? `+word, nearby(0, 256), judgeSpoken),
		credential("bearer", `(?i)\bbearer `+word, nearby(1, longTokenReach), judgeSpoken),
		command("authorization", `(?i)authorization\\?["']?[ \t]*[:=][ \t]*\\?["']?(?:(?:bearer|basic|token|digest|`+
			`apikey)[ \t]+)?([^\s"'\x60\\]+)`),
		command("cookie:", `(?i)cookie:[ \t]*([^\n"'=]+=[^\n"']+)`),
		command("curl", `\bcurl`+sameCommand+
			`(?:-[a-zA-Z]*[uU][ \t]*|--(?:proxy-)?user[ \t=]+)(?:"[^":]*:([^"]+)"|'[^':]*:([^']+)'|[^\s:]*:`+word+`)`),
		command("mysql mariadb", `\b(?:mysql|mariadb)[a-z-]*`+sameCommand+`-p`+word),
		command("sshpass login mongo",
			`\b(?:sshpass|(?:docker|podman|az|registry) login|mongo[a-z]*)`+sameCommand+`-p[ \t]*`+word),
		command("redis-cli", `\bredis-cli`+sameCommand+`-a[ \t]+`+word),
		command("sqlcmd", `\bsqlcmd`+sameCommand+`-P[ \t]*`+word),
		command("identified", `(?i)\bidentified by `+word),
		command("config", `\bconfig(?:ure)? set \S*`+secretName+`[ \t]+`+word),
	})
})

// inFlag is the window for a keyword in the name of a flag.
func inFlag(c *cursor) (span, bool) {
	start := skipBack(c.text, c.keyword.start, nameReach, isNameByte)
	return span{start - 1, c.keyword.end + tokenReach}, c.text[start] == '-'
}

// beforeOperator is the window for a keyword in a name that is assigned any value at all.
func beforeOperator(c *cursor) (span, bool) {
	end := skip(c.text, c.keyword.end, nameReach, isWordByte)
	end = skip(c.text, end, nameReach, func(b byte) bool { return isQuote(b) || strings.IndexByte(" \t\\]?", b) >= 0 })
	isAssigned := end < len(c.text) && strings.IndexByte("=:", c.text[end]) >= 0
	return span{c.keyword.start - nameReach, end + tokenReach}, isAssigned
}

// judgeGiven accepts any value that stands in the place of a credential.
func judgeGiven(c candidate) confidence {
	value := c.secret()
	if isReference(value) || bytes.HasPrefix(value, []byte(Redacted)) || bytes.HasPrefix(value, []byte("--")) {
		return harmless
	}
	return possible
}

// judgeNamed accepts a value that is assigned to a secret's name, except in settings and code such as
// `id-token: write` and `token = lexer.next()`.
func judgeNamed(c candidate) confidence {
	value, lead := c.secret(), c.lead()
	switch strings.ToLower(strings.TrimRight(string(value), ",)}")) {
	case "", "=", "true", "false", "none", "null", "nil", "undefined", "read", "write", "include", "string", "str":
		return harmless
	}
	if mentions(lead, "pwd") && value[0] == '/' { // the shell's working directory
		return harmless
	}
	last := lead[len(lead)-1]
	hasBracket := bytes.ContainsAny(value, "([")
	mayBeName := bytes.ContainsRune(value, '.') || !mentions(lead, "pass")
	isName := mayBeName && isPlainWords(value)
	isCode := hasBracket || isName
	isCodeInText := last != '=' && isCode
	isCall := hasBracket && isCodeOrAddress(value, false)
	isNoLiteral := isCodeInText || isCall
	if !isQuote(last) && isNoLiteral {
		return harmless
	}
	return judgeGiven(c)
}

// judgeSpoken tells "the password is hunter2" from "the password is wrong".
func judgeSpoken(c candidate) confidence {
	value := c.secret()
	isUnlikeWords := len(value) >= 6 && !isPlainWords(value)
	if isQuote(c.text[c.value.start-1]) || isUnlikeWords {
		return judgeGiven(c)
	}
	return harmless
}
