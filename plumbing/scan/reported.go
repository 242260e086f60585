package scan

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// reported is a tree of the names that the monitor has reported. A nil subtree means that anything
// in that folder may have changed, and an empty one that nothing has. The names are folded, since
// a Mac's monitor may spell one otherwise than the scan.
type reported map[string]reported

func newReported(paths []string) reported {
	top := reported{}
	for _, path := range paths {
		top.add(strings.TrimSuffix(path, "/"))
	}
	return top
}

func (r reported) add(path string) {
	name, rest, isDeeper := strings.Cut(path, "/")
	name = foldName(name)
	below, isKnown := r[name]
	switch {
	case !isDeeper:
		r[name] = nil
	case !isKnown:
		r[name] = reported{}
		r[name].add(rest)
	case below != nil:
		below.add(rest)
	}
}

// nothingReported is shared by all quiet folders, and never written.
var nothingReported = reported{}

// inside is what was reported in a subfolder.
func (r reported) inside(name string) reported {
	if len(r) == 0 {
		return r
	}
	if below, isKnown := r[foldName(name)]; isKnown {
		return below
	}
	return nothingReported
}

// foldName gives one text for all letter cases and Unicode forms of a name.
func foldName(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(name)
	}
	return norm.NFD.String(cases.Fold().String(norm.NFD.String(name)))
}
