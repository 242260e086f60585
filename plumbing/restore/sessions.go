package restore

import (
	"cmp"
	"fmt"
	"slices"

	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// sessionRequest takes back the session's own changes, from the target's step or turn on.
func (j *job) sessionRequest(now *workspace.Capture) (request, error) {
	s := j.target.Session
	if err := j.checkSession(); err != nil {
		return request{}, err
	}
	// whole goes straight to the target, over everybody's changes. all takes back each span, the unsure ones too.
	whole, err := j.checkpointRequest(now)
	if err != nil {
		return request{}, err
	}
	j.record.SessionID, j.record.PartsBefore, j.record.PartsAfter = s.ID, s.TakenBack, s.TakenBack
	spans, rewound, err := j.reachedSpans(now)
	canDoWithoutSpans := j.options.Force && j.options.Pick == nil
	if err != nil && canDoWithoutSpans {
		j.notes = []string{
			"Some steps cannot be read, so branches other than HEAD's stay where they are: " + err.Error(),
		}
		return whole, nil
	}
	if err != nil {
		return request{}, fmt.Errorf("%w; --force needs only the start of %s", err, j.target)
	}
	all, err := j.requestFor(now, spans)
	if err != nil {
		return request{}, err
	}
	all.rewound = rewound
	// With picked steps, the files of the other steps differ from the target too, but are not later work.
	if j.options.Pick == nil {
		j.later = slices.DeleteFunc(laterPaths(whole.deltas[0], all.deltas), func(path string) bool {
			return !j.selects(path)
		})
	}
	own, unsure := session.SplitUnsure(spans)
	switch {
	case j.options.Force && j.workspace.IsOutside():
		j.recordTakenBack(spans)
		all.replay = true
		return all, nil
	case j.options.Force:
		j.recordTakenBack(spans)
		if j.options.Pick != nil {
			whole.deltas[0] = whole.deltas[0].limitedTo(all.deltas)
		}
		whole.refs = cmp.Or(all.refs, whole.refs)
		return whole, nil
	case len(unsure) == 0 || j.options.Unsure == TakeUnsure:
		j.recordTakenBack(spans)
		return all, nil
	}
	j.recordTakenBack(own)
	j.ifTaken, j.unsureSpans = &all, unsure
	r, err := j.requestFor(now, own)
	r.rewound = rewound
	return r, err
}

// reachedSpans lists the target's spans that are still in place. For those that
// an earlier rollback has removed, it returns the reversed file changes instead.
func (j *job) reachedSpans(now *workspace.Capture) (inPlace []session.Span, rewound []Delta, err error) {
	query := session.Query{Objects: now.Objects, Now: now.Scanned, Wanted: j.options.Wanted(j.target)}
	spans, err := j.target.Session.Spans(query)
	j.rewoundHeads = replaceRewoundHeads(spans, j.target.Session.IsRewound)
	for _, span := range slices.Backward(spans) {
		if j.target.Session.IsRewound(span) {
			rewound = append(rewound, Delta{Files: onDisk(span.Files)}.reversed())
		}
	}
	return slices.DeleteFunc(spans, j.target.Session.IsRewound), rewound, err
}

// movesHead reports whether the session itself moved HEAD in a span.
func movesHead(span session.Span) bool { return span.OwnsHead && span.From.Head != span.To.Head }

// requestFor asks to take spans back, the newest first.
func (j *job) requestFor(now *workspace.Capture, spans []session.Span) (r request, err error) {
	r.goal = j.target.Checkpoint.State
	last, err := j.target.Session.LastMarkInTree()
	if err == nil && last.EndsTurn() {
		r.workedUntil = last.At
	}
	for _, span := range slices.Backward(spans) {
		delta := Delta{Files: onDisk(span.Files), Index: span.Index, Since: span.BeganOnDisk()}
		if j.workspace.IsOutside() {
			// An outside store's checkpoints do not list folders, so they cannot tell that one is empty.
			delta.Files = slices.DeleteFunc(delta.Files, func(c snapshot.Change) bool {
				return isFolder(c.From) || isFolder(c.To)
			})
		}
		if span.OwnsHead {
			if delta.GitFiles, err = gitFilesBetween(now.Objects, span.From, span.To); err != nil {
				return r, err
			}
		}
		r.deltas = append(r.deltas, delta.reversed())
	}
	rewinder := refRewinder{objects: now.Objects, force: j.options.Force, goal: r.goal.Head, lastSeen: now.State.Head}
	if j.target.Session.Ended() && len(spans) > 0 {
		end, err := now.Objects.ReadCheckpoint(last.Commit)
		if err != nil {
			return r, err
		}
		rewinder.lastSeen = j.rewoundHeads.current(end.Head)
	}
	r.refs, err = rewinder.rewind(spans)
	return r, err
}

func (j *job) selects(path string) bool { return j.options.Select == nil || j.options.Select(path) }

// recordTakenBack notes in the record which spans are taken back completely. If a selection or
// --keep-commits leaves part of a span, it is not noted, so that a later rollback takes back the rest.
func (j *job) recordTakenBack(spans []session.Span) {
	isLeft := func(path string) bool {
		_, inPart := j.options.Partial[path]
		return inPart || !j.selects(path)
	}
	var parts []session.Part
	incomplete := map[session.Part]bool{}
	for _, span := range spans {
		leavesGit := span.OwnsHead && j.options.Select != nil
		leavesCommits := j.options.KeepCommits && movesHead(span)
		leavesFiles := slices.ContainsFunc(span.Files, func(c snapshot.Change) bool {
			return isOfFile(c) && isLeft(c.Path)
		})
		leavesEntries := slices.ContainsFunc(span.Index, func(c snapshot.IndexChange) bool { return isLeft(c.Path) })
		part := span.Part()
		part.Picked = j.options.Select != nil
		parts = append(parts, part)
		if leavesGit || leavesCommits || leavesFiles || leavesEntries {
			incomplete[part] = true
		}
	}
	parts = slices.DeleteFunc(slices.Compact(parts), func(part session.Part) bool {
		return incomplete[part] || slices.Contains(j.record.PartsBefore, part)
	})
	j.record.PartsAfter = slices.Concat(j.record.PartsBefore, parts)
}

// checkSession fails for a session of another working tree, or one that cannot tell its own changes any more.
// For one that still runs and has no steps, it adds a refusal, so that a preview still works.
func (j *job) checkSession() error {
	s := j.target.Session
	if s.Tree() != j.workspace.Name() && !j.options.Force {
		return fmt.Errorf(
			"%s was recorded in the working tree %q; roll it back there, or give --force to restore its start here. "+
				"The session's last state is the checkpoint %s@last", j.target, cmp.Or(s.Tree(), "main"), s.ID)
	}
	if s.Partial && !j.options.Force {
		return fmt.Errorf(
			"session %s can no longer tell its own changes from others', since a checkpoint or a session "+
				"beside it was removed or left out of the backup; "+
				"`git viberevert rollback %s` previews the way to its "+
				"exact start, and --force restores a step's or a turn's", s.ID, s.CheckpointID)
	}
	last, err := s.LastMark()
	mayBeWriting := !s.Ended() && !s.IsStepwise(last)
	if err == nil && mayBeWriting {
		j.refusals = []Refusal{
			{Code: SessionActive, Message: fmt.Sprintf("session %s is still active; %s first", s.ID, s.HowToEnd())},
		}
	}
	if j.options.Force {
		return nil
	}
	return err
}

// laterPaths lists the files that differ from the target without the session's doing.
func laterPaths(whole Delta, own []Delta) (paths []string) {
	touched := historiesOf(own, filesOf)
	for _, change := range whole.Files {
		if isOfFile(change) && touched[change.Path] == nil && change.From.Class != snapshot.Ignored {
			paths = append(paths, change.Path)
		}
	}
	return paths
}
