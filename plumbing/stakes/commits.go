package stakes

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
	"viberevert/rules/stake"
)

// maxCommits bounds the commits that are looked into. More are taken for the user's.
const maxCommits = 200

// assessReset handles the commits that a reset leaves behind. If the source is not known, none counts as kept.
func (t *tree) assessReset(threat stake.Threat, found *stake.Finding) error {
	head, err := t.Repo.Head()
	if err != nil {
		return err
	}
	source := threat.Source
	for _, branch := range threat.Refs {
		head.Branch = git.BranchPrefix + branch
		if head.Commit, _, err = t.Repo.ResolveCommit(head.Branch); err != nil {
			return err
		}
		if after, isRelative := strings.CutPrefix(source, "HEAD"); isRelative || strings.HasPrefix(source, "@{") {
			source = branch + after
		}
	}
	kept, _, _ := t.Repo.ResolveCommit(source) // it may not exist until the line fetches it
	moving := strings.TrimPrefix(head.Branch, git.BranchPrefix)
	return t.assessOrphans(head.Commit, []git.ID{kept}, []string{moving}, found)
}

func (t *tree) assessBranches(names []string, found *stake.Finding) error {
	var kept []git.ID
	for _, name := range []string{"HEAD", "@{upstream}", "origin/HEAD"} {
		id, _, _ := t.Repo.ResolveCommit(name) // there may be none
		kept = append(kept, id)
	}
	if head, err := t.Repo.Head(); err != nil {
		return err
		// The line must switch away before it can delete this branch.
	} else if slices.Contains(names, strings.TrimPrefix(head.Branch, git.BranchPrefix)) {
		kept = kept[1:]
	}
	for _, name := range names {
		tip, _, err := t.Repo.ResolveCommit(git.BranchPrefix + name)
		if err == nil {
			err = t.assessOrphans(tip, kept, names, found)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// assessOrphans handles the commits of a tip that neither the kept commits nor another ref would reach.
// leaving names the branches that go or move.
func (t *tree) assessOrphans(tip git.ID, kept []git.ID, leaving []string, found *stake.Finding) error {
	if tip.IsZero() {
		return nil
	}
	commits, err := t.Repo.Orphans([]git.ID{tip}, kept, leaving, maxCommits+1)
	if err != nil || len(commits) == 0 {
		return err
	}
	if err := t.captureOnce(); err != nil {
		return err
	}
	changes := make([][]snapshot.Change, len(commits))
	for i, commit := range commits {
		if changes[i], err = t.changesOf(commit.ID); err != nil {
			return err
		}
	}
	isComplete := len(commits) <= maxCommits
	if isComplete && t.isSquashed(tip, slices.Concat(changes...), kept) {
		return nil
	}
	for i, commit := range commits {
		level := stake.Users
		if isComplete && t.workInSteps().ownsCommit(commit, changes[i]) {
			level = stake.Own
		}
		found.Note(level, "commit "+commit.ID.Short())
	}
	return nil
}

// changesOf lists the files in which a commit differs from all of its parents, or from the given ones.
func (t *tree) changesOf(commit git.ID, parents ...git.ID) (changes []snapshot.Change, err error) {
	objects := t.capture.Objects
	data, err := odb.ReadCommit(objects.Public, commit)
	if err != nil {
		return nil, err
	}
	if len(parents) == 0 {
		parents = data.Parents
	}
	var base odb.CommitData
	if len(parents) > 0 {
		if base, err = odb.ReadCommit(objects.Public, parents[0]); err != nil {
			return nil, err
		}
	}
	changes, err = objects.Diff(snapshot.Layers{Work: base.Tree}, snapshot.Layers{Work: data.Tree})
	return slices.DeleteFunc(changes, func(change snapshot.Change) bool {
		hasIt := func(parent git.ID) bool {
			blob, err := t.inCommit(parent, change.Path)
			return err == nil && blob == change.To.Blob
		}
		return change.From.Blob == change.To.Blob || slices.ContainsFunc(parents, hasIt)
	}), err
}

// isSquashed reports whether a kept commit has every changed file just as the tip does.
func (t *tree) isSquashed(tip git.ID, changes []snapshot.Change, kept []git.ID) bool {
	return len(changes) > 0 && slices.ContainsFunc(kept, func(other git.ID) bool {
		return !other.IsZero() && !slices.ContainsFunc(changes, func(change snapshot.Change) bool {
			ours, oursErr := t.inCommit(tip, change.Path)
			theirs, theirsErr := t.inCommit(other, change.Path)
			return oursErr != nil || theirsErr != nil || ours != theirs
		})
	})
}

// ownsCommit reports whether a step has written a commit, and has put only the session's work into it.
func (o *ownWork) ownsCommit(commit git.Authored, changes []snapshot.Change) bool {
	if len(o.spans) == 0 || commit.At.Before(o.session.StartedAt.Truncate(time.Second)) {
		return false
	}
	for i, span := range slices.Backward(o.spans) {
		if span.OwnsHead && slices.Contains(o.commitsOf(i), commit.ID) {
			return o.ownsChanges(i, changes)
		}
	}
	return false
}

// commitsOf lists the commits that a span has added to the branches. A span that cannot be read has added none.
func (o *ownWork) commitsOf(i int) []git.ID {
	if known, isKnown := o.addedCommits[i]; isKnown {
		return known
	}
	span := o.spans[i]
	before, beforeErr := o.capture.Objects.Branches(span.From)
	after, afterErr := o.capture.Objects.Branches(span.To)
	maps.DeleteFunc(after, func(name string, tip git.ID) bool { return before[name] == tip || !span.OwnsBranch(name) })
	o.addedCommits[i] = nil
	moved := len(after) > 0 || span.From.Head != span.To.Head
	if moved && beforeErr == nil && afterErr == nil {
		tips := append(slices.Collect(maps.Values(after)), span.To.Head.Commit)
		bases := append(slices.Collect(maps.Values(before)), span.From.Head.Commit)
		o.addedCommits[i], _ = o.Repo.CommitsBetween(tips, bases)
	}
	return o.addedCommits[i]
}

// ownsChanges reports whether what a span has committed or stashed was all the session's work.
func (o *ownWork) ownsChanges(i int, changes []snapshot.Change) bool {
	before := o.capture.Objects.View(o.spans[i].From.Files)
	return !slices.ContainsFunc(changes, func(change snapshot.Change) bool {
		if change.To.Blob.IsZero() {
			return false
		}
		if last, found := o.versionAt(change.Path, i); found && last.span == i {
			return last.isMixed
		}
		entry, err := before.At(change.Path)
		committed, commitErr := o.inCommit(o.spans[i].From.Head.Commit, change.Path)
		// A single call may have written the version, and then committed or stashed it, so that no checkpoint saw it.
		isShortLived := entry.Blob != change.To.Blob && isAsCommitted(entry.Node, committed)
		isOwn := isShortLived || o.ownedAt(change.Path, entry.Node, i)
		return err != nil || commitErr != nil || !isOwn
	})
}

func (t *tree) assessStashes(names []string, found *stake.Finding) error {
	entries, err := t.Repo.StashEntries()
	for i, entry := range entries {
		name := fmt.Sprintf("stash@{%d}", i)
		// A name of another form, such as one with a date, may mean any entry.
		means := func(given string) bool { return given == name || strings.Trim(given, "0123456789}") != "stash@{" }
		isMeant := len(names) == 0 || slices.ContainsFunc(names, means)
		if isMeant && err == nil {
			err = t.assessStash(name, entry, found)
		}
	}
	return err
}

func (t *tree) assessStash(name string, entry git.ID, found *stake.Finding) error {
	if err := t.captureOnce(); err != nil {
		return err
	}
	changes, err := t.changesOfStash(entry)
	if err != nil {
		return err
	}
	isOnlyHere := func(change snapshot.Change) bool {
		present, err := t.at(change.Path)
		return err != nil || present.Blob != change.To.Blob
	}
	switch span := t.workInSteps().spanOfStash(entry); {
	case !slices.ContainsFunc(changes, isOnlyHere): // it has been applied
	case span >= 0 && t.workInSteps().ownsChanges(span, changes):
		found.Note(stake.Own, name)
	default:
		found.Note(stake.Users, name)
	}
	return nil
}

// changesOfStash lists the entry's changes to tracked files, and its untracked ones.
func (t *tree) changesOfStash(entry git.ID) ([]snapshot.Change, error) {
	data, err := odb.ReadCommit(t.capture.Objects.Public, entry)
	if err != nil || len(data.Parents) < 2 {
		return nil, fmt.Errorf("the stash entry %s cannot be read", entry.Short())
	}
	changes, err := t.changesOf(entry, data.Parents[0])
	if err != nil || len(data.Parents) == 2 {
		return changes, err
	}
	untracked, err := t.changesOf(data.Parents[2])
	return append(changes, untracked...), err
}
