package timeline

import (
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/rules/secrets"
)

// maxCommitEntries bounds the rows for one move of HEAD.
const maxCommitEntries = 50

// headEntries lists a move of HEAD, oldest first: any switch, reset or pull, and then the commits that were made.
func (h *History) headEntries(passage *session.Passage, share session.Share) (entries []*Entry) {
	move, start := share.Move, passage.From.At.Unix()
	made, below := h.commitsMade(move, start)
	for _, commit := range made {
		e := headEntry(CommitEntry, passage, share, commit)
		if commit.Time.Before(e.At) {
			e.At = commit.Time
		}
		entries = append(entries, e)
	}
	// An amended commit stands on an older one too, and needs no row for that.
	standsOnOlder := !below.id.IsZero() && below.id != move.From.Commit
	hasSwitched := standsOnOlder && move.From.Branch != move.To.Branch
	if len(made) == 0 || hasSwitched {
		e := headEntry(HeadEntry, passage, share, below)
		if len(entries) > 0 {
			e.At = entries[len(entries)-1].At
		}
		entries = append(entries, e)
	}
	slices.Reverse(entries)
	return entries
}

// namedCommit is a commit with its id. Its data is zero if it cannot be read.
type namedCommit struct {
	id git.ID
	odb.CommitData
}

// commitsMade lists the commits that a move has added since a time, newest first, and the commit below them.
func (h *History) commitsMade(move session.HeadMove, since int64) (made []namedCommit, below namedCommit) {
	for id := move.To.Commit; !id.IsZero(); {
		data, err := odb.ReadCommit(h.workspace.Public, id)
		commit := namedCommit{id, data}
		isOlder := err != nil || commit.Time.Unix() < since
		if isOlder || len(made) == maxCommitEntries || h.isAncestor(id, move.From.Commit, since) {
			return made, commit
		}
		made, id = append(made, commit), firstParent(data)
	}
	return made, namedCommit{}
}

func headEntry(kind Kind, passage *session.Passage, share session.Share, commit namedCommit) *Entry {
	e := passageEntry(kind, passage)
	if share.By != nil {
		step := stepEntry(share.By, share.Turn, share.Step)
		e.Of, e.SessionID, e.Agent = step.Of, step.SessionID, step.Agent
		e.Turn, e.Step, e.Prompt = step.Turn, step.Step, step.Prompt
	}
	subject, _, _ := strings.Cut(commit.Message, "\n")
	e.Commit, e.Text, e.Branch = commit.id, secrets.Mask(subject), BranchName(share.Move.To.Branch)
	e.Before, e.TakenBack = "", share.TakenBack
	return e
}

// Committed lists what the commit of an entry changed in its first parent.
func (h *History) Committed(e *Entry) ([]snapshot.Change, error) {
	commit, err := odb.ReadCommit(h.workspace.Public, e.Commit)
	var parent odb.CommitData
	if id := firstParent(commit); err == nil && !id.IsZero() {
		parent, err = odb.ReadCommit(h.workspace.Public, id)
	}
	if err != nil {
		return nil, err
	}
	return h.Objects().Diff(snapshot.Layers{Work: parent.Tree}, snapshot.Layers{Work: commit.Tree})
}

// isAncestor reports whether id is the commit `of` or one of its first parents, back to a time.
// Commits keep only seconds, so one that looks new may be from just before the passage.
func (h *History) isAncestor(id, of git.ID, since int64) bool {
	for range maxCommitEntries {
		if of == id || of.IsZero() {
			break
		}
		commit, err := odb.ReadCommit(h.workspace.Public, of)
		if err != nil || commit.Time.Unix() < since {
			break
		}
		of = firstParent(commit)
	}
	return of == id
}

func firstParent(commit odb.CommitData) git.ID {
	if len(commit.Parents) == 0 {
		return git.ID{}
	}
	return commit.Parents[0]
}

// BranchName is a branch's ref as people write it.
func BranchName(ref string) string { return strings.TrimPrefix(ref, "refs/heads/") }
