package risk

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"viberevert/rules/pack"
	"viberevert/rules/report"
)

// A hunk is a stub if it puts at most stubLines in the place of at least stubbedLines.
const (
	stubLines    = 2
	stubbedLines = 5
)

var stubMarker = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^((//|#|/\*)\s*)?(\.\.\.|…)\W*$|(//|#|/\*)\s*(todo|fixme)\W*(re)?(implement|$)|` +
		`\bnot ?implemented|\b(todo|unimplemented)!\(`)
})

// reportStubs finds markers that are ordinary in new code, but not where working code was.
func (run *inspection) reportStubs(file *changedFile, d *diff) {
	r := run.rules.detector("change.stubbed")
	if r == nil || file.role != pack.Code {
		return
	}
	for _, hunk := range d.hunks {
		if hunk.OldLines < stubbedLines || hunk.NewLines > stubLines {
			continue
		}
		for n := hunk.NewStart; n < hunk.NewStart+hunk.NewLines; n++ {
			if stubMarker().MatchString(strings.TrimSpace(d.new.line(n))) {
				file.report(r, report.Evidence{
					File: file.Path, Line: n, Detail: fmt.Sprintf("stands where %d lines were", hunk.OldLines),
				})
				return
			}
		}
	}
}
