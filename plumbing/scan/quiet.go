package scan

import (
	"slices"

	"viberevert/plumbing/snapshot"
)

// hasNoNews reports whether the scan is monitored, and nothing is reported in or below a subfolder.
func (s *scanner) hasNoNews(f *folder) bool {
	isReported := f.reported == nil || len(f.reported) > 0
	return s.isMonitored && f.parent != nil && !isReported
}

// isQuiet reports whether the stamps in and below a folder are sure to be as recorded.
func (s *scanner) isQuiet(f *folder) bool {
	return s.hasNoNews(f) && f.before.isFullyMonitored
}

// needsNoVisit reports whether a folder's record need not even be loaded: the folder is quiet,
// and the rules, the index and its own classification are as before.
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
	if before == nil {
		return false
	}
	return now.traits == before.traits && now.node == before.node && now.gitNameSize == before.gitNameSize
}

// cachedStamps lists a quiet folder from the cache, with the recorded stamps.
func (f *folder) cachedStamps(found []diskEntry) []diskEntry {
	found = f.appendKnownNames(found)
	for i := range found {
		found[i].stamp = found[i].cached.stamp
	}
	return found
}

// gainedLink reports a file with a new hard link. A write changes the file under all its
// names, and the monitor reports only the name that was used.
func (s diskEntry) gainedLink() bool {
	if !s.stamp.HasOtherNames() {
		return false
	}
	isSameFile := s.cached != nil && s.cached.stamp.Inode == s.stamp.Inode
	return !isSameFile || s.cached.stamp.Links < s.stamp.Links
}

// canRelyOnMonitor reports whether the next scan may pass over a folder for which nothing is reported.
func (f *folder) canRelyOnMonitor() bool {
	isTrusted := f.stamp.Changed != racy && f.tracked != key{}
	// Datastores and budgeted folders are judged as wholes, and the monitor does not see a nested repository's index.
	isPartOfWhole := f.scope.datastore != nil || f.scope.allowance != nil || f.scope.nested
	isOutOfSight := f.isUnmonitored || f.isOnOtherDisk
	if !isTrusted || isPartOfWhole || isOutOfSight {
		return false
	}
	for i := range f.entries {
		if f.entries[i].needsLookEachTime() {
			return false
		}
	}
	return !slices.ContainsFunc(f.children, func(child *folder) bool { return !child.isFullyMonitored })
}

// leavesAnythingOut reports whether a path in or below the folder is not stored.
func (f *folder) leavesAnythingOut() bool {
	return slices.ContainsFunc(f.entries, func(e entry) bool { return e.node.Kind == snapshot.NotStored }) ||
		slices.ContainsFunc(f.children, func(child *folder) bool { return child.hasSkipped })
}

// needsLookEachTime reports whether an entry can change, or be judged otherwise, without a report from the monitor.
func (e *entry) needsLookEachTime() bool {
	if e.traits&onDisk == 0 {
		return false
	}
	lacksStamp := e.stamp.Changed == racy || e.stamp == stamp{}
	isUndecided := lacksStamp || e.traits&(deferred|wasIgnored) != 0
	// Databases write through memory maps, which the monitor does not see. They are mostly ignored, or large.
	isStoredIgnored := e.node.Class == snapshot.Ignored && e.node.Kind != snapshot.NotStored
	isLarge := e.node.Chunked || e.traits&piecewise != 0
	mayChangeUnseen := isStoredIgnored || isLarge || e.stamp.HasOtherNames()
	isTraced := e.needsSurvey() || e.node.Trace != snapshot.Trace{}
	isMeasured := isTraced || e.traits&budgeted != 0
	return isUndecided || mayChangeUnseen || isMeasured
}
