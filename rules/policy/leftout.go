package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"viberevert/rules/bom"
)

// EnabledKey, if false in a repository's own git config, leaves that repository out.
const EnabledKey = "viberevert.enabled"

// OwnConfigs lists the repository's git config files, weakest first.
func (p Place) OwnConfigs() []string {
	if p.GitDir == "" {
		return nil
	}
	return []string{filepath.Join(p.CommonDir, "config"), filepath.Join(p.GitDir, "config.worktree")}
}

// LeftOut reports whether the user has switched the gate and the recording off here.
// Includes, the user's config and the environment do not count: an agent could write those.
func (p Place) LeftOut() (leftOut bool) {
	for _, file := range p.OwnConfigs() {
		if value, found := enabledValue(readText(file)); found {
			leftOut = slices.Contains([]string{"false", "no", "off", "0", ""}, value)
		}
	}
	return leftOut
}

// enabledValue finds the last value of EnabledKey in the text of a git config, in lower case.
func enabledValue(text string) (value string, found bool) {
	wantedSection, wantedName, _ := strings.Cut(EnabledKey, ".")
	text = strings.ReplaceAll(strings.ToLower(bom.PlainText(text)), "\\\n", "")
	section := ""
	for line := range strings.Lines(text) {
		if header, isHeader := strings.CutPrefix(strings.TrimSpace(line), "["); isHeader {
			section, line, _ = strings.Cut(header, "]")
		}
		if section != wantedSection {
			continue
		}
		if comment := strings.IndexAny(line, "#;"); comment >= 0 {
			line = line[:comment]
		}
		name, given, hasValue := strings.Cut(line, "=")
		if strings.TrimSpace(name) != wantedName {
			continue
		}
		value, found = "true", true
		if hasValue {
			value = strings.ReplaceAll(strings.TrimSpace(given), `"`, "")
		}
	}
	return value, found
}
