// Package stake holds the questions that the gate's rules ask about a call, and their answers. A Threat is
// something that the call would destroy or reveal. A Finding says how much is at stake, and whose it is.
//
// Only git and the checkpoints know the answer. It is worked out in plumbing/stakes, often in another process.
package stake

import "slices"

// Assessor answers each threat with a finding, in the same order.
type Assessor interface {
	Assess(threats []Threat) ([]Finding, error)
}

// Kind says what a threat would do.
type Kind string

// The kinds. Paths are absolute, except where git reads them as pathspecs from Dir.
const (
	Files Kind = "files" // Paths are deleted, one by one
	Trees Kind = "trees" // Paths are deleted with all below them, or all there that matches Name
	// Output is like Trees, for folders named like build output. They count as output unless git tracks a
	// file in them.
	Output Kind = "output"
	// Vendored is like Trees, for names that are output in some projects and source in others. They count as
	// output if git ignores them.
	Vendored Kind = "vendored"

	Edits     Kind = "edits"     // uncommitted changes to the pathspecs are overwritten
	Untracked Kind = "untracked" // `git clean` runs on the pathspecs, with Flags
	Reset     Kind = "reset"     // the branch of Refs, or else HEAD, moves to Source
	Branches  Kind = "branches"  // the branches of Refs are deleted
	Stashes   Kind = "stashes"   // the entries of Refs are dropped, or else all
	Worktree  Kind = "worktree"  // the linked working tree at Paths is removed
	Rewind    Kind = "rewind"    // our own rollback goes to the target Source
	Secret    Kind = "secret"    // the text of Paths is shown
)

// Threat is one thing that a call would do.
type Threat struct {
	Kind  Kind     `json:"kind"`
	Dir   string   `json:"dir,omitempty"`
	Paths []string `json:"paths,omitempty"`
	Refs  []string `json:"refs,omitempty"`
	Flags []string `json:"flags,omitempty"`
	Name  string   `json:"name,omitempty"` // a glob for base names
	// Source is the revision that takes the place of what is there.
	Source string `json:"source,omitempty"`
	Lines  string `json:"lines,omitempty"` // as in shell.Shown

	// These widen or narrow Edits.
	Staged        bool `json:"staged,omitempty"`         // the index is overwritten too
	OnlyAdded     bool `json:"only_added,omitempty"`     // only files that HEAD lacks go
	WithUntracked bool `json:"with_untracked,omitempty"` // untracked files go too
	WithIgnored   bool `json:"with_ignored,omitempty"`   // ignored files go too
	Submodules    bool `json:"submodules,omitempty"`     // changes inside submodules go too

	// UnlessBranch says that the one pathspec is a branch to switch to, if there is one of that name.
	UnlessBranch bool `json:"unless_branch,omitempty"`

	// Force removes a Worktree that has changes.
	Force bool `json:"force,omitempty"`
}

// IsRoutine reports whether the threat is an everyday act, which no rule matches unless something is at stake.
func (t Threat) IsRoutine() bool {
	isPlainRemoval := t.Kind == Worktree && !t.Force
	return isPlainRemoval || t.UnlessBranch || slices.Contains([]Kind{Files, Output, Vendored, Rewind, Secret}, t.Kind)
}

// Level says how much is at stake.
type Level string

// The levels, ascending.
const (
	Nothing   Level = ""
	Own       Level = "session" // only the session's own work, which the checkpoint holds
	Users     Level = "user"    // uncommitted work, stashes, commits or secrets that are not surely the session's
	Older     Level = "older"   // a whole folder with something older than the session
	Missing   Level = "missing" // a whole folder that is not there
	Unknown   Level = "unknown"
	NotStored Level = "unheld" // what no checkpoint holds
)

// Rank orders levels.
func (l Level) Rank() int {
	return slices.Index([]Level{Nothing, Own, Users, Older, Missing, Unknown, NotStored}, l)
}

// maxNames bounds what a finding spells out.
const maxNames = 5

// Finding is the worst that a threat would destroy.
type Finding struct {
	Level Level    `json:"level"`
	Names []string `json:"names,omitempty"` // the first few files, stashes or commits of that level
	Count int      `json:"count,omitempty"` // how many there are, named or not
	Cause string   `json:"cause,omitempty"` // why it is NotStored or Unknown
}

// Note adds one more thing that would be lost.
func (f *Finding) Note(level Level, name string) {
	f.Merge(Finding{Level: level, Names: []string{name}, Count: 1})
}

// Merge keeps the worse of two findings, or both if they have one level.
func (f *Finding) Merge(other Finding) {
	if other.Level == Nothing || other.Level.Rank() < f.Level.Rank() {
		return
	}
	if other.Level != f.Level {
		*f = Finding{Level: other.Level, Cause: other.Cause}
	}
	f.Count += other.Count
	for _, name := range other.Names {
		if slices.Contains(f.Names, name) {
			f.Count--
		} else if len(f.Names) < maxNames {
			f.Names = append(f.Names, name)
		}
	}
}
