package stakes

import (
	"slices"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
)

// ownWork follows each file through the spans that are surely the session's. A span only says who made a
// change. ownWork says whether the resulting file still has uncommitted work of anybody else in it.
type ownWork struct {
	*tree
	spans    []session.Span
	versions map[string][]version
	// othersContent is the uncommitted work of others that the session has moved or overwritten.
	othersContent map[git.ID]bool
	movedOthers   bool             // some of that content is no longer at its path
	start         *snapshot.View   // the files when the session began
	addedCommits  map[int][]git.ID // by span
}

// version is a file as a span left it.
type version struct {
	span         int
	before, node snapshot.Node
	isMixed      bool // it grew from uncommitted work that is not the session's
	isCommitted  bool // it equalled HEAD's
	isNew        bool // the session made the path
}

// workInSteps reads the session step by step, which costs time for each.
func (t *tree) workInSteps() *ownWork {
	if t.stepwiseWork == nil {
		t.stepwiseWork = t.readWork(false)
	}
	return t.stepwiseWork
}

// workOn returns the session's work as far as one path needs it. Joining the steps is much faster, so it
// reads them singly only if the path has work of others in it, or such work may have been moved there.
func (t *tree) workOn(path string) *ownWork {
	if t.joinedWork == nil {
		t.joinedWork = t.readWork(true)
	}
	last, _ := t.joinedWork.versionAt(path, len(t.joinedWork.spans))
	if last.isMixed || t.joinedWork.movedOthers {
		return t.workInSteps()
	}
	return t.joinedWork
}

// readWork reads the session's spans. If that fails, the session owns nothing, and all counts as the user's.
func (t *tree) readWork(joined bool) *ownWork {
	work := &ownWork{
		tree: t, versions: map[string][]version{}, othersContent: map[git.ID]bool{}, addedCommits: map[int][]git.ID{},
	}
	if t.session == nil || !slices.Contains(t.session.Trees(), t.Name()) || t.captureOnce() != nil {
		return work
	}
	if err := work.readSpans(joined); err != nil {
		work.spans, work.versions = nil, nil
	}
	return work
}

func (o *ownWork) readSpans(joined bool) error {
	objects := o.capture.Objects
	spans, err := o.session.In(o.Name()).Spans(session.Query{Objects: objects, Now: o.capture.Scanned, Joined: joined})
	if err != nil {
		return err
	}
	o.spans, _ = session.SplitUnsure(spans)
	for i := range o.spans {
		if err := o.follow(i); err != nil {
			return err
		}
	}
	marks, err := o.session.Marks()
	first := slices.IndexFunc(marks, func(mark session.Mark) bool { return o.session.TreeOf(mark) == o.Name() })
	if err != nil || first < 0 {
		return err
	}
	start, err := objects.ReadCheckpoint(marks[first].Commit)
	if err == nil {
		o.start = objects.View(start.Files)
	}
	return err
}

// follow adds the versions that span i has left.
func (o *ownWork) follow(i int) error {
	span := o.spans[i]
	poppedOthers, err := o.popsOthersStash(i)
	if err != nil {
		return err
	}
	next := make([]version, len(span.Files))
	for n, change := range span.Files {
		if next[n], err = o.versionAfter(i, change); err != nil {
			return err
		}
	}
	for n, change := range span.Files {
		isMovedHere := o.othersContent[change.To.Content] && !next[n].isCommitted
		next[n].isMixed = next[n].isMixed || isMovedHere || poppedOthers
		o.versions[change.Path] = append(o.versions[change.Path], next[n])
	}
	return nil
}

func (o *ownWork) versionAfter(i int, change snapshot.Change) (version, error) {
	before, err := o.inCommit(o.spans[i].From.Head.Commit, change.Path)
	if err != nil {
		return version{}, err
	}
	after, err := o.inCommit(o.spans[i].To.Head.Commit, change.Path)
	next := version{span: i, before: change.From, node: change.To, isCommitted: isAsCommitted(change.To, after)}
	last, isKnown := o.versionAt(change.Path, i)
	goesOn := isKnown && isSame(last.node, change.From)
	wasSafe := change.From.Kind == snapshot.Absent || isAsCommitted(change.From, before)
	switch {
	case !goesOn:
		next.isMixed, next.isNew = !wasSafe, change.From.Kind == snapshot.Absent
	case wasSafe && !last.isCommitted: // it has been committed since
		next.isNew = last.isNew
	default: // work that was put aside, as by a stash, may come back
		next.isMixed, next.isNew = last.isMixed, last.isNew
	}
	if next.isMixed && !wasSafe && change.From.HasContent() && !isEmptyFile(change.From) {
		o.othersContent[change.From.Content] = true
		o.movedOthers = o.movedOthers || change.To.Kind == snapshot.Absent
	}
	return next, err
}

func isEmptyFile(node snapshot.Node) bool {
	return node.Content == odb.Hash(node.Content.Format(), odb.Blob, nil)
}

func isSame(a, b snapshot.Node) bool { return a.Kind == b.Kind && a.Content == b.Content }

// isAsCommitted reports whether a path is as a commit has it, which may be not at all.
func isAsCommitted(node snapshot.Node, committed git.ID) bool {
	if node.Kind == snapshot.Absent {
		return committed.IsZero()
	}
	return !node.Guarded && !node.Blob.IsZero() && node.Blob == committed
}

// inCommit returns the blob that a commit has at a path, or zero.
func (t *tree) inCommit(commit git.ID, path string) (git.ID, error) {
	if commit.IsZero() {
		return git.ID{}, nil
	}
	if t.commits[commit] == nil {
		data, err := odb.ReadCommit(t.capture.Objects.Public, commit)
		if err != nil {
			return git.ID{}, err
		}
		t.commits[commit] = t.capture.Objects.View(snapshot.Layers{Work: data.Tree})
	}
	entry, err := t.commits[commit].At(path)
	return entry.Blob, err
}

// versionAt returns the last version of a path that the spans up to and including this one have left.
func (o *ownWork) versionAt(path string, span int) (_ version, found bool) {
	for _, v := range slices.Backward(o.versions[path]) {
		if v.span <= span {
			return v, true
		}
	}
	return version{}, false
}

// owns reports whether all that is uncommitted in a file is the session's work.
func (o *ownWork) owns(path string, node snapshot.Node) bool {
	return o.ownedAt(path, node, len(o.spans))
}

func (o *ownWork) ownedAt(path string, node snapshot.Node, span int) bool {
	last, found := o.versionAt(path, span)
	return found && isSame(last.node, node) && !last.isMixed
}

// ownsBlob reports whether an earlier version of a file, such as a staged one, is the session's work.
func (o *ownWork) ownsBlob(path string, blob git.ID) bool {
	return slices.ContainsFunc(o.versions[path], func(v version) bool { return v.node.Blob == blob && !v.isMixed })
}

// made reports whether the session has created a file, and nobody else has had a hand in it.
func (o *ownWork) made(path string, node snapshot.Node) bool {
	return o.owns(path, node) && o.created(path) && !o.existedAtStart(path)
}

func (o *ownWork) created(path string) bool {
	versions := o.versions[path]
	return len(versions) > 0 && versions[0].isNew
}

func (o *ownWork) existedAtStart(path string) bool {
	if o.start == nil {
		return true
	}
	entry, err := o.start.At(path)
	return err != nil || entry.Kind != snapshot.Absent
}

// popsOthersStash reports whether a span takes an entry off the stash that the session has not made.
func (o *ownWork) popsOthersStash(i int) (bool, error) {
	_, removed, err := o.stashChanges(i)
	return slices.ContainsFunc(removed, func(entry git.ID) bool { return o.spanOfStash(entry) < 0 }), err
}

func (o *ownWork) stashChanges(i int) (added, removed []git.ID, err error) {
	span := o.spans[i]
	if span.From.Local.GitFiles == span.To.Local.GitFiles || !span.OwnsHead {
		return nil, nil, nil
	}
	changes, err := o.capture.Objects.DiffGitFiles(span.From.Local, span.To.Local)
	for _, change := range changes {
		switch entry, isStash := git.StashedCommit(change.Path); {
		case isStash && change.From.Kind == snapshot.Absent:
			added = append(added, entry)
		case isStash && change.To.Kind == snapshot.Absent:
			removed = append(removed, entry)
		}
	}
	return added, removed, err
}

// spanOfStash finds the span that made an entry, or returns -1.
func (o *ownWork) spanOfStash(entry git.ID) int {
	for i := range o.spans {
		if added, _, _ := o.stashChanges(i); slices.Contains(added, entry) { // a span that cannot be read made none
			return i
		}
	}
	return -1
}

// grewFrom reports whether only the session has changed a file from one version to the present one.
func (o *ownWork) grewFrom(path string, from, present snapshot.Node) bool {
	for _, v := range slices.Backward(o.versions[path]) {
		if !isSame(v.node, present) {
			return false
		}
		if present = v.before; isSame(present, from) {
			return true
		}
	}
	return false
}
