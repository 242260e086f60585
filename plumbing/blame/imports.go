package blame

import (
	"slices"
	"strings"
	"unicode"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/timeline"
)

// maxOwnCommits is how many commits of one step are looked at.
const maxOwnCommits = 200

// mayBringBack reports whether a revision may restore old lines, as a checkout, a merge or an undo does.
// Otherwise an agent that writes a line is its author, even if an earlier attempt had the same line.
func mayBringBack(commits odb.Reader, revision *timeline.Revision) bool {
	if revision == nil || revision.By == nil || importsCommits(commits, revision) {
		return true
	}
	return runsGit(revision, "checkout", "restore", "stash", "reset", "revert", "merge", "cherry-pick", "viberevert")
}

// cameWithCommit reports whether a step only pulled, merged or checked out a line that was committed before it.
func cameWithCommit(commits odb.Reader, written *timeline.Revision, committed *git.Authorship) bool {
	if committed == nil || !importsCommits(commits, written) {
		return false
	}
	// Commits keep only seconds. For a commit from the second in which the step began, its command decides.
	if began := written.Passage.From.At.Unix(); committed.At.Unix() != began {
		return committed.At.Unix() < began
	}
	return namesImport(written) && !runsGit(written, "commit")
}

// importsCommits reports whether HEAD moved during a step in another way than by committing or amending.
func importsCommits(commits odb.Reader, step *timeline.Revision) bool {
	if !step.MovedHead {
		return false
	}
	if namesImport(step) {
		return true
	}
	before, _ := odb.ReadCommit(commits, step.Move.From.Commit) // an unborn branch has none
	id := step.Move.To.Commit
	for made := 0; made < maxOwnCommits && id != step.Move.From.Commit; made++ {
		commit, err := odb.ReadCommit(commits, id)
		if err != nil || len(commit.Parents) > 1 || commit.Time.Unix() < step.Passage.From.At.Unix() {
			return true
		}
		if amends := slices.Equal(commit.Parents, before.Parents); amends {
			return false
		}
		if len(commit.Parents) == 0 {
			return true
		}
		id = commit.Parents[0]
	}
	return id != step.Move.From.Commit
}

// namesImport reports whether a step's command is one that can bring in commits.
func namesImport(step *timeline.Revision) bool {
	return runsGit(step, "rebase", "merge", "pull", "switch", "checkout", "cherry-pick", "reset")
}

// runsGit reports whether a step's command names git, and one of some subcommands.
func runsGit(step *timeline.Revision, subcommands ...string) bool {
	words := strings.FieldsFunc(timeline.EntryOf(step.Passage, step.Share).Command, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(";&|()/'\"", r)
	})
	isWanted := func(word string) bool { return slices.Contains(subcommands, word) }
	return slices.Contains(words, "git") && slices.ContainsFunc(words, isWanted)
}
