package scan

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
)

// A monitored scan is a full scan that takes the stamps of some folders from the cache: those in and
// below which git's file monitor has seen nothing happen, and would have seen anything that did.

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
	hasReport   bool // of all changes since the cache was saved
	isMonitored bool // the scan relies on that report
	seeksCopies bool // of private files, also in quiet folders
	// monitorStart is set if the monitor runs, but has no such report.
	monitorStart   int64
	unwatchedNames atomic.Int64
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

// reported is a tree of the names that the monitor has reported. Nil stands for all of a folder.
// The names are folded, since a Mac's monitor may spell one otherwise than the scan.
type reported map[string]reported

func newReported(paths []string) reported {
	top := reported{}
	for _, path := range paths {
		top.add(strings.TrimSuffix(path, "/"))
	}
	return top
}

func (r reported) add(path string) {
	name, rest, isDeeper := strings.Cut(path, "/")
	name = foldName(name)
	below, isKnown := r[name]
	switch {
	case !isDeeper:
		r[name] = nil
	case !isKnown:
		r[name] = reported{}
		r[name].add(rest)
	case below != nil:
		below.add(rest)
	}
}

// nothingReported is shared by all quiet folders, and never written.
var nothingReported = reported{}

// inside is what was reported in a subfolder.
func (r reported) inside(name string) reported {
	if len(r) == 0 {
		return r
	}
	if below, isKnown := r[foldName(name)]; isKnown {
		return below
	}
	return nothingReported
}

// foldName gives one text for all letter cases and Unicode forms of a name.
func foldName(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(name)
	}
	return norm.NFD.String(cases.Fold().String(norm.NFD.String(name)))
}

func isLarge(names int64, settings git.Settings) bool {
	if settings.Monitor == git.MonitorIfLarge {
		return names >= MinMonitoredNames
	}
	return settings.Monitor == git.MonitorAlways
}

// IsLarge reports whether the tree's size, or the user's setting, calls for the monitor.
func (r *Result) IsLarge() bool { return isLarge(r.Names, r.Settings) }

// wantsMonitor is false where the monitor saves little.
func (s *scanner) wantsMonitor() bool {
	names := s.cache.trailer.names
	if isFirstScan := s.cache.data == nil; isFirstScan {
		names = s.indexStamp().Size / usualIndexRowSize
	}
	isChosen := isLarge(names, s.settings)
	if !isChosen || s.options.Monitor == nil {
		return false
	}
	// A git directory that is kept apart may serve several trees, and its monitor watches only one.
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
		result.token = since // it may answer next time
		return nil
	}
	result.token = newToken(report.Token)
	if !report.IsComplete || since == (token{}) {
		s.monitorStart = s.options.Monitor.StartedAfter(report)
		return nil
	}
	s.isMonitored = s.options.allowsMonitor()
	s.hasReport, result.Monitored = true, s.isMonitored
	return newReported(report.Paths)
}

// mayHaveMoved reports whether a folder may have been made or moved while the monitor ran. On Linux, the
// monitor can lose such a folder for good, or report it under another's name, if it hears of several moves at once.
func (s *scanner) mayHaveMoved(f *folder) bool {
	switch {
	case f.parent == nil:
		return false
	case f.parent.isUnwatched:
		return true
	case s.monitorStart != 0: // what happened before this scan is not known
		return f.stamp.Changed == unsettled || !f.stamp.ChangedBefore(s.monitorStart)
	case s.cache.trailer.token == token{}: // the first scan that has a monitor decides
		return false
	case s.hasReport && f.reported == nil:
		return true
	}
	isNew := f.before.stamp == stamp{}
	return f.before.isUnwatched || isNew
}

// noteUnwatched follows the update of a folder's record.
func (s *scanner) noteUnwatched(f *folder) {
	if isUnwatched := s.mayHaveMoved(f); isUnwatched != f.isUnwatched {
		f.edit()
		f.isUnwatched = isUnwatched
	}
	if f.isUnwatched && s.hasReport {
		s.unwatchedNames.Add(int64(len(f.entries)))
	}
}

// allowsMonitor is false where the options call for a look at unchanged entries.
func (o Options) allowsMonitor() bool {
	return o.Monitored && !o.looksAgain()
}

// hasNoNews reports whether a monitored scan has heard nothing of a subfolder.
func (s *scanner) hasNoNews(f *folder) bool {
	return s.isMonitored && f.parent != nil && f.reported != nil && len(f.reported) == 0
}

// isQuiet reports whether the stamps in and below a folder are sure to be as recorded.
func (s *scanner) isQuiet(f *folder) bool {
	return s.hasNoNews(f) && f.before.isCalm
}

// needsNoVisit reports whether a quiet folder is also judged by the same rules and index as before.
func (s *scanner) needsNoVisit(f *folder) bool {
	parent, tree := f.parent, f.scope.tree
	if !s.isQuiet(f) || parent.before.rules != parent.scope.rules {
		return false
	}
	mayBeIndexedAnew := tree.indexChanged && !tree.changedOnlyAsReported
	addsToSkipped := f.before.hasSkipped && !s.options.Step
	mayHaveCopy := s.seeksCopies && f.before.hasUntracked()
	if mayBeIndexedAnew || addsToSkipped || mayHaveCopy {
		return false
	}
	now, before := &parent.entries[f.slot], parent.before.findOnDisk(parent.name(f.slot))
	return before != nil && now.traits == before.traits && now.node == before.node &&
		now.gitNameSize == before.gitNameSize
}

// recall is look for a quiet folder.
func (f *folder) recall(found []diskEntry) []diskEntry {
	found = f.appendKnownNames(found)
	for i := range found {
		found[i].stamp = found[i].cached.stamp
	}
	return found
}

// gainedLink reports a file whose other names may have changed with it. The monitor reports only the one that was used.
func (s diskEntry) gainedLink() bool {
	if !s.stamp.HasOtherNames() {
		return false
	}
	return s.cached == nil || s.cached.stamp.Inode != s.stamp.Inode || s.cached.stamp.Links < s.stamp.Links
}

// canRelyOnMonitor reports whether the next scan may pass over a folder for which nothing is reported.
func (f *folder) canRelyOnMonitor() bool {
	isSettled := f.stamp.Changed != unsettled && f.tracked != key{}
	// These are judged as wholes, or by an index that the monitor does not watch.
	isPartOfWhole := f.scope.store != nil || f.scope.allowance != nil || f.scope.nested
	if !isSettled || isPartOfWhole || f.isUnwatched || f.isOnOtherDisk {
		return false
	}
	for i := range f.entries {
		if f.entries[i].needsLookEachTime() {
			return false
		}
	}
	return !slices.ContainsFunc(f.children, func(child *folder) bool { return !child.isCalm })
}

// leavesAnythingOut reports whether a path in or below the folder is not stored.
func (f *folder) leavesAnythingOut() bool {
	return slices.ContainsFunc(f.entries, func(e entry) bool { return e.node.Kind == snapshot.NotStored }) ||
		slices.ContainsFunc(f.children, func(child *folder) bool { return child.hasSkipped })
}

func (e *entry) needsLookEachTime() bool {
	if e.traits&onDisk == 0 {
		return false
	}
	isUndecided := e.stamp.Changed == unsettled || e.stamp == stamp{} || e.traits&(deferred|wasIgnored) != 0
	// Databases write through memory maps, which the monitor does not see. They are mostly ignored, or large.
	isHeldIgnored := e.node.Class == snapshot.Ignored && e.node.Kind != snapshot.NotStored
	isLarge := e.node.Chunked || e.traits&piecewise != 0
	return isUndecided || isHeldIgnored || isLarge || e.stamp.HasOtherNames() ||
		e.traits&budgeted != 0 || e.needsSurvey() || e.node.Trace != snapshot.Trace{}
}

func (h *recordHeader) hasUntracked() bool { return !h.layers.Untracked.IsZero() }

// visitUntracked loads the folders with untracked files that the scan has left in the cache.
func (s *scanner) visitUntracked(root *folder) error {
	s.seeksCopies = true
	var passedOver []*folder
	root.each(func(f *folder) {
		if f.untouched && f.hasUntracked() {
			f.untouched, passedOver = false, append(passedOver, f)
		}
	})
	if len(passedOver) > 0 && !s.isMonitored {
		return errNeedsFullScan
	}
	for len(passedOver) > 0 {
		f := passedOver[len(passedOver)-1]
		if err := s.visit(f); err != nil {
			return err
		}
		if f.changed || f.vanished || f.skipped != 0 {
			return errNeedsFullScan // its record is damaged
		}
		passedOver = append(passedOver[:len(passedOver)-1], f.children...)
	}
	return nil
}
