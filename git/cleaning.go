package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/git/disk"
)

// cleaningCommands delete or rearrange objects, going by the refs that they saw when they started.
var cleaningCommands = []string{"gc", "prune", "prune-packed", "repack", "multi-pack-index"}

// HasCleaningLock reports whether the lock file of `git gc` or `git
// maintenance` exists. That also shows a run on another machine.
func (r *Repo) HasCleaningLock() bool {
	locks := []string{filepath.Join(r.CommonDir, "gc.pid"), filepath.Join(r.ObjectsDir, "maintenance.lock")}
	return slices.ContainsFunc(locks, exists)
}

// MayBeCleaning reports whether git may be deleting objects at this moment.
// A bare `git prune` or `git repack` takes no lock, so it is looked for among the machine's processes.
func (r *Repo) MayBeCleaning() bool {
	if r.HasCleaningLock() {
		return true
	}
	processes, err := disk.Processes(isGitProgram)
	return err != nil || slices.ContainsFunc(processes, func(p disk.Process) bool {
		return slices.ContainsFunc(p.Arguments, isCleaningCommand) && !r.isElsewhere(p)
	})
}

// isElsewhere is true only of a process that plainly works in another repository.
func (r *Repo) isElsewhere(p disk.Process) bool {
	gitDirs := []string{p.Folder + "/.git", p.Folder}
	for _, word := range slices.Concat(p.Arguments, p.Environment) {
		switch name, value, _ := strings.Cut(word, "="); name {
		case "--git-dir", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR":
			return false
		case "GIT_DIR":
			if !filepath.IsAbs(value) {
				value = p.Folder + "/" + value
			}
			gitDirs = []string{value}
		}
	}
	ours, err := os.Stat(r.ObjectsDir)
	if err != nil || p.Folder == "" {
		return false
	}
	for _, gitDir := range gitDirs {
		if _, err := os.Lstat(gitDir); err == nil {
			theirs, err := os.Stat(gitDir + "/objects")
			return err == nil && !os.SameFile(ours, theirs)
		}
	}
	return false
}

func isCleaningCommand(word string) bool {
	return slices.Contains(cleaningCommands, strings.TrimPrefix(filepath.Base(word), "git-"))
}

// isGitProgram reports whether a program is git itself, or one such as git-repack.
func isGitProgram(name string) bool { return name == "git" || isCleaningCommand(name) }
