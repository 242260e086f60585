package git

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// This file asks what a git command would discard, and changes nothing.
// Pathspecs are relative to dir, a folder in the working tree.

// Dirty is a path that differs from HEAD or from the index.
type Dirty struct {
	Path string // from the top; an ignored folder's ends in a slash
	// Staged and Unstaged are the two letters of `git status --short`.
	Staged, Unstaged byte
}

// Status lists the changed paths. The options are those of `git status`.
func (r *Repo) Status(dir string, options, pathspecs []string) (dirty []Dirty, err error) {
	args := append([]string{"-C", dir, "status", "--porcelain", "-z", "--no-renames"}, options...)
	out, err := r.plumb(append(append(args, "--"), pathspecs...)...).Output()
	for _, row := range splitNUL(out) {
		dirty = append(dirty, Dirty{Path: row[len("XY "):], Staged: row[0], Unstaged: row[1]})
	}
	return dirty, err
}

// OnlyIn lists, from the top, the files that a commit has and the index lacks.
func (r *Repo) OnlyIn(commit ID, dir string, pathspecs []string) ([]string, error) {
	args := []string{"-C", dir, "diff-index", "--cached", "-z", "--name-only", "--diff-filter=D", commit.String(), "--"}
	out, err := r.plumb(append(args, pathspecs...)...).Output()
	return splitNUL(out), err
}

// WouldClean lists, from dir, what `git clean` with these flags would delete.
func (r *Repo) WouldClean(dir string, flags, pathspecs []string) (paths []string, err error) {
	args := append(append([]string{"-C", dir, "clean"}, flags...), "--dry-run", "--")
	out, err := r.plumb(append(args, pathspecs...)...).Env("LC_ALL=C").Output()
	for line := range strings.Lines(string(out)) {
		name, isRemoval := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "Would remove ")
		if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
			name = unquoted
		}
		if isRemoval {
			paths = append(paths, name)
		}
	}
	return paths, err
}

// TracksBelow reports whether the index has a file in a folder, besides those that only keep the folder in place.
func (r *Repo) TracksBelow(folder string) (bool, error) {
	const gitsFiles, keepFiles = ":(exclude,glob)**/.git*", ":(exclude,glob)**/.keep"
	out, err := r.plumb("ls-files", "--", ":(literal)"+folder, gitsFiles, keepFiles).Output()
	return len(out) > 0, err
}

// Authored is a commit, with when it was first written.
type Authored struct {
	ID      ID
	At      time.Time
	Subject string
}

// Orphans lists up to limit commits that tips reach, and that no tag, branch, remote-tracking branch or commit
// in kept reaches. The branches in leaving, named without their prefix, do not count.
func (r *Repo) Orphans(tips, kept []ID, leaving []string, limit int) (commits []Authored, err error) {
	options := []string{fmt.Sprint("--max-count=", limit), "--not"}
	for _, name := range leaving {
		options = append(options, "--exclude="+name)
	}
	lines, err := r.describeCommits(tips, kept, "%H %at %s", append(options, "--branches", "--remotes", "--tags")...)
	for _, line := range lines {
		hex, after, _ := strings.Cut(strings.TrimSpace(line), " ")
		seconds, subject, _ := strings.Cut(after, " ")
		at, _ := strconv.ParseInt(seconds, 10, 64) // a broken date counts as old
		id, err := ParseID(hex)
		if err != nil {
			return nil, err
		}
		commits = append(commits, Authored{ID: id, At: time.Unix(at, 0), Subject: subject})
	}
	return commits, err
}

// CommitsBetween lists the commits that tips reach and bases do not.
func (r *Repo) CommitsBetween(tips, bases []ID) ([]ID, error) {
	return listedIDs(r.revList(tips, bases))
}

// StashEntries lists the commits of the stash, newest first.
func (r *Repo) StashEntries() ([]ID, error) {
	return listedIDs(r.plumb("rev-list", "--walk-reflogs", "--ignore-missing", "refs/stash", "--"))
}
