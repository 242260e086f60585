package check

import (
	"errors"
	"slices"

	"viberevert/plumbing/changes"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
	"viberevert/rules/report"
)

// A stop must not cost more as a session grows. So once it has found many files that have no bearing
// on a blocking finding, it sets them aside in the harmless list. Later stops judge only the other
// files, and those that have changed since. If a rule then looks across the change for something
// new, such as a test that has gone from another file, the files that could have it are recalled.

// Files are set aside when judging them again would cost more than writing the list.
const (
	minSetAside     = 64
	bytesPerFile    = 16 << 10 // a file counts once more for each of these
	comparedPerFile = 8        // so many changes that no rule sees cost as much as one file
	recordsPerWrite = 2000     // so many records are written in the time that judging one file takes
)

// errStale says that the harmless list does not fit the session any more.
var errStale = errors.New("the list of harmless files is out of date")

// screener finds the blocking findings of one session's own work.
type screener struct {
	session  *session.Session
	course   *session.Course
	objects  snapshot.Objects
	now      snapshot.Layers
	assessor *Assessor

	harmless *harmlessList
	// scope has the files to judge. If it is nil, all are judged.
	scope *session.PathSet
	// mustSave says that the next stop would have to repeat work unless the list is written anew.
	mustSave bool
	// compared counts the changes that the latest screening has gone through, judged or not.
	compared int
	// hasOwnWork says that it has found the start, for a list that lacked it.
	hasOwnWork bool
}

// newScreener reads the session as it stands. The caller closes its harmless list.
func newScreener(w *workspace.Workspace, s *session.Session) (*screener, error) {
	settings, err := session.ConfigInForce(w, s)
	if err != nil {
		return nil, err
	}
	c := &screener{session: s, objects: w.Reader()}
	if c.assessor, err = NewAssessor(w, settings.Config); err != nil {
		return nil, err
	}
	if c.course, err = s.Course(); err != nil {
		return nil, err
	}
	last, err := c.objects.ReadCheckpoint(c.course.Last.Commit)
	if err != nil {
		return nil, err
	}
	c.now, c.harmless = last.Files, openHarmless(s, settings.Config)
	return c, nil
}

// blockingFindings gives those findings of OwnWork that reach risk.block_on, the worst first.
func blockingFindings(w *workspace.Workspace, s *session.Session, minSetAside int) ([]report.Finding, error) {
	c, err := newScreener(w, s)
	if err != nil {
		return nil, err
	}
	defer c.harmless.close()
	result, err := c.screenChanged()
	if err != nil { // a failure that is not the list's comes again
		c.scope, c.mustSave = nil, c.harmless.clear()
		if result, err = c.screen(); err != nil {
			return nil, err
		}
	}
	c.setAside(result, minSetAside)
	return result.Findings, nil
}

// screenChanged judges all but the files of the harmless list that are still known to be harmless.
func (c *screener) screenChanged() (*screening, error) {
	if err := c.scopeToChanged(); err != nil {
		return nil, err
	}
	for {
		result, err := c.screen()
		if err != nil {
			return nil, err
		}
		needed, err := c.pathsOf(c.harmless.neededBy(result))
		if err != nil {
			return nil, err
		}
		needed = append(needed, slices.DeleteFunc(result.lookedUp(), c.scope.Has)...)
		if len(needed) == 0 {
			return result, nil
		}
		c.include(needed...)
		c.mustSave = true
	}
}

// scopeToChanged starts the scope with the files that were not set aside, and those that have changed since.
func (c *screener) scopeToChanged() error {
	if c.harmless.Bookmark == (session.Bookmark{}) {
		return errStale
	}
	changed, err := c.course.ChangesSince(c.objects, c.harmless.Bookmark)
	if err != nil {
		return err
	}
	c.scope = session.NewPathSet()
	c.include(c.harmless.Kept...)
	c.include(c.session.Placeholders...) // whether a path is one depends on what lies in it
	for _, change := range changed {
		c.include(change.Path)
		if changesWhatIsKnownInside(change) {
			if c.harmless.hasFilesIn(change.Path) {
				return errStale
			}
			c.scope.AddFolder(change.Path)
		}
	}
	if hasAllChanged := len(c.harmless.removed) > 0 && c.harmless.Totals.Records == 0; hasAllChanged {
		return errStale // even the start may be another, if the first span has been undone
	}
	return nil
}

// changesWhatIsKnownInside is true where a folder becomes or stops being one that is not stored.
// All paths in it then change too, and no diff lists them.
func changesWhatIsKnownInside(change snapshot.Change) bool {
	from, to := change.From, change.To
	if from.Kind != snapshot.NotStored && to.Kind != snapshot.NotStored {
		return false
	}
	return from.Kind != to.Kind || from.Class != to.Class || from.Reason != to.Reason
}

func (c *screener) include(paths ...string) {
	for _, path := range paths {
		if c.scope.Add(path) {
			c.harmless.remove(path)
		}
	}
}

// pathsOf finds the files of some records, which hold only a digest of their path.
func (c *screener) pathsOf(keys map[pathKey]bool) (paths []string, err error) {
	if len(keys) == 0 {
		return nil, nil
	}
	spans, err := c.course.Spans(session.Query{Objects: c.objects, Joined: true, OnlyFiles: true})
	for _, span := range spans {
		for _, change := range span.Files {
			if key := keyOf(change.Path); keys[key] {
				paths = append(paths, change.Path)
				delete(keys, key)
			}
		}
	}
	if err == nil && len(keys) > 0 {
		err = errStale
	}
	return paths, err
}

// screen judges the session's own work in the scope.
func (c *screener) screen() (*screening, error) {
	// A span without files matters only if it is the first own one, and the list may know that start already.
	query := session.Query{Objects: c.objects, Joined: true, OnlyFiles: c.harmless.HasStart}
	if c.scope != nil {
		query.Scope = c.scope.Scope()
	}
	spans, err := c.course.Spans(query)
	if err != nil {
		return nil, err
	}
	own, _ := session.SplitUnsure(spans)
	list, err := remainingChanges(c.objects, own, c.now)
	if err != nil {
		return nil, err
	}
	set, err := changes.OfPart(c.objects, list, c.harmless.Totals.Unpaired)
	if err != nil {
		return nil, err
	}
	c.compared = 0
	for _, span := range spans {
		c.compared += len(span.Files)
	}
	if err := c.addSubmodules(set, own, query.Scope); err != nil {
		return nil, err
	}
	return c.assessor.screen(set, taskOf(c.session, c.course.Marks), c.harmless.rest())
}

// addSubmodules adds those that have moved since the session's first own change, as Remaining does.
// The scope covers them only if the list was saved with that start.
func (c *screener) addSubmodules(set *changes.Set, own []session.Span, scope session.Scope) error {
	if c.harmless.HasStart {
		start, now := snapshot.Layers{Work: c.harmless.StartTree}, snapshot.Layers{Work: c.now.Work}
		tracked, err := scope.Diff(c.objects, start, now)
		set.AddSubmodulesOf(tracked)
		return err
	}
	c.hasOwnWork, c.harmless.StartTree = len(own) > 0, startTree(own, c.now)
	return set.AddSubmodules(c.harmless.StartTree, c.now.Work)
}

// setAside writes the harmless list anew, if that is worth it. The list only saves time, so a failure is passed over.
func (c *screener) setAside(result *screening, minSetAside int) {
	kept := result.keptPaths(c.session.Placeholders)
	weight := max(c.compared-len(result.files), 0) / comparedPerFile
	for i, file := range result.files {
		if !kept[file.Path] {
			weight += 1 + result.sizes[i]/bytesPerFile
		}
	}
	if !c.mustSave && weight < minSetAside+c.harmless.Totals.Records/recordsPerWrite {
		return
	}
	c.harmless.HasStart = c.harmless.HasStart || c.hasOwnWork
	_ = c.harmless.save(c.course.Bookmark(), result, kept)
}
