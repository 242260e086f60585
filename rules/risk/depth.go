package risk

import (
	"maps"
	"slices"
	"strings"

	"viberevert/rules/pack"
	"viberevert/rules/report"
)

// depth is how substantial an edit is. The later values are the more superficial ones.
type depth int

const (
	editsCode         depth = iota
	editsHousekeeping       // the names, time limits and caches of a workflow, or fewer rights
	editsVersions
	editsImports
	editsLayout // also comments, and the order of imports
)

func (d depth) String() string {
	return [...]string{"code", "names, limits or caches", "versions", "imports", "comments or layout"}[d]
}

// level is the highest level that a rule on paths may give to an edit of this depth.
func (d depth) level() pack.Level {
	return [...]pack.Level{pack.Critical, pack.Medium, pack.Medium, pack.Medium, pack.Low}[d]
}

// directives look like comments, but tell a program what to do.
var directives = []string{"#!", "go:build", "go:embed", "+goose", "migrate:", "+migrate", "# syntax", "/*!"}

// depthOf reads both versions whole, so it is asked only once a rule has matched.
func depthOf(file *changedFile, d *diff) depth {
	// The name of a workflow or a migration decides whether it runs, and a hook needs its mode.
	isEdit := file.Status == report.Modified && len(d.hunks) > 0
	isMovedCode := file.Status == report.Renamed && file.role == pack.Code && file.previousRole == pack.Code
	if !isEdit && !isMovedCode {
		return editsCode
	}
	if d.unscanned != "" || d.old.changesAny(directives) || d.new.changesAny(directives) {
		return editsCode
	}
	before, after := d.old.withoutComments(), d.new.withoutComments()
	old, now := readTokens(file.Path, before), readTokens(file.Path, after)
	switch {
	case old.code == now.code && maps.Equal(old.imported, now.imported):
		return editsLayout
	case old.code == now.code:
		return editsImports
	case file.isSource():
		return editsCode
	}
	differ := func() bool { return readTokens(file.Path, before).code != readTokens(file.Path, after).code }
	if before, after = d.old.withoutVersions(before), d.new.withoutVersions(after); !differ() {
		return editsVersions
	}
	dropsLimit := len(workflowLimit().FindAllString(after, -1)) < len(workflowLimit().FindAllString(before, -1))
	if !strings.HasPrefix(file.Path, ".github/workflows/") || dropsLimit {
		return editsCode
	}
	if before, after = withoutHousekeeping(before), withoutHousekeeping(after); !differ() {
		return editsHousekeeping
	}
	return editsCode
}

var (
	// workflowLimit matches a line that only takes rights away.
	workflowLimit = lazyRegexp(`(?m)^[ \t]*` +
		`(persist-credentials: false|permissions:( \{\})?|[\w-]+: (read|none))[ \t\r]*$`)
	// housekeeping matches a key that has no say in what a workflow runs, or with which rights.
	housekeeping = lazyRegexp(`(?m)^([ \t]*(- )?)((name|run-name|description|timeout-minutes|fail-fast|` +
		`concurrency|group|cancel-in-progress|retention-days|fetch-depth|cache):.*|with:[ \t\r]*$)`)
)

func withoutHousekeeping(workflow string) string {
	return housekeeping().ReplaceAllString(workflowLimit().ReplaceAllString(workflow, ""), "$1")
}

func (s *side) changesAny(parts []string) bool {
	return slices.ContainsFunc(s.changed, func(at span) bool { return containsAny(s.text[at.start:at.end], parts...) })
}

// withoutComments blanks only the comments. Unlike code, it keeps SQL's string values and the down half of a
// migration.
func (s *side) withoutComments() string {
	text, language := []byte(s.text), syntaxOf(s.path)
	language.sql = false
	language.blankComments(text)
	return string(text)
}

var (
	// versionKey matches a line in which any number is a version.
	versionKey = lazyRegexp(`(?i)^[\s-]*(from\s|((arg|env|export)\s+)?["']?` +
		`([\w.-]*(version|semver|sha\d*|checksum|digest)s?|` +
		`([\w.-]*[_.-])?(rev|ref|tag|image|uses|runs-on|os|container|toolchain|go|golang|node|python|` +
		`ruby|php|java|rust))` +
		`["']?\s*[:= ]|["']?\d+\.[\dx]+["']?\s*$)`)
	anyNumber = lazyRegexp(`[0-9a-f]{40,}|\bv?\d+(\.(\d+|x))*\b/?|\d+(\.\d+)+|\blatest\b`)
	// plainVersion matches what is a version wherever it stands. It also matches IP addresses, so that the
	// caller can leave them whole.
	plainVersion = lazyRegexp(`(@|==|\bv)v?\d+(\.\d+)+|@v?\d+\b|\b\d+\.\d+\.\d+(\.\d+)?|@[0-9a-f]{40}`)
	imageDigest  = lazyRegexp(`@sha256:[0-9a-f]{64}`)
)

// withoutVersions puts one mark in the place of each version and checksum on a changed line. text must have
// the same offsets as the side's own.
func (s *side) withoutVersions(text string) string {
	var out strings.Builder
	end := 0
	for line := range strings.Lines(text) {
		start := end
		end += len(line)
		if !s.touches(span{start, end}) {
			out.WriteString(line)
			continue
		}
		line = imageDigest().ReplaceAllString(line, "")
		pattern := plainVersion()
		if versionKey().MatchString(line) && !containsAny(strings.ToLower(line), "tls", "ssl_") {
			pattern = anyNumber()
		}
		out.WriteString(pattern.ReplaceAllStringFunc(line, func(number string) string {
			isAddress := strings.Count(number, ".") == 3
			if isAddress || strings.HasSuffix(number, "/") {
				return number
			}
			return "0"
		}))
	}
	return out.String()
}
