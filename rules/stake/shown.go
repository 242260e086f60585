package stake

import (
	"path"
	"regexp"
	"strings"
)

// IsEnvFile reports whether a file is named like those that hold environment variables.
func IsEnvFile(file string) bool {
	name := strings.ToLower(path.Base(file))
	return strings.HasPrefix(name, ".env") || strings.HasSuffix(name, ".env") || name == ".dev.vars"
}

// LinesShown returns the lines of a text that match a pattern. It returns the whole text if the pattern is
// empty, or not in Go's syntax.
func LinesShown(text, pattern string) string {
	if pattern == "" {
		return text
	}
	lines, err := regexp.Compile(`(?m)^.*(?:` + pattern + `).*$`)
	if err != nil {
		return text
	}
	return strings.Join(lines.FindAllString(text, -1), "\n")
}
