package policy

import (
	"os"
	"path"
	"slices"
	"strings"

	"viberevert/rules/rebuildable"
	"viberevert/rules/shell"
)

// wholesale tells the deletion of a tree, or of all that a search finds, from that of named files.
func (j parsedLine) wholesale(change shell.Change) bool {
	if change.Action != shell.Delete {
		return change.Action == shell.DeleteTree
	}
	folder, name := path.Split(path.Clean(change.Path))
	if name == "*" {
		isFar := change.Host == shell.Remote || strings.Contains(folder, shell.Unknown)
		if isFar || covers(folder, j.place.Root) || covers(folder, j.place.Home) {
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
	if covers(name, p.Root) || covers(name, p.Home) {
		return false
	}
	if relative, ok := p.inProject(name); ok {
		return disposableNames(relative, true)
	}
	return p.isTemporary(spelled, name) || disposableElsewhere(withoutCommonFolders(name, p.Root))
}

func (p Place) inProject(name string) (relative string, ok bool) {
	relative, ok = Inside(p.Root, name)
	return relative, ok && p.Root != p.Home
}

// isTemporary knows that a project or a home may itself be in /tmp. What is reached from there is not temporary.
func (p Place) isTemporary(spelled, resolved string) bool {
	return inTemp(resolved) && !strings.HasPrefix(spelled, p.Root+"/") && !strings.HasPrefix(spelled, p.Home+"/")
}

// mayHoldSource finds a folder that may only be named like output, such as build/ with the build scripts.
func mayHoldSource(relative string) bool {
	plainWords := []string{"build", "dist", "target", "obj", "out", "coverage", "tmp", "temp", "cache"}
	return slices.ContainsFunc(strings.Split(relative, "/"), func(name string) bool {
		return slices.Contains(plainWords, name)
	})
}

// mayBeOutput is for names that are output in some projects and source in others.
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

// withoutCommonFolders drops the folders that also hold the project, whose names prove nothing.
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
	return rebuildable.File(last) || strings.HasSuffix(last, "~") || last == "*.bak" ||
		slices.Contains([]string{".tmp", ".orig", ".rej", ".swp", ".swo", ".pid", ".coverage"}, path.Ext(last))
}

func temporaryFolder(name string) bool {
	return strings.HasPrefix(name, "cmake-build-") || slices.Contains([]string{
		"tmp", ".tmp", "temp", ".temp", "test-results", "playwright-report", ".terraform", ".hypothesis",
		".ipynb_checkpoints", ".serverless", ".aws-sam", "cdk.out", "elm-stuff", "bazel-out",
	}, name)
}

// toolCache tells .yarn/cache and var/cache from src/cache.
func toolCache(parent, name string) bool {
	isHidden := strings.HasPrefix(parent, ".") && parent != ".."
	isOfTool := isHidden || slices.Contains([]string{"var", "bootstrap", "framework"}, parent)
	return name == "cache" && isOfTool
}

// singleFile reports whether -r makes no difference. A name that does not exist
// yet is judged by its extension.
func singleFile(name string) bool {
	if info, err := os.Lstat(name); err == nil {
		return !info.IsDir()
	}
	files := []string{
		".lock", ".lockb", ".json", ".yaml", ".out", ".txt", ".xml", ".html", ".zip", ".tgz", ".gz", ".info",
	}
	return !strings.ContainsAny(name, "*?["+shell.Unknown) && slices.Contains(files, path.Ext(name))
}
