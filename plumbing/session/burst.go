package session

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// A watch learns of a step only when it is over, so until then the step has no mark. Whoever adds the watch's
// next mark (the watch itself, `end` or a rollback) first adds the mark for that step's start.

// Burst is what has changed since a watch's last mark, and is no other session's.
type Burst struct {
	Files []snapshot.Change
	// Git is the state without its files, if the index, HEAD or a branch has changed.
	Git snapshot.State
	// othersSince, unless zero, is the time of the checkpoint before the first change of another session.
	othersSince time.Time
}

// NeedsMark reports whether the changes have counted as other sessions' for a long time. A mark
// then lets the watch take over from a call that never reported its end.
func (b Burst) NeedsMark() bool {
	return !b.othersSince.IsZero() && time.Since(b.othersSince) > longestSilentCall
}

// Peek reads the working tree as the mark after last would, and stores nothing.
func (s *Session) Peek(last Mark) (*workspace.Capture, error) { return s.peekAfter(s.workspace, last) }

func (s *Session) peekAfter(w *workspace.Workspace, last Mark) (*workspace.Capture, error) {
	settings, err := s.frozenConfig()
	if err != nil {
		return nil, err
	}
	budget := largeLimit(settings) - last.LargeBytes
	return w.Peek(workspace.CaptureOptions{
		Rules: settings.Rollback, FollowUp: true, Step: true, LargeBudget: &budget,
	})
}

// BurstUpTo lists what a watch would record as its next step.
func (s *Session) BurstUpTo(now *workspace.Capture, last Mark) (burst Burst, err error) {
	spans, othersSince, err := s.spansSince(last, now)
	for _, span := range spans {
		burst.Files = append(burst.Files, filterInPlace(span.Files, isWorthAStep)...)
		if span.OwnsHead || len(span.Index) > 0 {
			burst.Git = snapshot.State{Head: span.To.Head, Index: span.To.Index, Local: span.To.Local}
		}
	}
	burst.othersSince = othersSince
	return burst, err
}

// isWorthAStep is false for build output and logs that are not stored. Unlike isWork, it
// counts a new ignored file, which only a checkpoint can protect.
func isWorthAStep(change snapshot.Change) bool {
	isNewAndStored := change.From.Kind == snapshot.Absent && change.To.HasContent()
	return isNewAndStored || isWork(change)
}

// spansSince lists the spans of a watch after its last mark that call for a step.
func (s *Session) spansSince(last Mark, now *workspace.Capture) (own []Span, othersSince time.Time, err error) {
	intervals, err := s.intervals([]Mark{last})
	if err != nil {
		return nil, othersSince, err
	}
	reader := s.newSpanReader(Query{Objects: now.Objects, Now: now.Scanned})
	for _, i := range filterInPlace(intervals, reader.needs) {
		spans, err := reader.spans(i)
		if err != nil {
			return nil, othersSince, err
		}
		for _, span := range spans {
			span.OwnsHead = span.OwnsHead && !s.onlyOtherTreesMoved(now.Objects, span)
			if !span.changesAnything() && !slices.ContainsFunc(span.Files, isWorthAStep) {
				continue
			}
			if reader.wants(span) {
				own = append(own, span)
			} else if othersSince.IsZero() {
				othersSince = span.Began()
			}
		}
	}
	return own, othersSince, nil
}

// onlyOtherTreesMoved reports whether all that git did in a span was to the branches of other working trees.
func (s *Session) onlyOtherTreesMoved(objects snapshot.Objects, span Span) bool {
	if span.From.Head != span.To.Head || span.From.Local.GitFiles != span.To.Local.GitFiles {
		return false
	}
	before, beforeErr := objects.Branches(span.From)
	after, afterErr := objects.Branches(span.To)
	for _, name := range slices.Concat(span.interval.from.Elsewhere, s.workspace.Repo.BranchesElsewhere()) {
		delete(before, name)
		delete(after, name)
	}
	return cmp.Or(beforeErr, afterErr) == nil && maps.Equal(before, after)
}

// RecordBurst takes a checkpoint for a watch, which ends a step if anything of its own has changed.
func (s *Session) RecordBurst() error {
	unlock, err := s.workspace.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	if err := s.Reload(); err != nil || s.Ended() {
		return err
	}
	recent, err := s.recentMarks()
	if err != nil {
		return err
	}
	mark := Mark{Kind: AfterMark}
	if recent[len(recent)-1].Kind == RollbackMark {
		mark.Kind = RolledBackMark // the rollback was killed, or it would have added this mark itself
	}
	return s.addMark(recent, mark)
}

// burstStart returns the mark that begins the step which a watch's next mark ends, or nil if there is no such step.
// The mark has the checkpoint from just before the step's first change, which may be another session's.
func (s *Session) burstStart(now *workspace.Capture, last Mark, nextOrder int64) (*Mark, error) {
	if last.Kind == StepMark {
		return nil, nil // the write of the mark after it was cut short
	}
	spans, _, err := s.spansSince(last, now)
	if err != nil || len(spans) == 0 {
		return nil, nil // damage in an earlier checkpoint must not keep this one from being taken
	}
	before := spans[0].interval.from
	begin := &Mark{
		Kind: StepMark, Tool: string(Watch), Step: last.Step + 1, Link: last.Link, LargeBytes: last.LargeBytes,
		At: before.At, Scanned: before.Scanned, Commit: before.Commit, Elsewhere: before.Elsewhere,
		Order: max(min(orderOf(spans[0].interval.to), nextOrder)-1, before.Order),
	}
	if begin.Commit != last.Commit {
		begin.Link, err = s.extendLink(now.Objects.Public, last.Link, *begin)
	}
	return begin, err
}
