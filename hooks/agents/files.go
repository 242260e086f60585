package agents

import (
	"path"
	"slices"
	"strings"
)

// GuardedPaths lists, as globs, the files by which an agent could switch its hooks
// off or widen its permissions. They count in any project and any home folder.
func (a *Agent) GuardedPaths() []string {
	paths := []string{a.HooksFile}
	for _, file := range a.GuardedUserFiles() {
		paths = append(paths, path.Join(path.Base(a.UserFolder), file))
	}
	for _, location := range a.Settings {
		switch file := location.fileOrFolder(); location.Scope {
		case Project:
			paths = append(paths, file)
		case System:
			paths = append(paths, path.Join(path.Base(path.Dir(file)), path.Base(file)))
		}
	}
	return globsFor(paths, "**/")
}

// GuardedUserFiles lists the guarded files in the user's folder, relative to that folder.
func (a *Agent) GuardedUserFiles() []string {
	files := []string{a.UserHooksFile}
	if a.TrustFile != "" {
		files = append(files, a.TrustFile)
	}
	for _, location := range a.Settings {
		if location.Scope == User {
			files = append(files, location.fileOrFolder())
		}
	}
	return files
}

// ProjectPaths lists, as globs, the files of a project that decide which hooks and servers the agent runs.
func (a *Agent) ProjectPaths() []string {
	paths := slices.Concat([]string{a.HooksFile}, a.HookFolders, a.MCPFiles)
	for _, location := range a.Settings {
		if location.Scope == Project {
			paths = append(paths, location.fileOrFolder())
		}
	}
	return globsFor(paths, "")
}

// fileOrFolder gives the folder for a glob of files.
func (l Location) fileOrFolder() string {
	if strings.Contains(l.Path, "*") {
		return path.Dir(l.Path)
	}
	return l.Path
}

// globsFor makes one glob for each folder, since compiling a glob costs the gate time.
func globsFor(paths []string, prefix string) []string {
	var folders, globs []string
	names := map[string][]string{}
	for _, file := range paths {
		folder, name := path.Split(file)
		if slices.Contains(paths, path.Dir(file)) || slices.Contains(names[folder], name) {
			continue
		}
		if names[folder] == nil {
			folders = append(folders, folder)
		}
		names[folder] = append(names[folder], name)
	}
	for _, folder := range folders {
		// Braces at the top would make a glob match at any depth.
		if choices := names[folder]; len(choices) > 1 && prefix+folder != "" {
			globs = append(globs, prefix+folder+"{"+strings.Join(choices, ",")+"}")
			continue
		}
		for _, name := range names[folder] {
			globs = append(globs, prefix+folder+name)
		}
	}
	return globs
}
