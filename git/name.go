package git

import (
	"strings"
	"unicode"
)

// StorableName reports whether git accepts name in a tree. It refuses what
// some file system would take for `.git` or for a way out of the folder, and
// a symlink in the place of a file that git reads.
func StorableName(name string, mode Mode) bool {
	if name == "" || name == "." || name == ".." || strings.Contains(name, "/") {
		return false
	}
	startsPlainly := name[0] != '.' && name[0] <= unicode.MaxASCII
	if startsPlainly && !strings.ContainsAny(name, "~\\") {
		return true
	}
	// HFS+ ignores formatting characters; NTFS ignores streams and trailing dots.
	folded := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
	for part := range strings.SplitSeq(folded, `\`) {
		part, _, _ = strings.Cut(part, ":")
		switch strings.TrimRight(part, ". ") {
		case ".git", "git~1":
			return false
		case ".gitmodules", "gitmod~1", ".gitattributes":
			if !mode.IsFile() {
				return false
			}
		}
	}
	return true
}

// StorablePath is StorableName for each part of a path.
func StorablePath(path string, mode Mode) bool {
	for {
		folder, rest, nested := strings.Cut(path, "/")
		if !nested {
			return StorableName(path, mode)
		}
		if !StorableName(folder, ModeTree) {
			return false
		}
		path = rest
	}
}
