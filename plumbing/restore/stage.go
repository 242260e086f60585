package restore

import (
	"cmp"
	"errors"
	"slices"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
)

// Stage merges what a step, a turn or a session changed into the index. No file is touched.
func Stage(w *workspace.Workspace, of target.Target, options Options) (*Receipt, error) {
	if of.Session == nil || of.Before {
		return nil, errors.New("a checkpoint or a moment has no changes of its own; name a step, a turn or a session")
	}
	if options.Select == nil {
		options.Select = everyPath
	}
	j, end, err := beginFreshJob(w, Staging, options)
	if err != nil {
		return nil, err
	}
	defer end()
	j.request = j.stageRequest
	return j.runOn(of)
}

// stageRequest turns the target's changes of files into changes of the index.
func (j *job) stageRequest(now *workspace.Capture) (request, error) {
	j.left, j.unsure = nil, nil
	spans, err := j.spansToStage(now)
	if err != nil {
		return request{}, err
	}
	var delta Delta
	for _, change := range onDisk(session.NetChanges(now.Objects, spans)) {
		if !isOfFile(change) || !j.selects(change.Path) {
			continue
		}
		if reason := whyNotStaged(change); reason != "" {
			j.left = append(j.left, Left{Path: change.Path, Reason: reason})
			continue
		}
		staged := snapshot.IndexChange{Path: change.Path}
		if staged.From, err = j.entryOf(now.Objects, change.Path, change.From); err != nil {
			return request{}, err
		}
		if staged.To, err = j.entryOf(now.Objects, change.Path, change.To); err != nil {
			return request{}, err
		}
		delta.Index = append(delta.Index, staged)
	}
	return request{deltas: []Delta{delta}, goal: now.State, replay: j.options.Force}, nil
}

// spansToStage picks the target's spans, and lists in j.unsure what it leaves out as unsure.
func (j *job) spansToStage(now *workspace.Capture) ([]session.Span, error) {
	s := j.target.Session
	spans, err := s.Spans(session.Query{Objects: now.Objects, Now: now.Scanned, Wanted: j.target.Contains})
	if err != nil {
		return nil, err
	}
	// A step that is named by its number is staged even if a rollback has taken it back.
	if j.target.Step == 0 {
		spans = slices.DeleteFunc(spans, s.IsTakenBack)
	}
	if j.options.Unsure == TakeUnsure {
		return spans, nil
	}
	own, unsure := session.SplitUnsure(spans)
	describe := describerOf(unsure)
	for _, name := range session.ChangedPaths(now.Objects, unsure) {
		if j.selects(name) {
			j.unsure = append(j.unsure, describe(name, AddToIndex))
		}
	}
	return own, nil
}

// whyNotStaged is empty unless `git add` would not take a change either, or its content is not stored.
func whyNotStaged(change snapshot.Change) string {
	switch {
	case change.From.Class == snapshot.Ignored || change.To.Class == snapshot.Ignored:
		return "ignored"
	case change.From.Class == snapshot.Nested || change.To.Class == snapshot.Nested:
		return "in another repository"
	case change.From.Kind == snapshot.NotStored || change.To.Kind == snapshot.NotStored:
		return "no checkpoint holds it"
	}
	return ""
}

// entryOf is the index entry that `git add` would make of a version of a file.
func (j *job) entryOf(objects snapshot.Objects, path string, node snapshot.Node) ([]git.IndexEntry, error) {
	if !node.HasContent() {
		return nil, nil
	}
	entry := git.IndexEntry{Path: path, ID: node.Blob, Mode: cmp.Or(node.Mode, node.ModeOnDisk())}
	if node.Content == node.Blob && node.Pieces.IsZero() {
		return []git.IndexEntry{entry}, nil
	}
	// The checkpoint has only its exact bytes, which git converts as its attributes say.
	content, err := objects.ReadContent(node)
	if err == nil {
		entry.ID, err = j.workspace.Repo.StoreAs(path, content)
	}
	return []git.IndexEntry{entry}, err
}
