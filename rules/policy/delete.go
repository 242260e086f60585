package policy

import (
	"os"
	"path"
	"slices"
	"strings"

	"viberevert/rules/rebuildable"
	"viberevert/rules/shell"
)

// deletesTree reports whether a change deletes a tree, or all that a search finds, as opposed to named files.
func (l parsedLine) deletesTree(change shell.Change) bool {
	if change.Action != shell.Delete {
		return change.Action == shell.DeleteTree
	}
	folder, name := path.Split(path.Clean(change.Path))
	if name == "*" {
		cannotBeSeen := change.Host == shell.Remote || strings.Contains(folder, shell.Unknown)
		if cannotBeSeen || l.place.coversRootOrHome(folder) {
			return true
		}
	}
	return strings.Contains(change.Path, shell.AnyDepth)
}

// disposable reports whether a path is rebuildable output or temporary, by its names alone.
func (p Place) disposable(spelled string) bool {
	if !path.IsAbs(spelled) {
		return disposableNames(path.Clean(spelled), true)
	}
	name := resolveParent(spelled)
	if p.coversRootOrHome(name) {
		return false
	}
	if relative, ok := p.inProject(name); ok {
		return disposableNames(relative, true)
	}
	return p.isTemporary(spelled, name) || disposableElsewhere(withoutCommonFolders(name, p.Root))
}

// inProject returns a path relative to the project's root. A project that is the home folder does not count.
func (p Place) inProject(name string) (relative string, ok bool) {
	relative, ok = Inside(p.Root, name)
	return relative, ok && p.Root != p.Home
}

// isTemporary reports whether a path is in a temporary folder. The project or the home folder may itself be
// in /tmp, so a path that is spelled through either one is not temporary.
func (p Place) isTemporary(spelled, resolved string) bool {
	return inTemp(resolved) && !strings.HasPrefix(spelled, p.Root+"/") && !strings.HasPrefix(spelled, p.Home+"/")
}

// mayHoldSource reports whether a path has a folder that may only be named like output, such as a build/ that
// holds the build scripts.
func mayHoldSource(relative string) bool {
	plainWords := []string{"build", "dist", "target", "obj", "out", "coverage", "tmp", "temp", "cache"}
	return slices.ContainsFunc(strings.Split(relative, "/"), func(name string) bool {
		return slices.Contains(plainWords, name)
	})
}

// mayBeOutput reports whether a name is output in some projects and source in others.
func mayBeOutput(name string) bool {
	names := []string{"bin", "vendor", "deps", "gen", "generated", "site", "logs", "env"}
	return slices.Contains(names, path.Base(strings.TrimSuffix(name, "/*")))
}

// isLitter reports whether a file is one that tools leave behind, or write again on demand.
func isLitter(name string) bool {
	base := path.Base(name)
	madeByTools := []string{
		"package-lock.json", "pnpm-lock.yaml", "bun.lockb", "go.sum", "go.work.sum",
		"coverage.xml", "lcov.info", "nohup.out",
	}
	isCoverage := strings.HasPrefix(base, "cover") && path.Ext(base) == ".out"
	isLockOrProfile := slices.Contains([]string{".lock", ".prof"}, path.Ext(base))
	return isCoverage || isLockOrProfile || slices.Contains(madeByTools, base)
}

func (p Place) coversRootOrHome(glob string) bool {
	return covers(glob, p.Root) || covers(glob, p.Home)
}

// covers reports whether a glob names folder, or one above it.
func covers(glob, folder string) bool {
	for glob = path.Clean(glob); path.IsAbs(folder); folder = path.Dir(folder) {
		if matched, _ := path.Match(glob, folder); matched || glob == folder {
			return true
		}
		if folder == "/" {
			break
		}
	}
	return false
}

// withoutCommonFolders drops the leading folders that a path shares with the project's root. Their names say
// nothing about the path.
func withoutCommonFolders(name, root string) string {
	for ; root != "/" && root != "."; root = path.Dir(root) {
		if relative, ok := Inside(root, name); ok {
			return relative
		}
	}
	return name
}

func inTemp(name string) bool {
	folders := []string{
		"/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/dev/shm", "/var/folders", "/private/var/folders",
		Resolve(os.TempDir()),
	}
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name, folder+"/") })
}

// disposableElsewhere is disposable for a path outside the project.
func disposableElsewhere(name string) bool {
	caches := []string{
		"var/lib/apt/lists", "var/cache/", "Library/Caches/", ".m2/repository", ".cargo/registry", "go/pkg/mod",
	}
	return disposableNames(name, false) ||
		slices.ContainsFunc(caches, func(cache string) bool { return strings.Contains(name, cache) })
}

// disposableNames judges by names alone. Outside the project, a plain word such
// as `build` counts only at the end: ~/build/thesis is somebody's work.
func disposableNames(name string, inProject bool) bool {
	names := strings.Split(strings.TrimSuffix(name, "/*"), "/")
	if slices.Contains(names, ".git") {
		return false
	}
	for i, folder := range names {
		isLast := i == len(names)-1
		isTelling := inProject || isLast || strings.ContainsAny(folder, "._")
		if rebuildable.Folder(folder) && isTelling {
			return true
		}
		isOutput := isLast && folder == "out"
		isCache := i > 0 && toolCache(names[i-1], folder)
		isDisposable := temporaryFolder(folder) || isOutput || isCache
		if inProject && isDisposable {
			return true
		}
	}
	last := names[len(names)-1]
	isEditorBackup := strings.HasSuffix(last, "~") || last == "*.bak"
	leftovers := []string{".tmp", ".orig", ".rej", ".swp", ".swo", ".pid", ".coverage"}
	return rebuildable.File(last) || isEditorBackup || slices.Contains(leftovers, path.Ext(last))
}

func temporaryFolder(name string) bool {
	return strings.HasPrefix(name, "cmake-build-") || slices.Contains([]string{
		"tmp", ".tmp", "temp", ".temp", "test-results", "playwright-report", ".terraform", ".hypothesis",
		".ipynb_checkpoints", ".serverless", ".aws-sam", "cdk.out", "elm-stuff", "bazel-out",
	}, name)
}

// toolCache tells a tool's cache, such as .yarn/cache or var/cache, from source such as src/cache.
func toolCache(parent, name string) bool {
	isHidden := strings.HasPrefix(parent, ".") && parent != ".."
	isOfTool := isHidden || slices.Contains([]string{"var", "bootstrap", "framework"}, parent)
	return name == "cache" && isOfTool
}

// singleFile reports whether a path is a file, so that -r makes no difference. A name that does not exist yet
// is judged by its extension.
func singleFile(name string) bool {
	if info, err := os.Lstat(name); err == nil {
		return !info.IsDir()
	}
	files := []string{
		".lock", ".lockb", ".json", ".yaml", ".out", ".txt", ".xml", ".html", ".zip", ".tgz", ".gz", ".info",
	}
	return !strings.ContainsAny(name, "*?["+shell.Unknown) && slices.Contains(files, path.Ext(name))
}
