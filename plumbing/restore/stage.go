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

const stageConflictMessage = "the changes of these files build on others that are not staged. " +
	"Stage those first, or give --force to stage each file as it was afterwards"

// Stage lays what a step, a turn or a session changed over the index, by three-way merge. No file is touched.
func Stage(w *workspace.Workspace, of target.Target, options Options) (*Receipt, error) {
	if of.Session == nil || of.Before {
		return nil, errors.New("a checkpoint or a moment has no changes of its own; name a step, a turn or a session")
	}
	if options.Select == nil {
		options.Select = func(string) bool { return true }
	}
	stager := &stager{repo: w.Repo, of: of, options: options}
	receipt, err := runAlone(w, Staging, of, options, stager.request)
	if err != nil {
		return nil, err
	}
	for i, failure := range receipt.Failures {
		if failure.Message == conflictMessage {
			receipt.Failures[i].Message = stageConflictMessage
		}
	}
	for i, result := range receipt.Results {
		if result.Action == Restage {
			receipt.Results[i].Action, receipt.Results[i].Reason = AddToIndex, ""
		}
	}
	receipt.Results, receipt.Unsure = append(receipt.Results, stager.ignored...),
		append(receipt.Unsure, stager.unsure...)
	return receipt, nil
}

// stager turns a target's changes of files into changes of the index.
type stager struct {
	repo    *git.Repo
	of      target.Target
	options Options
	// These are what it leaves out.
	ignored []Result
	unsure  []UnsureChange
}

func (s *stager) request(now *workspace.Capture) (request, error) {
	s.ignored, s.unsure = nil, nil
	spans, err := s.of.Session.Spans(session.Query{Objects: now.Objects, Now: now.Scanned, Wanted: s.of.Contains})
	if err != nil {
		return request{}, err
	}
	if s.of.Step == 0 {
		spans = slices.DeleteFunc(spans, s.of.Session.IsTakenBack)
	}
	if s.options.Unsure != TakeUnsure {
		var doubtful []session.Span
		spans, doubtful = session.SplitUnsure(spans)
		for _, name := range slices.DeleteFunc(session.ChangedPaths(now.Objects, doubtful), s.isLeftOut) {
			s.unsure = append(s.unsure, UnsureChange{
				Path: name, Action: AddToIndex, Step: doubtful[0].Step, Reason: doubtful[0].Doubt,
			})
		}
	}
	var delta Delta
	for _, change := range onDisk(session.NetChanges(now.Objects, spans)) {
		isFile := change.From.HasContent() || change.To.HasContent()
		if !isFile || s.isLeftOut(change.Path) || s.skips(change) {
			continue
		}
		staged := snapshot.IndexChange{Path: change.Path}
		if staged.From, err = s.entryOf(now.Objects, change.Path, change.From); err != nil {
			return request{}, err
		}
		if staged.To, err = s.entryOf(now.Objects, change.Path, change.To); err != nil {
			return request{}, err
		}
		delta.Index = append(delta.Index, staged)
	}
	return request{deltas: []Delta{delta}, goal: now.State, replay: s.options.Force}, nil
}

func (s *stager) isLeftOut(path string) bool { return !s.options.Select(path) }

// skips names a change that `git add` would not take either.
func (s *stager) skips(change snapshot.Change) bool {
	var reason string
	switch {
	case change.From.Class == snapshot.Ignored || change.To.Class == snapshot.Ignored:
		reason = "ignored"
	case change.From.Class == snapshot.Nested || change.To.Class == snapshot.Nested:
		reason = "in another repository"
	case change.From.Kind == snapshot.NotStored || change.To.Kind == snapshot.NotStored:
		reason = "no checkpoint holds it"
	default:
		return false
	}
	s.ignored = append(s.ignored, Result{Path: change.Path, Outcome: SkippedExcluded, Action: Keep, Reason: reason})
	return true
}

// entryOf is the index entry that `git add` would make of a version of a file.
func (s *stager) entryOf(objects snapshot.Objects, path string, node snapshot.Node) ([]git.IndexEntry, error) {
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
		entry.ID, err = s.repo.StoreAs(path, content)
	}
	return []git.IndexEntry{entry}, err
}
