package secrets

import (
	"bytes"
	"math"
	"path"
	"slices"
	"strings"
	"unicode"
)

// entropy is the Shannon entropy of value, in bits for each byte.
func entropy(value []byte) float64 {
	var counts [256]int
	for _, b := range value {
		counts[b]++
	}
	bits := 0.0
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(value))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}

func hasDigit(value []byte) bool { return slices.ContainsFunc(value, isDigit) }

// isWordy reports whether value consists mostly of words that can be spoken,
// as names, paths and sentences do and generated keys do not.
func isWordy(value []byte) bool {
	inWords, alnum := 0, 0
	for at := 0; at < len(value); {
		if !isAlnum(value[at]) {
			at++
			continue
		}
		end := skip(value, at+1, len(value), isLower)
		if isDigit(value[at]) {
			end = at + 1
		} else if end == at+1 && !isAlnumAt(value, at-1) {
			// Capitals make a word only between separators, as in USER_NAME.
			if capitals := skip(value, at, len(value), isUpper); capitals > at && !isAlnumAt(value, capitals) {
				end = capitals
			}
		}
		if isSpeakable(value[at:end]) {
			inWords += end - at
		}
		alnum += end - at
		at = end
	}
	return 3*inWords >= 2*alnum
}

// isJumbled reports whether letters are in no order that a name has: unspeakable, or changing case all the time.
func isJumbled(value []byte) bool {
	changes := 0
	for i := 1; i < len(value); i++ {
		if isLower(value[i-1]) && isUpper(value[i]) {
			changes++
		}
	}
	isSeparated := bytes.ContainsAny(value, "._/")
	isUnspeakable := !isSeparated && !isWordy(value)
	return isUnspeakable || 5*changes >= len(value)
}

// isPath recognises the path of a key file, given where a key could be. Base64 has slashes too, but no words
// between them.
func isPath(value []byte) bool {
	text := strings.ToLower(strings.TrimRight(string(value), ",;)"))
	if slices.Contains(keyFileEndings, path.Ext(text)) {
		return true
	}
	first, _, hasFolder := strings.Cut(string(value), "/")
	if !hasFolder {
		return false
	}
	startsAtVariable := len(first) > 1 && isReference([]byte(first))
	startsAtRoot := first == "" && isWordy(value)
	return startsAtVariable || startsAtRoot || first == "~" || first == "." || first == ".."
}

var keyFileEndings = strings.Fields(".p8 .p12 .pfx .pem .key .crt .cer .der .jks .keystore .json .txt .gpg .asc " +
	".pub .ppk .yml .yaml .env .plist")

// isName recognises several words with separators, such as a CSS class that
// happens to start like a key.
func isName(value []byte) bool {
	return !hasDigit(value) && isWordy(value) && bytes.Count(value, []byte("-"))+bytes.Count(value, []byte("_")) > 2
}

// isSpeakable reports whether a word has enough vowels, and no long run of consonants.
func isSpeakable(word []byte) bool {
	vowels, consonantRun := 0, 0
	for _, b := range word {
		switch b | 0x20 {
		case 'a', 'e', 'i', 'o', 'u', 'y':
			vowels++
			consonantRun = 0
		default:
			consonantRun++
			if consonantRun > 4 {
				return false
			}
		}
	}
	return len(word) >= 3 && 6*vowels >= len(word)
}

// looksGenerated is the cheap test that a value passes before any of the
// assignment rules of gitleaks reads it.
func looksGenerated(value []byte) bool {
	value = value[:skip(value, 0, len(value), func(b byte) bool { return isTokenByte(b) || b == '|' })]
	return len(value) >= 10 && hasDigit(value) && !isWordy(value)
}

// isPlaceholder recognises what people write where a secret is left out. The
// marks are long or delimited, so that a real key does not hold one by chance.
func isPlaceholder(value []byte) bool {
	return mentions(value, "xxxxxx", "0000000000000", "****", "...", "…", "example", "placeholder", "changeme",
		"change_me", "change-me", "changethis", "change_this", "change-this", "redacted", "replace", "your_", "your-",
		"yourapi", "yourkey", "yoursecret", "yourtoken", "yourpass", "_here", "-here", "dummy_", "dummy-", "notareal",
		"not_a_real", "not-a-real")
}

// isReference recognises a variable, a template or a format in place of a value.
func isReference(value []byte) bool {
	text := string(value)
	for _, mark := range []string{"${", "{{", "#{", "<%", `\(`} {
		if strings.Contains(text, mark) {
			return true
		}
	}
	if strings.HasPrefix(text, "$(") || strings.HasPrefix(text, "%(") { // further in, they occur in generated passwords
		return true
	}
	if len(text) < 2 {
		return text == "?"
	}
	switch first, last := text[0], text[len(text)-1]; first {
	case '$', '@', ':':
		name := value[1:]
		if skip(name, 0, len(name), func(b byte) bool { return isNameByte(b) || b == ':' }) != len(name) {
			return false
		}
		return len(name) <= 3 || isWordy(name) || bytes.Equal(name, bytes.ToUpper(name))
	case '%':
		return len(text) == 2 || last == '%'
	case '<', '{', '[':
		return last == first+2 // in ASCII, each of these is two before its closing bracket
	}
	return false
}

// isStockPassword recognises the passwords of tutorials, tests and containers.
func isStockPassword(value []byte) bool {
	rest := strings.Map(func(r rune) rune {
		if r != '@' && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, string(value))
	for _, word := range []string{
		"password", "passwd", "passw0rd", "p@ssw0rd", "p@ssword", "pasword", "pass", "pwd", "secret", "token",
		"postgres", "mysql", "redis", "mongo", "guest", "admin", "root", "user", "test", "foo", "bar", "baz", "super",
		"some", "the", "api", "key", "dev", "my", "db", "123456", "1234", "123",
	} {
		rest = strings.ReplaceAll(rest, word, "")
	}
	return len(rest) <= 1
}

// insideBlob reports whether the value is a chance part of a longer stretch of
// base64, such as an embedded image.
func (c candidate) insideBlob() bool {
	const margin = 24
	if value := c.secret(); skip(value, 0, len(value), isBase64Byte) < len(value) {
		return false
	}
	before := c.text[skipBack(c.text, c.value.start, margin, isBase64Byte):c.value.start]
	after := c.text[c.value.end:skip(c.text, c.value.end, margin, isBase64Byte)]
	return len(before)+len(after) >= margin && !isWordy(slices.Concat(before, after))
}

// mentions reports whether text holds, in any letter case, one of some words in
// lower case.
func mentions(text []byte, words ...string) bool {
	lower := bytes.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(lower, []byte(word)) })
}

func hasAnyPrefix(value []byte, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(value, []byte(prefix)) })
}

func isPlainWords(value []byte) bool { return !hasDigit(value) && isWordy(value) }

// isAlnumAt is false outside the text.
func isAlnumAt(text []byte, at int) bool { return 0 <= at && at < len(text) && isAlnum(text[at]) }
