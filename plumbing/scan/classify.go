package scan

import (
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
)

// candidate is a name in a folder, on disk or in the index or both.
type candidate struct {
	diskEntry
	exists  bool
	tracked git.IndexChild // the index's entry, if it is of the same type as what is on disk
	gitName string         // if the index spells the name differently
	ignored bool
	// untouched marks a name that a partial scan does not look at. Its cached entry is copied as it is.
	untouched bool
}

// rebuild makes a folder's record anew, and keeps what is known of unchanged files.
func (s *scanner) rebuild(f *folder, header recordHeader, candidates []candidate) error {
	if err := s.askIgnored(f, candidates); err != nil {
		return err
	}
	header.isDatastore = f.scope.datastore == f
	fresh := record{recordHeader: header, entries: make([]entry, 0, len(candidates))}
	namesSize := 0
	for i := range candidates {
		namesSize += len(candidates[i].name) + 1
	}
	fresh.names = make([]byte, 0, namesSize)
	if isNew := len(f.entries) == 0; isNew {
		f.unread = make([]unreadFile, 0, len(candidates))
	}
	for i := range candidates {
		c := &candidates[i]
		if c.untouched {
			fresh.add(c.name, c.gitName, *c.cached)
			continue
		}
		e, err := s.classify(f, c)
		if err != nil {
			return err
		}
		// Reading only a part of a folder that was not stored would make the rest seem deleted.
		wasNotStored := c.cached != nil && c.cached.node.Kind == snapshot.NotStored
		becomesStored := wasNotStored && e.node.Kind == snapshot.Folder
		if f.named != nil && becomesStored {
			return errNeedsFullScan
		}
		staysInTree := !e.node.Blob.IsZero() || e.node.Mode == git.ModeTree
		if !c.exists && !staysInTree {
			continue
		}
		if s.needsReading(f, c, &e) {
			file := unreadFile{folder: f, slot: len(fresh.entries), row: c.row()}
			if old := c.cached; old != nil {
				file.wasStored = old.node.HasContent()
				file.wasFiltered = s.staysFiltered(old)
				file.wasDeferred = old.traits&deferred != 0
			}
			f.unread = append(f.unread, file)
		}
		fresh.add(c.name, c.gitName, e)
	}
	f.record = fresh
	f.changed = true
	return nil
}

// needsReading reports whether a file has to be read. If not, it has filled in the file's ids from the cache.
func (s *scanner) needsReading(f *folder, c *candidate, e *entry) bool {
	if !e.node.HasContent() {
		return false
	}
	return s.mustStore(f.path, c.name) || !s.reuseCachedContent(f, e, c.cached, c.row())
}

// joinWithIndex joins what is on disk with what is in the index, sorted by name.
func (s *scanner) joinWithIndex(f *folder, found []diskEntry, rows git.IndexRows) []candidate {
	candidates := make([]candidate, len(found))
	for i, seen := range found {
		candidates[i] = candidate{diskEntry: seen, exists: true}
	}
	var missing []git.IndexChild
	for child := range rows.Children(f.inTree()) {
		i, exists := slices.BinarySearchFunc(found, child.Name, compareName)
		if !exists {
			missing = append(missing, child)
		} else if candidates[i].canBe(child) {
			candidates[i].tracked = child
		}
	}
	for _, child := range s.respell(f, candidates, missing) {
		candidates = append(candidates, candidate{diskEntry: diskEntry{name: child.Name}, tracked: child})
	}
	if len(candidates) > len(found) {
		sortCandidates(candidates)
	}
	return candidates
}

func compareName(seen diskEntry, name string) int { return strings.Compare(seen.name, name) }

// canBe reports whether what is on disk is of the type that the index has.
func (c *candidate) canBe(child git.IndexChild) bool {
	wantsFolder := child.IsFolder || child.Rows[0].Mode == git.ModeSubmodule
	return wantsFolder == c.stamp.IsFolder()
}

func sortCandidates(candidates []candidate) {
	slices.SortFunc(candidates, func(a, b candidate) int { return strings.Compare(a.name, b.name) })
}

// row is the index entry of a tracked file or submodule.
func (c *candidate) row() *git.IndexRow {
	if len(c.tracked.Rows) == 0 || c.tracked.IsFolder {
		return nil
	}
	return &c.tracked.Rows[0]
}

// classify decides everything about an entry except the content of a file.
func (s *scanner) classify(f *folder, c *candidate) (entry, error) {
	if !c.exists {
		return s.absentEntry(f, c)
	}
	e := entry{stamp: c.stamp, traits: onDisk, node: snapshot.Node{Class: classOf(f, c), Perm: c.stamp.Perm()}}
	row := c.row()
	if row != nil && !f.scope.nested {
		e.node.Blob, e.node.Mode = row.ID, row.Mode
	}
	mayStayIgnored := s.options.FollowUp && e.node.Class == snapshot.Untracked
	if mayStayIgnored && f.wasJustIgnored(c.cached) {
		e.traits |= wasIgnored
	}
	s.markWithheld(f, c, &e)
	countsAsIgnored := e.node.Class == snapshot.Ignored || e.traits&wasIgnored != 0
	reason, onBudget := s.reasonToSkip(f, c, countsAsIgnored)
	if onBudget {
		e.traits |= budgeted
	}
	switch {
	case reason != 0:
		s.leaveNotStored(&e, c.name, reason)
	case c.stamp.IsFolder():
		e.node.Kind = snapshot.Folder
		if c.ignored {
			e.traits |= ignoredFolder
		}
		if c.cached != nil {
			e.child = c.cached.child
		}
	default:
		s.describeFile(f, &e, c, row)
	}
	return e, nil
}

func classOf(f *folder, c *candidate) snapshot.Class {
	isTracked := len(c.tracked.Rows) > 0
	isUnstorableFolder := c.stamp.IsFolder() && !isTracked && !git.StorableName(c.name, git.ModeTree)
	switch {
	case c.ignored && !isTracked:
		return snapshot.Ignored
	case f.scope.nested || isUnstorableFolder:
		return snapshot.Nested
	case isTracked:
		return snapshot.Tracked
	}
	return snapshot.Untracked
}

// absentEntry describes a path that is only in the index. What lies outside a sparse checkout stays in
// the tree of tracked files, as in a commit. Anything else has been deleted.
func (s *scanner) absentEntry(f *folder, c *candidate) (e entry, err error) {
	skipped := func(row *git.IndexRow) bool { return row.Flags&git.SkipWorktree != 0 }
	switch row := c.row(); {
	case f.scope.nested:
	case row == nil:
		e.node.Mode = git.ModeTree
		e.node.Blob, err = s.objects.Public.PutIndexTree(c.tracked.Rows, f.gitPath+c.name+"/", skipped)
	case skipped(row):
		e.node.Blob, e.node.Mode = row.ID, row.Mode
	}
	return e, err
}

// describeFile sets the kind and mode of a file or symlink, and decides whether it goes into the public trees.
func (s *scanner) describeFile(f *folder, e *entry, c *candidate, row *git.IndexRow) {
	mode := git.ModeFile
	e.node.Kind = snapshot.File
	e.node.Chunked = e.stamp.Size > snapshot.MaxWholeSize
	switch {
	case e.stamp.IsSymlink():
		e.node.Kind, e.node.Perm, mode = snapshot.Symlink, 0, git.ModeSymlink
	case !s.settings.Symlinks && e.node.Mode == git.ModeSymlink:
		mode = git.ModeSymlink // git keeps a link as a plain file where the disk has none
	case !s.settings.TrustExecutableBit:
		if e.node.Mode.IsFile() {
			mode = e.node.Mode
		}
	default:
		mode = e.node.ModeOnDisk()
	}
	seenByGit := e.node.Class == snapshot.Tracked || e.node.Class == snapshot.Untracked
	mayBeSecret := e.traits&(wasIgnored|withheld) != 0
	public := seenByGit && !mayBeSecret
	public = public && !e.node.Chunked && git.StorableName(c.name, mode)
	// People flag a file so that their local version of it is never committed.
	flagged := row != nil && row.Flags&(git.AssumeUnchanged|git.SkipWorktree) != 0
	public = public && !flagged
	if public && s.isGuarded(f, c.stamp) {
		public = false
		e.node.Guarded = !e.node.Blob.IsZero()
	}
	e.copies = s.copiesAfter(c.cached, c.stamp)
	if s.goesInPieces(c.stamp, c.cached) {
		e.traits |= piecewise
		if public {
			e.traits |= onlyPiecewise
			public = false
		}
	}
	switch {
	case public:
		e.node.Blob, e.node.Mode = git.ID{}, mode // the blob comes from the cache, the index or reading the file
	case e.node.Blob.IsZero():
		e.traits |= private
	default:
		e.traits |= showsIndexBlob
	}
}

// staysFiltered reports whether a file's bytes stay private after its filter has stopped applying, which they do
// until they are added. Between sessions, that is only so for a filter that may encrypt.
func (s *scanner) staysFiltered(old *entry) bool {
	if old.traits&filtered == 0 {
		return false
	}
	mayBeSecret := s.settings.HasOwnFilter && old.node.Content != old.node.Blob
	return s.options.FollowUp || mayBeSecret
}

// reuseCachedContent copies a file's ids from its cached entry, and reports false if those may be outdated.
func (s *scanner) reuseCachedContent(f *folder, e, old *entry, row *git.IndexRow) bool {
	if old == nil || old.stamp != e.stamp {
		return false
	}
	privacyChanged := (old.traits^e.traits)&(private|showsIndexBlob) != 0
	if !old.node.HasContent() || privacyChanged {
		return false
	}
	if s.options.Lost[old.node.Stored()] || s.options.Lost[old.node.Blob] {
		return false
	}
	switch {
	case e.traits&showsIndexBlob != 0:
		// The content may be stored only as the index's old blob, which nothing keeps once the index has changed.
		if old.node.Blob != e.node.Blob && !e.node.Chunked {
			return false
		}
	case e.traits&private == 0:
		addedUnfiltered := old.node.Blob != old.node.Content && row != nil && row.ID == old.node.Content
		if addedUnfiltered || f.rules.attributes != f.scope.rules.attributes {
			return false
		}
		e.node.Blob = old.node.Blob
		e.traits |= old.traits & filtered
	}
	e.traits |= old.traits & fromIndex
	e.node.Guarded = e.node.Guarded && old.node.Guarded
	e.node.Content, e.node.Pieces = old.node.Content, old.node.Pieces
	return true
}
