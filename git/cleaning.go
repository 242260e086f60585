package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/git/disk"
)

// cleaningCommands delete or rearrange objects by what they saw at their start.
var cleaningCommands = []string{"gc", "prune", "prune-packed", "repack", "multi-pack-index"}

// AnnouncesCleaning reports whether a `git gc` or `git maintenance` has its lock file here, from whichever machine.
func (r *Repo) AnnouncesCleaning() bool {
	locks := []string{filepath.Join(r.CommonDir, "gc.pid"), filepath.Join(r.ObjectsDir, "maintenance.lock")}
	return slices.ContainsFunc(locks, func(lock string) bool {
		_, err := os.Lstat(lock)
		return err == nil
	})
}

// MayBeCleaning reports whether git may be deleting objects at this moment.
// A bare `git prune` or `git repack` takes no lock, so it is looked for among the machine's processes.
func (r *Repo) MayBeCleaning() bool {
	if r.AnnouncesCleaning() {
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
			if gitDirs = []string{value}; !filepath.IsAbs(value) {
				gitDirs[0] = p.Folder + "/" + value
			}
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

// isGitProgram tells the name of git's own program, or of a link to it that cleans.
func isGitProgram(name string) bool { return name == "git" || isCleaningCommand(name) }
