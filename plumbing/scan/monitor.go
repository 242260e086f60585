package scan

import (
	"errors"
	"strings"
	"sync/atomic"

	"viberevert/git"
)

// A monitored scan is a full scan that takes the stamps of quiet folders from the cache. A folder is quiet
// if git's file monitor reports nothing in or below it, and would have reported any change there.

// MinMonitoredNames is the size of a tree from which the monitor is used unasked.
const MinMonitoredNames = 10_000

// usualIndexRowSize, in bytes, gives the size of a tree before its first scan.
const usualIndexRowSize = 100

// Monitor is git's file monitor for the working tree.
type Monitor interface {
	ChangedSince(token string) (git.MonitorReport, error)
	// StartedAfter is a reading of the disk's clock from before the monitor of a report began to watch.
	StartedAfter(git.MonitorReport) int64
}

// monitoring is what a scan knows from the monitor.
type monitoring struct {
	hasReport   bool // the monitor has reported all changes since the cache was saved
	isMonitored bool // the scan relies on that report
	seeksCopies bool // quiet folders are loaded too, to find copies of private files
	// monitorStart is a time before the monitor began. It is set only if the monitor runs and hasReport is false.
	monitorStart     int64
	unmonitoredNames atomic.Int64
}

// token is the monitor's name for a moment, padded with NULs.
type token [96]byte

// newToken gives an empty token for a text that is too long.
func newToken(text string) (t token) {
	if len(text) <= len(t) {
		copy(t[:], text)
	}
	return t
}

func (t token) String() string { return strings.TrimRight(string(t[:]), "\x00") }

func isLarge(names int64, settings git.Settings) bool {
	if settings.Monitor == git.MonitorIfLarge {
		return names >= MinMonitoredNames
	}
	return settings.Monitor == git.MonitorAlways
}

// IsLarge reports whether the tree's size, or the user's setting, calls for the monitor.
func (r *Result) IsLarge() bool { return isLarge(r.Names, r.Settings) }

// wantsMonitor is false where the monitor would save little, or cannot be relied on.
func (s *scanner) wantsMonitor() bool {
	names := s.cache.trailer.names
	if isFirstScan := s.cache.data == nil; isFirstScan {
		names = s.indexStamp().Size / usualIndexRowSize
	}
	isChosen := isLarge(names, s.settings)
	if !isChosen || s.options.Monitor == nil {
		return false
	}
	// A git directory outside the working tree may serve several trees, and its monitor watches only one.
	_, err := s.root.Lstat(".git")
	return err == nil && s.root.Traits().ReportsWrites
}

// askMonitor returns what has changed since the cache was saved, or nil if that is not known.
// It comes before any look at the tree, so that what changes meanwhile is in the next report.
func (s *scanner) askMonitor(result *Result) reported {
	if !s.wantsMonitor() {
		return nil
	}
	since := s.cache.trailer.token
	report, err := s.options.Monitor.ChangedSince(since.String())
	switch {
	case errors.Is(err, git.ErrNoMonitor):
		return nil
	case err != nil:
		result.token = since // the monitor may answer next time
		return nil
	}
	result.token = newToken(report.Token)
	if !report.IsComplete || since == (token{}) {
		s.monitorStart = s.options.Monitor.StartedAfter(report)
		return nil
	}
	s.isMonitored = s.options.allowsMonitor()
	s.hasReport = true
	result.Monitored = s.isMonitored
	return newReported(report.Paths)
}

// mayHaveMoved reports whether a folder may have been made or moved while the monitor ran. On Linux, the
// monitor can lose such a folder for good, or report it under another's name, if it hears of several moves at once.
func (s *scanner) mayHaveMoved(f *folder) bool {
	switch {
	case f.parent == nil:
		return false
	case f.parent.isUnmonitored:
		return true
	case s.monitorStart != 0: // what happened before this scan is not known
		return f.stamp.Changed == racy || !f.stamp.ChangedBefore(s.monitorStart)
	case s.cache.trailer.token == token{}: // the first scan that has a monitor decides
		return false
	case s.hasReport && f.reported == nil: // the folder itself is reported, as for a move
		return true
	}
	isNew := f.before.stamp == stamp{}
	return f.before.isUnmonitored || isNew
}

// noteUnmonitored records whether the monitor may miss changes in a folder. It runs after the folder's update.
func (s *scanner) noteUnmonitored(f *folder) {
	if isUnmonitored := s.mayHaveMoved(f); isUnmonitored != f.isUnmonitored {
		f.edit()
		f.isUnmonitored = isUnmonitored
	}
	if f.isUnmonitored && s.hasReport {
		s.unmonitoredNames.Add(int64(len(f.entries)))
	}
}

// allowsMonitor is false where the options call for a look at unchanged entries.
func (o Options) allowsMonitor() bool {
	return o.Monitored && !o.looksAgain()
}
