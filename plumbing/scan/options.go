package scan

import (
	"errors"
	"sync/atomic"
	"time"

	"viberevert/git"
)

// Options adjust one scan.
type Options struct {
	// PrivateFile lists what has ever been private. Result.NewlyPrivate belongs at its end.
	PrivateFile      string
	CacheFile        string
	Exclude, Protect []string // globs
	// MustStore lists paths, sorted, that are about to be overwritten. They are read and
	// stored even if they are ignored, excluded or cached.
	MustStore []string
	// Only, if not empty, makes the scan partial: it reads these paths, what they link to and the
	// folders that lead to them, and takes all else from the last scan. Where that is not possible,
	// as without a cache, for a path that is a folder, or with MustStore or Recount, the scan is full.
	Only []string
	// Monitor is optional. In a large tree each full scan takes a token from
	// it, so that a later scan can be monitored.
	Monitor Monitor
	// Monitored lets the scan pass over the folders in which git's file monitor has seen no change.
	Monitored bool
	// FollowUp treats a path as ignored or filtered if the last scan found it so. An agent
	// that empties a .gitignore then does not bring node_modules into each step.
	FollowUp bool
	// Step says that the state is for a session's timeline, where a file that
	// changes often may be stored in pieces, which stock git cannot read.
	Step bool
	// Lost are objects that are missing or damaged in the stores. Cache entries that name them do not count.
	Lost map[git.ID]bool
	// Recount looks again at ignored folders that were over the budget, and reads
	// again the files that a memory map may have changed unnoticed.
	Recount bool
	// LargeBudget, if set, is how many bytes of changed files over 50 MB may be read,
	// and of new pieces stored. The scan counts it down.
	LargeBudget *int64
	// MaxUntrackedBytes, unless zero, fails a scan that finds more than this in new untracked files.
	MaxUntrackedBytes int64
	// Preview says that the state will not be stored.
	Preview bool
	// Start is a reading of the file system's clock from just before the scan.
	Start    time.Time
	Progress *Progress // optional

	// isLastAttempt rules out all that could end in errNeedsFullScan, such as finishing folders early.
	isLastAttempt bool
}

// looksAgain reports whether the options call for another look at entries that the cache has as unchanged.
func (o Options) looksAgain() bool { return len(o.MustStore) > 0 || len(o.Lost) > 0 || o.Recount }

// Progress counts a scan's work while it runs.
type Progress struct {
	Seen, ToRead, Read atomic.Int64
}

// ErrTooMuchUntracked reports a scan that went over Options.MaxUntrackedBytes.
var ErrTooMuchUntracked = errors.New("too much in untracked files")
