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

// followPointer reads a file in which git names a folder, such as the .git of a linked worktree. It returns
// otherwise if there is no such file.
func followPointer(dir, name, prefix, otherwise string) string {
	target, ok := strings.CutPrefix(strings.TrimSpace(readText(filepath.Join(dir, name))), prefix)
	if !ok || target == "" {
		return otherwise
	}
	return Resolve(Absolute(dir, target))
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

// gitAlias returns the definition of an alias, or "". It starts git, so the analysis calls it only for a
// subcommand that is not a known built-in.
func (p Place) gitAlias(name string) string {
	// Git fails if there is no such alias.
	definition, _ := exec.Command("git", "-C", p.Root, "config", "--get", "alias."+name).Output()
	return strings.TrimSpace(string(definition))
}

// maxScriptSize is the largest script or manifest that the analysis follows.
const maxScriptSize = 256 << 10

// projectFile returns the text of a small file inside the project, and "" for any other path.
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
