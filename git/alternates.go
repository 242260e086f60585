package git

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const alternatesVariable = "GIT_ALTERNATE_OBJECT_DIRECTORIES"

// ObjectFolders lists dir, and then the alternates that git reads besides it, recursively.
func (r *Repo) ObjectFolders(dir string) []string {
	folders := []string{dir}
	seen := []string{resolved(dir)}
	add := func(base, list, separator string) {
		for _, folder := range parseAlternates(list, separator) {
			if !filepath.IsAbs(folder) {
				folder = base + "/" + folder // not Join, since `..` must follow symlinks
			}
			if folder = resolved(folder); !slices.Contains(seen, folder) {
				folders = append(folders, folder)
				seen = append(seen, folder)
			}
		}
	}
	if dir == r.ObjectsDir {
		add(r.Root, os.Getenv(alternatesVariable), ":")
	}
	for i := 0; i < len(folders); i++ {
		list, _ := os.ReadFile(filepath.Join(folders[i], "info", "alternates")) // most have none
		add(folders[i], string(list), "\n")
	}
	return folders
}

// resolved follows the symlinks of a path, if it exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// parseAlternates reads a list of folders, each plain, in C quotes or a comment.
func parseAlternates(list, separator string) (folders []string) {
	for list != "" {
		folder, rest, _ := strings.Cut(list, separator)
		if quoted, err := strconv.QuotedPrefix(list); err == nil && list[0] == '"' {
			folder, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
			_, rest, _ = strings.Cut(list[len(quoted):], separator)
		}
		if folder = strings.TrimSuffix(folder, "\r"); folder != "" && list[0] != '#' {
			folders = append(folders, folder)
		}
		list = rest
	}
	return folders
}

// FormatAlternates writes folders as the lines of an alternates file.
func FormatAlternates(folders []string) []byte { return []byte(joinAlternates(folders, "\n") + "\n") }

func joinAlternates(folders []string, separator string) string {
	quoted := make([]string, len(folders))
	for i, folder := range folders {
		var text []byte
		for _, c := range []byte(folder) {
			if c < ' ' || c == '"' || c == '\\' {
				text = fmt.Appendf(text, `\%03o`, c)
			} else {
				text = append(text, c)
			}
		}
		quoted[i] = `"` + string(text) + `"`
	}
	return strings.Join(quoted, separator)
}
