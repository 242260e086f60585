package session

import (
	"errors"
	"path/filepath"
	"slices"
	"time"

	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
	"viberevert/rules/config"
)

// addMark takes a checkpoint, and appends it to the timeline as a mark. recent is the
// end of the timeline. An unchanged tree stores nothing.
func (s *Session) addMark(recent []Mark, mark Mark) error {
	return s.addCallMark(recent, mark, time.Time{})
}

// addCallMark is addMark with the time at which a call's tool began to run, if that is known.
func (s *Session) addCallMark(recent []Mark, mark Mark, ranSince time.Time) (err error) {
	last := recent[len(recent)-1]
	if mark.Order, err = nextOrder(s.workspace, last.Order); err != nil {
		return err
	}
	s.assignNumbers(last, &mark)
	if mark.EndsTurn() {
		if err := s.noteAgentsRetention(); err != nil {
			return err
		}
	}
	if last, err = s.markOtherTrees(last, mark); err != nil {
		return err
	}
	capture, err := s.capture(s.workspace, last, &mark, s.pathsToScan(recent, mark))
	if err != nil {
		return err
	}
	defer capture.Close()
	if mark.Kind == AfterMark {
		s.examineCall(capture, recent, &mark, ranSince)
	}
	mark.Config = s.digestAtRest(recent, mark)
	_, err = s.publishMark(s.workspace, capture, last, mark)
	return err
}

// assignNumbers sets a new mark's Turn and Step.
func (s *Session) assignNumbers(last Mark, mark *Mark) {
	if s.Host != "" && mark.Turn > 0 {
		// A guest's marks come with the numbers of its host.
		mark.Turn, mark.Step = max(mark.Turn, last.Turn), max(mark.Step, last.Step)
		return
	}
	mark.Turn, mark.Step = last.Turn, last.Step
	if mark.Kind == StepMark {
		mark.Step++
	}
	// Where an agent does not announce its prompts, a call after a rest begins a turn.
	wasIdle := last.EndsTurn() || last.IsAtRest()
	hasRested := !s.Prompted && wasIdle
	isBetweenTurns := last.Turn == 0 || hasRested
	isFirstCall := mark.Kind == StepMark && mark.Agent != "" && isBetweenTurns
	if mark.Kind == TurnMark || isFirstCall {
		mark.Turn++
	}
}

// digestAtRest is the config's digest if nothing of the session can change the tree after the mark, and else empty.
func (s *Session) digestAtRest(recent []Mark, mark Mark) string {
	last := recent[len(recent)-1]
	switch {
	case mark.Kind == TurnMark || mark.Kind == StepMark:
		return ""
	case last.IsAtRest():
		return last.Config
	case !mark.EndsTurn():
		return ""
	}
	marks, err := s.Marks()
	if err != nil || s.hasOpenClaims(append(marks, mark)) {
		return ""
	}
	return configDigest(s.workspace)
}

func (s *Session) hasOpenClaims(marks []Mark) bool {
	return slices.ContainsFunc(s.claimsOf(marks), func(c *claim) bool {
		return c.to == stillOpen && c.kind != restoring
	})
}

// pathsToScan lists the only paths that a mark needs to look at, or returns nil if it needs the whole tree. Those are
// an edit's own files, and the files of an earlier edit whose formatter claim the mark ends.
func (s *Session) pathsToScan(recent []Mark, mark Mark) (paths []string) {
	isPlainActivity := mark.Kind == ActivityMark && mark.Of == 0
	if !mark.isEdit() && !isPlainActivity {
		return nil
	}
	paths = slices.Clone(mark.Paths)
	for _, ended := range s.claimsEndedBy(recent, mark) {
		if len(ended.paths) == 0 {
			return nil
		}
		paths = append(paths, ended.paths...)
	}
	paths = filterInPlace(paths, filepath.IsLocal)
	if len(paths) == 0 {
		return []string{config.ViberevertFile} // all its files are outside the tree, so any one path will do
	}
	return paths
}

// capture reads a working tree for a mark, by the session's rules.
func (s *Session) capture(w *workspace.Workspace, last Mark, mark *Mark, only []string) (*workspace.Capture, error) {
	settings, err := s.frozenConfig()
	if err != nil {
		return nil, err
	}
	options := workspace.CaptureOptions{Rules: settings.Rollback, FollowUp: true, Step: true, Only: only}
	// Only steps have a budget for large files: rolling back a session or a turn needs no step's checkpoint.
	limit := largeLimit(settings)
	budget := limit - last.LargeBytes
	if mark.Kind == StepMark || mark.Kind == AfterMark {
		options.LargeBudget = &budget
		// A turn begins and ends with a look at everything, which finds what the monitor cannot see.
		options.Monitored = true
	}
	options.StartsMonitor = options.Monitored || mark.Kind == TurnMark
	capture, err := w.Capture(options)
	isPartial := err == nil && capture.Partial
	if isPartial && !s.isLatestInTree(capture.Last, last) {
		// The scan took the other paths from an older checkpoint, so they would seem to have changed back.
		capture.Close()
		options.Only = nil
		capture, err = w.Capture(options)
	}
	mark.LargeBytes = limit - budget
	return capture, err
}

func largeLimit(settings *config.Config) int64 { return int64(settings.Retention.MaxSizeMB) << 20 }

// isLatestInTree reports whether a checkpoint is that of the latest mark which an open session has in this tree.
func (s *Session) isLatestInTree(checkpoint *snapshot.Checkpoint, own Mark) bool {
	open, err := storedOpen(s.workspace)
	latest, tree := own, s.TreeOf(own)
	for _, other := range distinct(open) {
		if other.ID == s.ID {
			continue
		}
		mark, markErr := other.LastMark()
		err = errors.Join(err, markErr)
		if mark.Order > latest.Order {
			latest, tree = mark, other.TreeOf(mark)
		}
	}
	if err != nil || tree != s.workspace.Name() {
		return false
	}
	return latest.Commit == checkpoint.Commit && latest.Kind != RollbackMark
}

// publishMark publishes a capture of a working tree as the mark after last, and returns the mark.
func (s *Session) publishMark(w *workspace.Workspace, capture *workspace.Capture, last, mark Mark) (Mark, error) {
	checkpoint, err := s.putCheckpoint(capture)
	var burstStart *Mark
	if err == nil && s.Kind == Watch {
		burstStart, err = s.burstStart(capture, last, mark.Order)
	}
	if err != nil {
		return mark, err
	}
	var added []Mark
	if burstStart != nil {
		last = *burstStart
		mark.Step = burstStart.Step
		added = []Mark{*burstStart}
	}
	mark.At = time.Now().UTC()
	mark.Commit = checkpoint.Commit
	mark.Elsewhere = w.Repo.BranchesElsewhere()
	mark.Scanned = capture.Began.UnixNano()
	if tree := w.Name(); tree != s.Worktree {
		mark.Worktree = &tree
	}
	changes := changeList(capture, checkpoint.Commit)
	if err := s.publish(capture, last, &mark); err != nil {
		return mark, err
	}
	s.appendChangeList(changes)
	return mark, appendLine(s.Path(marksFile), encodeMarks(append(added, mark)...))
}
