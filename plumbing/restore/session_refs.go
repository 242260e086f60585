package restore

import (
	"cmp"
	"maps"
	"slices"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
)

// refRewinder works out the ref moves that undo a session's spans. They cover HEAD, and each
// branch that the session moved or deleted. A branch that the session made stays.
type refRewinder struct {
	objects snapshot.Objects
	force   bool
	goal    git.Head // at the target
	// lastSeen is HEAD when the session ended, or now if it is open.
	lastSeen git.Head

	refs     RefDelta
	branches map[string]BranchChange
	// original is each changed file's blob before the session first changed it.
	original map[string]git.ID
}

// rewind returns the moves that take back the spans, which begin with the oldest.
func (w *refRewinder) rewind(spans []session.Span) (*RefDelta, error) {
	if len(spans) == 0 {
		return nil, nil
	}
	// Commits that the user made before the session's first change stay.
	base := spans[0].From.Head
	if w.force {
		base = w.goal
	}
	w.refs, w.branches, w.original = RefDelta{From: base, To: base}, map[string]BranchChange{}, map[string]git.ID{}
	for _, span := range spans {
		if !w.force && !w.advanceOverUsersCommits(span.From.Head) {
			// Somebody else's commits are in the way. HEAD is then not where this expects it, so the plan refuses.
			return refsStayingAt(w.refs.To), nil
		}
		if err := w.add(span); err != nil {
			return nil, err
		}
	}
	if !w.force {
		w.advanceOverUsersCommits(w.lastSeen)
	}
	return w.finish(), nil
}

// rewoundHeads maps each HEAD that an earlier rollback took back to the HEAD that replaced it.
type rewoundHeads map[git.Head]git.Head

func (r rewoundHeads) current(head git.Head) git.Head { return cmp.Or(r[head], head) }

// replaceRewoundHeads gives the spans, oldest first, the HEADs that they would have had without the moves that
// are taken back. A move bears only on the spans after it, since HEAD may have been in the same place before.
func replaceRewoundHeads(spans []session.Span, isRewound func(session.Span) bool) rewoundHeads {
	heads := rewoundHeads{}
	for i, span := range spans {
		switch {
		case !movesHead(span):
			spans[i].From.Head, spans[i].To.Head = heads.current(span.From.Head), heads.current(span.To.Head)
		case isRewound(span):
			heads[span.To.Head] = heads.current(span.From.Head)
		default:
			delete(heads, span.To.Head)
		}
	}
	return heads
}

// advanceOverUsersCommits moves the rollback's base up to commits that somebody else has made, so that they stay.
// It reports false, and moves nothing, unless all of these hold:
//   - the session has not moved HEAD yet;
//   - the branch is the same;
//   - the new commits contain none of the session's work.
func (w *refRewinder) advanceOverUsersCommits(head git.Head) bool {
	if head == w.refs.From {
		return true
	}
	if w.refs.From != w.refs.To || head.Branch != w.refs.From.Branch {
		return false
	}
	before, beforeErr := w.committedFiles(w.refs.From)
	after, afterErr := w.committedFiles(head)
	if cmp.Or(beforeErr, afterErr) != nil {
		return false
	}
	for name, original := range w.original {
		was, wasErr := before.At(name)
		is, isErr := after.At(name)
		hasSessionsWork := is.Blob != was.Blob && is.Blob != original
		if hasSessionsWork || cmp.Or(wasErr, isErr) != nil {
			return false
		}
	}
	w.refs.From, w.refs.To = head, head
	return true
}

func (w *refRewinder) committedFiles(head git.Head) (*snapshot.View, error) {
	if head.Commit.IsZero() {
		return w.objects.View(snapshot.Layers{}), nil
	}
	commit, err := odb.ReadCommit(w.objects.Public, head.Commit)
	return w.objects.View(snapshot.Layers{Work: commit.Tree}), err
}

// add takes in the next span: its moves of HEAD and branches, and the files that it changed.
func (w *refRewinder) add(span session.Span) error {
	for _, change := range onDisk(span.Files) {
		if _, known := w.original[change.Path]; !known {
			w.original[change.Path] = change.From.Blob
		}
	}
	if span.OwnsHead || w.force {
		w.refs.From = span.To.Head
	}
	if !span.OwnsHead {
		return nil
	}
	before, beforeErr := w.objects.Branches(span.From)
	after, afterErr := w.objects.Branches(span.To)
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after)) {
		// A state from another machine knows only the branch that HEAD was on.
		_, isKnown := after[name]
		isUnknown := span.To.Foreign && !isKnown
		if before[name] != after[name] && !isUnknown && span.OwnsBranch(name) {
			w.addMove(name, before[name], after[name])
		}
	}
	return cmp.Or(beforeErr, afterErr)
}

// addMove notes that the session moved a branch. If somebody else has moved it since the
// session's previous move, the branch goes back only to where they left it.
func (w *refRewinder) addMove(name string, before, after git.ID) {
	branch, hasMoved := w.branches[name]
	if hasMoved && branch.From == after {
		return
	}
	if !hasMoved || branch.From != before {
		branch = BranchChange{Name: name, To: before}
	}
	branch.From = after
	w.branches[name] = branch
}

// finish adds the branches that HEAD is on before and after, and leaves new branches where they are.
func (w *refRewinder) finish() *RefDelta {
	for _, head := range []git.Head{w.refs.From, w.refs.To} {
		branch, hasMoved := w.branches[head.Branch]
		if !hasMoved {
			branch = BranchChange{Name: head.Branch, From: head.Commit, To: head.Commit}
		}
		if head == w.refs.To {
			branch.To = head.Commit
		}
		w.branches[head.Branch] = branch
	}
	delete(w.branches, "")
	for _, name := range slices.Sorted(maps.Keys(w.branches)) {
		branch := w.branches[name]
		if isNew := branch.To.IsZero() && name != w.refs.To.Branch; isNew {
			branch.To = branch.From
		}
		w.refs.Branches = append(w.refs.Branches, branch)
	}
	return &w.refs
}
