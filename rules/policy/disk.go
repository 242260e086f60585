package policy

import (
	"os"
	"path"
	"path/filepath"
	"strings"
)

func isFolder(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir()
}

// matchesOf lists what a path or a glob names on the disk, with the links before each last name resolved.
func matchesOf(spelled string) (paths []string) {
	name := resolveParent(spelled)
	if exists(name) {
		return []string{name}
	}
	const maxWildFolders = 3 // more could walk the whole disk
	if !strings.ContainsAny(name, "*?[") || strings.Count(path.Dir(name), "*") > maxWildFolders {
		return nil
	}
	pattern := strings.ReplaceAll(name, "[!", "[^")
	// The folders that are there may have brackets in their names, as in app/[id].
	folder := path.Dir(name)
	for !exists(folder) && folder != path.Dir(folder) {
		folder = path.Dir(folder)
	}
	pattern = strings.ReplaceAll(folder, "[", `\[`) + strings.TrimPrefix(pattern, folder)
	matches, _ := filepath.Glob(pattern) // a malformed glob names only itself
	for _, match := range matches {
		skipsHidden := strings.Count(match, "/.") > strings.Count(name, "/.") // as the shell's wildcards do
		if !skipsHidden {
			paths = append(paths, resolveParent(match))
		}
	}
	return paths
}

// Absolute makes path count from dir. It leaves `..` alone, whose meaning depends on links.
func Absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}

const longestPath = 4096

// Resolve follows the links in an absolute path, of which the end need not exist.
func Resolve(path string) string {
	const maxLinks = 40
	missing := ""
	for links := 0; len(path) <= longestPath && strings.Contains(path, "/"); {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Join(resolved, missing)
		}
		dir, name := filepath.Split(strings.TrimRight(path, "/"))
		// A write through a dangling link creates its target.
		if target, err := os.Readlink(path); err == nil && links < maxLinks {
			path, links = Absolute(dir, target), links+1
		} else {
			path, missing = dir, name+"/"+missing
		}
	}
	return filepath.Join(path, missing)
}

// resolveParent is Resolve that does not follow a link in the last name, as `rm` does not.
func resolveParent(path string) string {
	dir, name := filepath.Split(path)
	return filepath.Join(Resolve(dir), name)
}

// Inside returns path relative to folder, if it is there or below.
func Inside(folder, path string) (string, bool) {
	relative, err := filepath.Rel(folder, path)
	return relative, err == nil && folder != "" && filepath.IsLocal(relative)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// maxFileSize is the largest file whose present text rules see.
const maxFileSize = 64 << 20

// readText returns a regular file's text, and "" for anything else.
func readText(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return ""
	}
	text, _ := os.ReadFile(path)
	return string(text)
}
