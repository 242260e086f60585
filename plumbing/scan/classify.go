package scan

import (
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
	"viberevert/rules/rebuildable"
)

// candidate is a name in a folder, on disk or in the index or both.
type candidate struct {
	diskEntry
	exists  bool
	tracked git.IndexChild // of the same type as what is on disk; without rows if there is none
	gitName string         // if the index spells the name differently
	ignored bool
	// untouched is a cached entry that a partial scan takes over as it is.
	untouched bool
}

// rebuild makes a folder's record anew, and keeps what is known of unchanged files.
func (s *scanner) rebuild(f *folder, header recordHeader, candidates []candidate) error {
	if err := s.askIgnored(f, candidates); err != nil {
		return err
	}
	header.isStore = f.scope.store == f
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
		// Reading a part of a folder that was not held would make the rest pass as deleted.
		wasNotStored := c.cached != nil && c.cached.node.Kind == snapshot.NotStored
		if f.named != nil && e.node.Kind == snapshot.Folder && wasNotStored {
			return errNeedsFullScan
		}
		if !c.exists && e.node.Blob.IsZero() && e.node.Mode != git.ModeTree {
			continue
		}
		if s.needsReading(f, c, &e) {
			file := unreadFile{folder: f, slot: len(fresh.entries), row: c.row()}
			if old := c.cached; old != nil {
				file.wasHeld, file.wasFiltered = old.node.HasContent(), s.staysFiltered(old)
				file.wasDeferred = old.traits&deferred != 0
			}
			f.unread = append(f.unread, file)
		}
		fresh.add(c.name, c.gitName, e)
	}
	f.record, f.changed = fresh, true
	return nil
}

// needsReading gives a file its content from the cache, and reports whether that was not possible.
func (s *scanner) needsReading(f *folder, c *candidate, e *entry) bool {
	if !e.node.HasContent() {
		return false
	}
	return s.mustHold(f.path, c.name) || !s.keepContent(f, e, c.cached, c.row())
}

// pair joins what is on disk with what is in the index, sorted by name.
func (s *scanner) pair(f *folder, found []diskEntry, rows git.IndexRows) []candidate {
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

// anyName is ignored only by a rule for its whole folder.
const anyName = "\x01"

// askIgnored asks git about the names whose answer matters and is not known.
func (s *scanner) askIgnored(f *folder, candidates []candidate) error {
	var open []*candidate
	var paths []string
	for i := range candidates {
		c := &candidates[i]
		switch {
		case !c.mayBeIgnored():
		case f.scope.ignored:
			c.ignored = true
		case f.mayHaveIgnoredItself(c):
			open, paths = append(open, c), append(paths, f.inTree()+c.name+"/"+anyName)
		case f.knowsIgnored(c):
			c.ignored = c.cached.node.Class == snapshot.Ignored
		default:
			open, paths = append(open, c), append(paths, f.inTree()+c.name)
		}
	}
	answers, err := f.scope.ignorer.Ignored(paths)
	for i, ignored := range answers {
		open[i].ignored = ignored
	}
	return err
}

// mayBeIgnored is true of an untracked name, and of a folder of build output with some tracked files.
func (c *candidate) mayBeIgnored() bool {
	switch {
	case !c.exists || c.name == ".git":
		return false
	case len(c.tracked.Rows) == 0:
		return true
	}
	return c.tracked.IsFolder && rebuildable.Folder(c.name)
}

// mayHaveIgnoredItself is true of a folder such as .venv, whose own .gitignore may be new.
func (f *folder) mayHaveIgnoredItself(c *candidate) bool {
	if !c.stamp.IsFolder() || !rebuildable.IgnoresItself(c.name) {
		return false
	}
	return c.cached == nil || c.cached.stamp != c.stamp || f.rules.ignore != f.scope.rules.ignore
}

// knowsIgnored reports whether the cache has git's answer for a name.
func (f *folder) knowsIgnored(c *candidate) bool {
	old := c.cached
	if old == nil || f.rules.ignore != f.scope.rules.ignore || old.stamp.IsFolder() != c.stamp.IsFolder() {
		return false
	}
	return old.node.Class == snapshot.Untracked || old.node.Class == snapshot.Ignored
}

func (f *folder) wasJustIgnored(old *entry) bool {
	if f.scope.wasIgnored || old == nil {
		return f.scope.wasIgnored
	}
	return old.node.Class == snapshot.Ignored || old.traits&wasIgnored != 0
}

// classify decides all about an entry but the content of a file.
func (s *scanner) classify(f *folder, c *candidate) (entry, error) {
	if !c.exists {
		return s.absentEntry(f, c)
	}
	e := entry{stamp: c.stamp, traits: onDisk, node: snapshot.Node{Class: classOf(f, c), Perm: c.stamp.Perm()}}
	row := c.row()
	if row != nil && !f.scope.nested {
		e.node.Blob, e.node.Mode = row.ID, row.Mode
	}
	if s.options.FollowUp && e.node.Class == snapshot.Untracked && f.wasJustIgnored(c.cached) {
		e.traits |= wasIgnored
	}
	s.markWithheld(f, c, &e)
	reason, onBudget := s.protection(f, c, e.node.Class == snapshot.Ignored || e.traits&wasIgnored != 0)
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

// absentEntry keeps what lies outside a sparse checkout in the working tree's commit, as git does.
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

func (s *scanner) describeFile(f *folder, e *entry, c *candidate, row *git.IndexRow) {
	mode := git.ModeFile
	e.node.Kind, e.node.Chunked = snapshot.File, e.stamp.Size > snapshot.MaxWholeSize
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
	public := seenByGit && !e.node.Chunked && e.traits&(wasIgnored|withheld) == 0 && git.StorableName(c.name, mode)
	// People flag a file so that their local version of it is never committed.
	flagged := row != nil && row.Flags&(git.AssumeUnchanged|git.SkipWorktree) != 0
	public = public && !flagged
	if public && s.isGuarded(f, c.stamp) {
		public, e.node.Guarded = false, !e.node.Blob.IsZero()
	}
	e.copies = s.copiesAfter(c.cached, c.stamp)
	if s.goesInPieces(c.stamp, c.cached) {
		e.traits |= piecewise
		if public {
			e.traits, public = e.traits|onlyPiecewise, false
		}
	}
	switch {
	case public:
		e.node.Blob, e.node.Mode = git.ID{}, mode
	case e.node.Blob.IsZero():
		e.traits |= private
	default:
		e.traits |= borrowed
	}
}

// staysFiltered keeps a file's bytes private after its filter has stopped applying, until they are added.
// Between sessions that holds only for a filter that may encrypt.
func (s *scanner) staysFiltered(old *entry) bool {
	if old.traits&filtered == 0 {
		return false
	}
	mayBeSecret := s.settings.HasOwnFilter && old.node.Content != old.node.Blob
	return s.options.FollowUp || mayBeSecret
}

// keepContent takes over a file's ids from the cache, and reports whether they still hold.
func (s *scanner) keepContent(f *folder, e, old *entry, row *git.IndexRow) bool {
	if old == nil || old.stamp != e.stamp || !old.node.HasContent() || (old.traits^e.traits)&(private|borrowed) != 0 {
		return false
	}
	if s.options.Lost[old.node.Stored()] || s.options.Lost[old.node.Blob] {
		return false
	}
	switch {
	case e.traits&borrowed != 0:
		// The content was perhaps found in the index's blob, which nothing keeps once the index moves on.
		if old.node.Blob != e.node.Blob && !e.node.Chunked {
			return false
		}
	case e.traits&private == 0:
		addedUnfiltered := old.node.Blob != old.node.Content && row != nil && row.ID == old.node.Content
		if addedUnfiltered || f.rules.attributes != f.scope.rules.attributes {
			return false
		}
		e.node.Blob, e.traits = old.node.Blob, e.traits|old.traits&filtered
	}
	e.traits |= old.traits & vouched
	e.node.Guarded = e.node.Guarded && old.node.Guarded
	e.node.Content, e.node.Pieces = old.node.Content, old.node.Pieces
	return true
}
