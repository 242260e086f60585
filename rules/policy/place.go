package policy

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/rules/shell"
)

// Place is where a project is. Its paths are absolute and resolved.
type Place struct {
	Root      string // outside a repository, the folder that was asked about
	GitDir    string // empty outside a repository
	CommonDir string // differs from GitDir in a linked worktree
	Home      string
}

// Locate finds the repository that holds dir. It starts no process: the gate has no time for one.
func Locate(dir string) Place {
	place := Place{Root: Resolve(dir)}
	if home, err := os.UserHomeDir(); err == nil {
		place.Home = Resolve(home)
	}
	ceilings := filepath.SplitList(os.Getenv("GIT_CEILING_DIRECTORIES"))
	for root := place.Root; ; root = filepath.Dir(root) {
		gitDir := followPointer(root, ".git", "gitdir: ", filepath.Join(root, ".git"))
		if exists(filepath.Join(gitDir, "HEAD")) {
			place.Root, place.GitDir = root, Resolve(gitDir)
			place.CommonDir = followPointer(place.GitDir, "commondir", "", place.GitDir)
			return place
		}
		if root == filepath.Dir(root) || slices.Contains(ceilings, filepath.Dir(root)) {
			return place
		}
	}
}

// followPointer reads a file in which git names a folder.
func followPointer(dir, name, prefix, otherwise string) string {
	target, ok := strings.CutPrefix(strings.TrimSpace(readText(filepath.Join(dir, name))), prefix)
	if !ok || target == "" {
		return otherwise
	}
	return Resolve(Absolute(dir, target))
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
		if target, err := os.Readlink(path); err == nil && links < maxLinks { // a write creates its target
			path, links = Absolute(dir, target), links+1
		} else {
			path, missing = dir, name+"/"+missing
		}
	}
	return filepath.Join(path, missing)
}

// resolveParent is Resolve for a path whose last link is itself meant.
func resolveParent(path string) string {
	dir, name := filepath.Split(path)
	return filepath.Join(Resolve(dir), name)
}

// Inside returns path relative to folder, if it is there or below.
func Inside(folder, path string) (string, bool) {
	relative, err := filepath.Rel(folder, path)
	return relative, err == nil && folder != "" && filepath.IsLocal(relative)
}

// Name spells a resolved path as rules do: from .git/, from the root, from ~/, or in full.
func (p Place) Name(path string) string {
	for _, base := range [][2]string{{p.GitDir, ".git"}, {p.CommonDir, ".git"}, {p.Root, ""}, {p.Home, "~"}} {
		if relative, ok := Inside(base[0], path); ok {
			return filepath.Join(base[1], relative)
		}
	}
	return path
}

func (p Place) shellEnv(dir string) shell.Env {
	return shell.Env{
		Dir: Resolve(dir), Root: p.Root, Home: p.Home, Temp: os.TempDir(),
		GitAlias: p.gitAlias, ProjectFile: p.projectFile,
	}
}

// gitAlias is asked only about commands that git does not have.
func (p Place) gitAlias(name string) string {
	// It fails if there is none.
	definition, _ := exec.Command("git", "-C", p.Root, "config", "--get", "alias."+name).Output()
	return strings.TrimSpace(string(definition))
}

// maxScriptSize is the largest script or manifest that the analysis follows.
const maxScriptSize = 256 << 10

func (p Place) projectFile(name string) string {
	info, err := os.Stat(name)
	if err != nil || info.Size() > maxScriptSize {
		return ""
	}
	if _, inside := Inside(p.Root, Resolve(name)); !inside {
		return ""
	}
	return readText(name)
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
