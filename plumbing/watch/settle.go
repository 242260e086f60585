package watch

import (
	"time"

	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
)

const (
	// longestBurst is how long changes wait for a tree that does not come to rest, as during a build.
	longestBurst = 20 * time.Second

	// A file is restless once it has changed this often and for this long, with no rest between.
	restlessChanges = 6
	restlessAfter   = 5 * time.Second
	rest            = 20 * time.Second

	// A restless file waits for a tenth of the time that it has been so, within these bounds.
	restlessWaitShare = 10
	minRestlessWait   = 10 * time.Second
	maxRestlessWait   = 5 * time.Minute
)

// gitItself is the pseudo-path for changes of the index, HEAD and the branches. No real path is empty.
const gitItself = ""

// version is what a look saw of a path, or of git itself.
type version struct {
	file snapshot.Change
	git  snapshot.State
}

func versionsOf(burst session.Burst) map[string]version {
	versions := make(map[string]version, len(burst.Files)+1)
	for _, change := range burst.Files {
		versions[change.Path] = version{file: change}
	}
	if burst.Git != (snapshot.State{}) {
		versions[gitItself] = version{git: burst.Git}
	}
	return versions
}

// streak is a run of changes to one path.
type streak struct {
	began, latest time.Time
	changes       int
}

func (s streak) isRestless() bool {
	return s.changes >= restlessChanges && s.latest.Sub(s.began) >= restlessAfter
}

func (s streak) restlessWait() time.Duration {
	return min(max(s.latest.Sub(s.began)/restlessWaitShare, minRestlessWait), maxRestlessWait)
}

// settler decides, from one look at the tree after another, when a step is due.
// A restless file, such as a log, neither holds up a step nor causes one every time it changes.
type settler struct {
	quiet   time.Duration // how long nothing must change
	seen    map[string]version
	streaks map[string]streak
	// waiting has the paths whose changes are not recorded, each with the time of the first.
	waiting map[string]time.Time
	// lastChange is when a path last changed, not counting restless ones.
	lastChange time.Time
}

func newSettler(quiet time.Duration, now time.Time) *settler {
	return &settler{quiet: quiet, streaks: map[string]streak{}, waiting: map[string]time.Time{}, lastChange: now}
}

// see takes in the result of a look: all that differs from the last checkpoint.
func (s *settler) see(versions map[string]version, now time.Time) {
	for path, current := range versions {
		if earlier, known := s.seen[path]; !known || earlier != current {
			s.noteChange(path, now)
		}
	}
	for path := range s.waiting {
		if _, differs := versions[path]; !differs {
			delete(s.waiting, path)
		}
	}
	for path, run := range s.streaks {
		if now.Sub(run.latest) >= rest {
			delete(s.streaks, path)
		}
	}
	s.seen = versions
}

func (s *settler) noteChange(path string, now time.Time) {
	run := s.streaks[path]
	if run.changes == 0 {
		run.began = now
	}
	run.latest = now
	run.changes++
	s.streaks[path] = run
	if !run.isRestless() {
		s.lastChange = now
	}
	if _, isWaiting := s.waiting[path]; !isWaiting {
		s.waiting[path] = now
	}
}

// isDue reports whether it is time for a step.
func (s *settler) isDue(now time.Time) bool {
	isQuiet := now.Sub(s.lastChange) >= s.quiet
	for path, since := range s.waiting {
		waited := now.Sub(since)
		if run := s.streaks[path]; run.isRestless() && waited < run.restlessWait() {
			continue
		}
		if isQuiet || waited >= max(longestBurst, s.quiet) {
			return true
		}
	}
	return false
}

// recorded notes that a checkpoint was taken. A path that it could not store still
// differs, and waits again only once it changes again.
func (s *settler) recorded() { clear(s.waiting) }

// forget makes everything that differs at the next look count as a new change.
func (s *settler) forget() { s.seen = nil }
