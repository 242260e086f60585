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

// headEntries tells of a move of HEAD: the commits that were made meanwhile, after any switch, reset or pull.
func (h *History) headEntries(passage *session.Passage, share session.Share) (entries []*Entry) {
	move, start := share.Move, passage.From.At.Unix()
	add := func(kind Kind, id git.ID, commit odb.CommitData) *Entry {
		e := passageEntry(kind, passage)
		if share.By != nil {
			step := stepEntry(share.By, share.Turn, share.Step)
			e.Of, e.SessionID, e.Turn, e.Step, e.Prompt = step.Of, step.SessionID, step.Turn, step.Step, step.Prompt
			e.Agent = step.Agent
		}
		subject, _, _ := strings.Cut(commit.Message, "\n")
		e.Commit, e.Text, e.Branch = id, secrets.Mask(subject), BranchName(move.To.Branch)
		e.Before, e.TakenBack = "", share.TakenBack
		entries = append(entries, e)
		return e
	}
	id := move.To.Commit
	for !id.IsZero() && id != move.From.Commit {
		commit, err := odb.ReadCommit(h.workspace.Public, id)
		isOlder := err != nil || commit.Time.Unix() < start
		if isOlder || len(entries) == maxCommitEntries || h.isAncestor(id, move.From.Commit, start) {
			// An amended commit stands on an older one too, and needs no row for that.
			if len(entries) == 0 || move.From.Branch != move.To.Branch {
				add(HeadEntry, id, commit)
			}
			break
		}
		if e := add(CommitEntry, id, commit); commit.Time.Before(e.At) {
			e.At = commit.Time
		}
		id = firstParent(commit)
	}
	if len(entries) == 0 {
		commit, _ := odb.ReadCommit(h.workspace.Public, id) // an unborn branch has none
		add(HeadEntry, id, commit)
	}
	if last := len(entries) - 1; last > 0 && entries[last].Kind == HeadEntry {
		entries[last].At = entries[last-1].At
	}
	slices.Reverse(entries)
	return entries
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

// isAncestor looks among the first parents that are no older than a time, which commits keep only to the second.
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
