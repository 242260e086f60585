package scan

import (
	"sync"

	"golang.org/x/sync/errgroup"

	"viberevert/git"
	"viberevert/git/disk"
	"viberevert/plumbing/snapshot"
)

// maxStoredLookups is the number of folders from which reading the whole index is cheaper than reading its trees.
const maxStoredLookups = 64

// worktree is the repository's working tree, or one nested in it, as its index describes it.
type worktree struct {
	prefix string // of its top folder
	index  func() (*git.Index, error)
	// indexChanged says that the index may differ from the one that the records were compared with.
	indexChanged bool
	// changedOnlyAsReported says that all such differences have been added to the monitor's report.
	changedOnlyAsReported bool
	// stored, if set, is a copy of the index in which a few folders can be looked up without reading all.
	stored *storedIndex
}

// storedIndex is the index as the last checkpoint has it, read one folder at a time.
type storedIndex struct {
	written int64 // when git wrote the index that it equals

	mutex   sync.Mutex
	view    func() (*snapshot.IndexView, error)
	folders map[string]git.IndexRows
}

func newWorktree(prefix string, readIndex func() (*git.Index, error)) *worktree {
	return &worktree{prefix: prefix, index: sync.OnceValues(readIndex)}
}

// rows returns the rows of a folder's own entries, and at least one for each of its subfolders.
func (t *worktree) rows(folder string) (git.IndexRows, error) {
	if rows, found := t.stored.rowsIn(folder); found {
		return rows, nil
	}
	return t.allRows(folder)
}

// allRows returns the whole part of the index inside a folder.
func (t *worktree) allRows(folder string) (git.IndexRows, error) {
	index, err := t.index()
	if err != nil {
		return nil, err
	}
	return index.Rows.Under(folder[len(t.prefix):]), nil
}

// rowsIn finds nothing if the copy is damaged, or after maxStoredLookups folders. The index itself then answers.
func (s *storedIndex) rowsIn(folder string) (rows git.IndexRows, found bool) {
	if s == nil {
		return nil, false
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if rows, found = s.folders[folder]; found || len(s.folders) == maxStoredLookups {
		return rows, found
	}
	view, err := s.view()
	if err == nil {
		rows, err = view.RowsIn(folder)
	}
	if err == nil {
		s.folders[folder] = rows
	}
	return rows, err == nil
}

// hasSeen reports whether a file is still as it was when git made its row in the index.
func (t *worktree) hasSeen(file stamp, row *git.IndexRow) (bool, error) {
	if t.stored != nil && !file.ChangedBefore(t.stored.written) {
		return false, nil
	}
	index, err := t.index()
	if err != nil {
		return false, err
	}
	if t.stored != nil { // the row may lack its stat data
		stages := index.Rows.Stages(row.Path)
		if len(stages) == 0 || stages[0].IndexEntry != row.IndexEntry {
			return false, nil
		}
		row = &stages[0]
	}
	return matchesIndex(file, row, index.Written), nil
}

func (s *scanner) liveWorktree() *worktree {
	return newWorktree("", func() (*git.Index, error) { return s.repo.ReadIndex(s.repo.IndexFile()) })
}

func (s *scanner) indexStamp() stamp {
	now, _ := disk.Lstat(s.repo.IndexFile()) // zero while there is none
	return now
}

// useStoredIndex lets a scan that visits few folders look them up in the last checkpoint, whose index is unchanged.
func (s *scanner) useStoredIndex(tree *worktree, result *Result) {
	index := result.State.Index
	tree.stored = &storedIndex{
		written: result.indexStamp.Modified, folders: map[string]git.IndexRows{},
		view: sync.OnceValues(func() (*snapshot.IndexView, error) { return s.objects.IndexView(index) }),
	}
}

// openIndex starts to read and store the index in the background if it has
// changed. An unchanged index is read only when it is needed.
func (s *scanner) openIndex(result *Result, storing *errgroup.Group) *worktree {
	tree := s.liveWorktree()
	now := s.indexStamp()
	result.indexStamp = s.stampToCache(now)
	canReuseLast := result.Last != nil && len(s.options.Lost) == 0
	tree.indexChanged = !canReuseLast || now != s.cache.trailer.indexStamp
	if !tree.indexChanged {
		result.State.Index = result.Last.Index
		return tree
	}
	storing.Go(func() error {
		index, err := tree.index()
		if err == nil {
			// The trees that git has noted in the index may be among the lost objects.
			result.State.Index, err = s.objects.PutIndex(index, len(s.options.Lost) == 0)
		}
		return err
	})
	return tree
}

// narrowIndex adds the paths that changed in the index to the monitor's report, so
// that a monitored scan can pass over all other folders.
func (s *scanner) narrowIndex(tree *worktree, result *Result, changed reported) {
	if !tree.indexChanged {
		s.useStoredIndex(tree, result)
		return
	}
	changes, err := s.objects.DiffIndex(result.Last.Index, result.State.Index)
	for _, change := range changes {
		changed.add(change.Path)
	}
	tree.changedOnlyAsReported = err == nil
}
