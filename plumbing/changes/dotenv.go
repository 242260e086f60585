package changes

import (
	"maps"
	"slices"
	"strings"

	"viberevert/rules/bom"
	"viberevert/rules/secrets"
)

// dotenvLine is one line of a .env file.
type dotenvLine struct {
	text string
	key  string // of the setting that it begins or continues; empty for a comment or a blank line
	// valueAt is where the value begins in a setting's first line, and else zero.
	valueAt int
}

// parseDotenv splits a .env file into lines. In doubt, a line continues the value before it, and so stays hidden.
func parseDotenv(content string) (lines []dotenvLine) {
	var key, closer string // closer ends the value that is still open
	for text := range strings.Lines(bom.Trim(content)) {
		line, rest := dotenvLine{text: text, key: key}, strings.TrimSpace(text)
		if closer == "" {
			name, value, isSetting := strings.Cut(text, "=")
			name, value = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(name), "export ")),
				strings.TrimSpace(value)
			switch {
			case rest == "" || rest[0] == '#':
				line.key, rest = "", ""
			case isSetting && isKey(name, value):
				key, rest = name, value
				line.key, line.valueAt = name, strings.IndexByte(text, '=')+1
			}
			closer, rest = opening(rest)
		}
		if closes(rest, closer) {
			closer = ""
		}
		lines = append(lines, line)
	}
	return lines
}

// isKey tells a setting's name from the last line of a base64 value, which has an = too.
func isKey(name, value string) bool {
	const nameBytes = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"
	isMixed := name != strings.ToUpper(name) && name != strings.ToLower(name)
	mayBePadding := value == "" && isMixed
	if mayBePadding || value == "=" {
		return false
	}
	return name != "" && strings.Trim(name, nameBytes) == "" && secrets.Mask(name) == name
}

// opening looks at the start of a value. For one that may span lines, it returns what will end it.
func opening(value string) (closer, rest string) {
	switch {
	case value != "" && strings.Contains("\"'`", value[:1]):
		return value[:1], value[1:]
	case strings.Contains(value, "-----BEGIN"):
		return "-----END", value
	}
	return "", value
}

func closes(text, closer string) bool {
	return strings.Contains(strings.NewReplacer(`\\`, "", `\"`, "").Replace(text), closer)
}

func dotenvValues(content []byte) map[string]string {
	values := map[string]string{}
	for _, line := range parseDotenv(string(content)) {
		if line.key != "" {
			values[line.key] += strings.TrimSpace(line.text[line.valueAt:]) + "\n"
		}
	}
	return values
}

// KeyChange is a setting that was Added, Modified or Deleted.
type KeyChange struct {
	Key    string
	Status Status
}

// ChangedKeys names the changed settings of a .env file, sorted. It is empty for any other file, or an unreadable one.
func (s *Set) ChangedKeys(file File) (keys []KeyChange) {
	if !secrets.IsEnvFile(file.Path) || file.Withheld != "" || file.Unignored {
		return nil
	}
	text, err := s.Text(file)
	if err != nil || text.Binary {
		return nil
	}
	before, after := dotenvValues(text.Before), dotenvValues(text.After)
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		switch {
		case before[key] == after[key]:
		case before[key] == "":
			keys = append(keys, KeyChange{key, Added})
		case after[key] == "":
			keys = append(keys, KeyChange{key, Deleted})
		default:
			keys = append(keys, KeyChange{key, Modified})
		}
	}
	return keys
}

// conceal hides each value of an ignored .env file, and in any other file what looks like a secret.
func conceal(file string, isIgnored bool, content []byte) string {
	var out strings.Builder
	hide := func(secret string) {
		for line := range strings.Lines(secret) {
			if text := strings.TrimRight(line, "\r\n"); strings.TrimSpace(text) != "" {
				line = secrets.Redacted + line[len(text):]
			}
			out.WriteString(line)
		}
	}
	if isIgnored && secrets.IsEnvFile(file) {
		for _, line := range parseDotenv(string(content)) {
			out.WriteString(line.text[:line.valueAt])
			hide(line.text[line.valueAt:])
		}
		return out.String()
	}
	done := 0
	for _, match := range secrets.Scan(file, content) {
		if isWholeFile := match.End == 0; isWholeFile {
			hide(string(content))
			return out.String()
		}
		out.Write(content[done:match.Start])
		hide(string(content[match.Start:match.End]))
		done = match.End
	}
	return out.String() + string(content[done:])
}
