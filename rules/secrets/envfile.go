package secrets

import (
	"iter"
	"slices"
	"strings"

	"viberevert/rules/bom"
	"viberevert/rules/stake"
)

// Variable is a secret that an environment file sets.
type Variable struct {
	Name  string
	Value string // the secret part, such as the password of a URL
}

// IsEnvFile reports whether a file is named like an environment file.
func IsEnvFile(file string) bool { return stake.IsEnvFile(file) }

// InEnvFile returns the secrets of an environment file. It leaves out settings, placeholders and
// all that is too common to be recognised elsewhere, such as `true`, a host, a port or `postgres`.
func InEnvFile(text string) (found []Variable) {
	var settings []string
	for line := range strings.Lines(bom.Trim(text)) {
		// A line that is commented out often holds the key of another stage.
		name, value, isSet := strings.Cut(strings.TrimLeft(line, "# \t"), "=")
		name = strings.TrimSpace(strings.TrimPrefix(name, "export "))
		if !isSet || name == "" || skip([]byte(name), 0, len(name), isNameByte) < len(name) {
			continue
		}
		value = unquote(strings.TrimSpace(value))
		words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !isAlnum(byte(r)) })
		parts := secretParts(words, value)
		if len(parts) == 0 && !isNamedAsSecret(words) {
			settings = append(settings, value)
		}
		for _, part := range parts {
			found = append(found, Variable{name, part})
		}
	}
	// A password that equals a setting, such as the database's name, would be found all over the project.
	return slices.DeleteFunc(found, func(v Variable) bool {
		return isWordy([]byte(v.Value)) && slices.Contains(settings, v.Value)
	})
}

func unquote(value string) string {
	if value != "" && isQuote(value[0]) {
		value, _, _ = strings.Cut(value[1:], value[:1])
		return value
	}
	value, _, _ = strings.Cut(value, " #")
	return strings.TrimSpace(value)
}

func hasAnyWord(words []string, list string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(word string) bool { return slices.Contains(words, word) })
}

func isNamedAsSecret(words []string) bool {
	const aboutSecret = "name header type file path dir url uri endpoint ttl expiry expires algorithm prefix id " +
		"length policy issuer audience provider driver method"
	if len(words) == 0 || hasAnyWord(words[len(words)-1:], aboutSecret) {
		return false
	}
	isKey := hasAnyWord(words, "key") && hasAnyWord(words, "api access private signing encryption master license app")
	return isKey || hasAnyWord(words, "pass pwd pw salt pepper credentials apikey") ||
		mentions([]byte(strings.Join(words, " ")), "secret", "password", "passwd", "passphrase", "token")
}

// secretParts returns what is secret in the value of a variable with a name of these words.
func secretParts(words []string, value string) []string {
	const identifiers = "id ids sid price product plan version sha commit region bucket host project model arn " +
		"address user username email tenant account domain name"
	text := []byte(value)
	isPublic := hasAnyWord(words, "public publishable anon site") || strings.HasPrefix(value, "pk_")
	isNamed := isNamedAsSecret(words)
	switch {
	case isPublic && !hasAnyWord(words, "secret password"):
	case strings.Contains(value, "://"):
		return secretsInURL(words, value)
	case isPlaceholder(text) || isReference(text) || isPath(text) || strings.HasPrefix(value, "-----"):
	case isNamed && isDistinctive(text):
		return []string{value}
	case isRandom(text) && !hasAnyWord(words, identifiers):
		return []string{value}
	}
	return nil
}

func secretsInURL(words []string, address string) (parts []string) {
	_, rest, _ := strings.Cut(address, "://")
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		_, password, _ := strings.Cut(rest[:at], ":")
		if text := []byte(password); isDistinctive(text) && !isPlaceholder(text) && !isReference(text) {
			parts = append(parts, password)
		}
		rest = rest[at+1:]
	}
	route, query, _ := strings.Cut(rest, "?")
	if _, route, _ = strings.Cut(route, "/"); hasAnyWord(words, "webhook hook secret token rpc") {
		query += "/" + route
	}
	for piece := range strings.FieldsFuncSeq(query, func(r rune) bool { return strings.ContainsRune("/&=;", r) }) {
		if isRandom([]byte(piece)) && !isPlaceholder([]byte(piece)) {
			parts = append(parts, piece)
		}
	}
	return parts
}

// isDistinctive reports whether a password is unlikely to stand in a file for another reason.
func isDistinctive(value []byte) bool {
	const shortest, shortestOfWords = 8, 12
	isStandIn := isWordy(value) &&
		mentions(value, "secret", "password", "token", "test", "local", "develop", "insecure")
	if len(value) < shortest || entropy(value) < 2 || isStockPassword(value) {
		return false
	}
	if isStandIn {
		return hasDigit(value) && len(value) >= shortestOfWords
	}
	isPlain := skip(value, 0, len(value), func(b byte) bool { return isNameByte(b) && !isDigit(b) }) == len(value)
	isNumber := skip(value, 0, len(value), isDigit) == len(value)
	isWords := isPlain && isWordy(value)
	isCommon := isNumber || isWords
	return !isCommon || len(value) >= shortestOfWords
}

// isRandom reports whether a value was generated, whatever its name.
func isRandom(value []byte) bool {
	const shortest = 20
	longestRun := 0
	for at := 0; at < len(value); at++ {
		end := skip(value, at, len(value), isAlnum)
		longestRun = max(longestRun, end-at)
		at = end
	}
	isOneToken := !slices.ContainsFunc(value, func(b byte) bool { return b == ' ' || b == ',' })
	return isOneToken && len(value) >= shortest && 2*longestRun >= shortest && entropy(value) > 3 && !isWordy(value)
}

// Occurrences yields the offsets of the value in a text. A value made of words does not count inside a longer word.
func (v Variable) Occurrences(text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; {
			at := strings.Index(text[from:], v.Value)
			if at < 0 {
				return
			}
			start, end := from+at, from+at+len(v.Value)
			hasPrefix := start > 0 && isAlnum(text[start-1])
			hasSuffix := end < len(text) && isAlnum(text[end])
			isJoined := hasPrefix || hasSuffix
			isInWord := isJoined && isWordy([]byte(v.Value))
			if !isInWord && !yield(start) {
				return
			}
			from = end
		}
	}
}
