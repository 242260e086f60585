// Package scan turns the working tree into a snapshot. It stats every file in
// parallel against a cache of its own, and reads only what has changed.
package scan

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"viberevert/git"
	"viberevert/git/disk"
	"viberevert/plumbing/snapshot"
	"viberevert/rules/pathglob"
)

// Options adjust one scan.
type Options struct {
	// PrivateFile lists what has ever been private. Result.NewlyPrivate belongs at its end.
	PrivateFile      string
	CacheFile        string
	Exclude, Protect []string // globs
	// Hold lists paths, sorted, to read and store even if ignored, excluded or
	// cached, because they are about to be overwritten.
	Hold []string
	// Only, if not empty, makes the scan partial: it reads these paths, what they link to and the
	// folders that lead to them, and takes all else from the last scan. Where that is not possible,
	// as without a cache, for a path that is a folder, or with Hold or Recount, the scan is full.
	Only []string
	// Monitor, if set, is asked where it is wanted, so that a later scan can rely on it.
	Monitor Monitor
	// Monitored lets the scan pass over the folders in which git's file monitor has seen no change.
	Monitored bool
	// FollowUp treats a path as ignored or filtered if the last scan found it so. An agent
	// that empties a .gitignore then does not bring node_modules into each step.
	FollowUp bool
	// Step says that the state is for a session's timeline, where a file that
	// changes often may be stored in pieces, which stock git cannot read.
	Step bool
	// Lost are objects that the stores do not have sound. What the cache says of them does not count.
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

	keepsAllFolders bool // in memory, even in a first scan
}

// looksAgain reports whether the options distrust what the cache has.
func (o Options) looksAgain() bool { return len(o.Hold) > 0 || len(o.Lost) > 0 || o.Recount }

// Progress counts a scan's work while it runs.
type Progress struct {
	Seen, ToRead, Read atomic.Int64
}

// ErrTooMuchUntracked reports a scan that went over Options.MaxUntrackedBytes.
var ErrTooMuchUntracked = errors.New("too much in untracked files")

// Skipped is a path that a snapshot does not hold. A folder's ends in a slash.
type Skipped struct {
	Path   string
	Reason snapshot.Reason
}

// Result is a finished scan. Its objects are in the batches, not yet committed.
type Result struct {
	State    snapshot.State
	Skipped  []Skipped
	Settings git.Settings
	// NewlyPrivate has to be appended to Options.PrivateFile before the state is published.
	NewlyPrivate []byte
	// Keep lists commits that the state refers to, besides HEAD.
	Keep []git.ID
	// Last is the checkpoint of the previous scan that was remembered, if any.
	Last *snapshot.Checkpoint
	// Partial says that Options.Only took effect. Skipped then covers only the folders that were read.
	Partial bool
	// Monitored says that Options.Monitored took effect. For a step it has the same consequence.
	Monitored bool
	// Names counts the files and folders that the last look at all of them has found.
	Names int64
	// UnwatchedNames counts those in folders that only a monitor which is started anew is sure to watch.
	UnwatchedNames int64

	cache      *cache
	root       *folder
	indexStamp stamp
	confirmed  int64
	token      token
	remembered bool
}

type scanner struct {
	repo             *git.Repo
	objects          snapshot.Objects
	options          Options
	settings         git.Settings
	exclude, protect pathglob.Set
	cache            *cache
	root             disk.Folder // the top folder, open
	device           uint64      // that it is on
	start            int64       // nanoseconds
	progress         *Progress
	objectReaders    readers
	sparseIgnorer    *git.Ignorer
	private          *privateList
	room             *room // nil while everything fits
	doubts           *doubts
	draft            *cacheWriter // set where folders are finished early

	monitoring

	disks   sync.Map // the traits of each device
	buffers sync.Pool
	memory  *semaphore.Weighted // bytes of files that may be in memory at once

	mutex            sync.Mutex
	ignorers         []*git.Ignorer
	hiddenAttributes []git.IndexEntry
}

// workerCount stops at eight, beyond which the kernel's locks eat the gain.
func workerCount() int { return min(runtime.GOMAXPROCS(0), 8) }

// Run scans the working tree, the index and HEAD. The caller closes the result.
func Run(repo *git.Repo, objects snapshot.Objects, options Options) (*Result, error) {
	var budget int64
	if options.LargeBudget != nil {
		budget = *options.LargeBudget
	}
	attempt := func(kind scanKind) (*Result, error) {
		if options.LargeBudget != nil {
			*options.LargeBudget = budget
		}
		return run(repo, objects, options, kind)
	}
	if len(options.Only) > 0 && !options.looksAgain() {
		if result, err := attempt((*scanner).runPartial); !errors.Is(err, errNeedsFullScan) {
			return result, err
		}
	}
	if result, err := attempt((*scanner).runFull); !errors.Is(err, errNeedsFullScan) {
		return result, err
	}
	options.Monitored, options.keepsAllFolders = false, true
	return attempt((*scanner).runFull)
}

type scanKind func(*scanner, *Result) error

func run(repo *git.Repo, objects snapshot.Objects, options Options, scan scanKind) (*Result, error) {
	s := &scanner{repo: repo, objects: objects, options: options, start: options.Start.UnixNano(),
		progress: cmp.Or(options.Progress, &Progress{}), memory: semaphore.NewWeighted(snapshot.MaxWholeSize)}
	s.progress.Seen.Store(0)
	s.progress.Read.Store(0)
	s.progress.ToRead.Store(0)
	s.buffers.New = func() any { return new([]diskEntry) }
	var err error
	if s.exclude, err = pathglob.Compile(options.Exclude...); err != nil {
		return nil, err
	}
	if s.protect, err = pathglob.Compile(options.Protect...); err != nil {
		return nil, err
	}
	if s.root, err = disk.OpenFolder(repo.Root); err != nil {
		return nil, fmt.Errorf("open %s: %w", repo.Root, err)
	}
	defer s.root.Close()
	if _, s.device, err = s.root.Stat(); err != nil {
		return nil, fmt.Errorf("read %s: %w", repo.Root, err)
	}
	s.sparseIgnorer = s.closeLater(repo.SparseIgnorer())
	s.private = newPrivateList(options.PrivateFile)
	defer s.private.close()
	result := &Result{}
	err = scan(s, result)
	result.NewlyPrivate, result.UnwatchedNames = s.private.additions(), s.unwatchedNames.Load()
	for _, ignorer := range s.ignorers {
		ignorer.Close()
	}
	if err != nil {
		result.Close()
		return nil, err
	}
	return result, nil
}

func (s *scanner) runFull(result *Result) error {
	var early, beside, storingIndex errgroup.Group
	var gitFiles git.GitFiles
	var branches []git.Ref
	early.Go(func() (err error) { s.settings, err = s.repo.Settings(); return err })
	early.Go(func() (err error) { gitFiles, err = s.repo.ReadGitFiles(); return err })
	beside.Go(func() (err error) { branches, result.State.Head, err = s.repo.Branches(); return err })
	s.openCache(result)
	s.doubts = s.newDoubts()
	if s.isFirstStored() && !s.options.keepsAllFolders {
		s.draft, _ = newDraft(s.options.CacheFile) // without it, all folders stay in memory
		s.cache.draft = s.draft
	}
	tree := s.openIndex(result, &storingIndex)
	if result.confirmed = s.cache.trailer.confirmed; s.confirms() {
		result.confirmed = s.start
	}

	err := early.Wait()
	userIgnore := readRules(s.settings.ExcludesFile)
	if err == nil {
		top := s.topScope(tree, userIgnore, gitFiles[git.InfoExclude])
		result.root = &folder{offset: s.cache.trailer.root, scope: top, reported: s.askMonitor(result)}
		if s.isMonitored && storingIndex.Wait() == nil {
			s.narrowIndex(tree, result, result.root.reported)
		}
		result.State.Files, err = s.scanFiles(result.root)
	}
	if result.Names = s.cache.trailer.names; !result.Monitored {
		result.Names = s.progress.Seen.Load()
	}
	if err := cmp.Or(beside.Wait(), storingIndex.Wait(), err); err != nil {
		return err
	}
	result.Skipped, result.Keep, result.Settings = skippedPaths(result.root), gitFiles.Commits(), s.settings
	result.State.Local, err = s.objects.PutLocal(gitFiles, branches, userIgnore, s.options.Exclude)
	return err
}

// confirms reports whether a full scan reads the doubtful files.
func (s *scanner) confirms() bool { return s.options.Recount || s.isFirstStored() }

func (s *scanner) isFirstStored() bool { return s.cache.data == nil && !s.options.Preview }

func (s *scanner) openCache(result *Result) {
	s.cache, result.Last = openCache(s.options.CacheFile, s.objects)
	result.cache = s.cache
}

func (s *scanner) scanFiles(root *folder) (snapshot.Layers, error) {
	if err := visitAll(root, s.visit); err != nil {
		return snapshot.Layers{}, err
	}
	if err := s.settle(root); err != nil {
		return snapshot.Layers{}, err
	}
	files := s.applyBudget(root)
	if limit := s.options.MaxUntrackedBytes; limit > 0 && untrackedBytes(files) > limit {
		return snapshot.Layers{}, ErrTooMuchUntracked
	}
	if err := s.readContents(files); err != nil {
		return snapshot.Layers{}, err
	}
	if root.named == nil && s.confirms() {
		wrong, err := s.misremembered(root)
		if err == nil {
			err = s.readContents(wrong)
		}
		if err != nil {
			return snapshot.Layers{}, err
		}
	}
	// An earlier copy of what has just become private may be in any folder.
	if len(s.private.learned) > 0 {
		if err := s.visitUntracked(root); err != nil {
			return snapshot.Layers{}, err
		}
	}
	if err := s.readContents(s.earlierCopies(root)); err != nil {
		return snapshot.Layers{}, err
	}
	if s.dropPartialStores(root) && root.named != nil {
		return snapshot.Layers{}, errNeedsFullScan // only some of the store's folders were loaded
	}
	root.countBudgeted()
	err := s.putFolders(root)
	return root.layers, err
}

func untrackedBytes(files []unreadFile) (total int64) {
	for _, file := range files {
		if e := file.entry(); e.node.Class != snapshot.Tracked {
			total += e.stamp.Size
		}
	}
	return total
}

func skippedPaths(root *folder) (skipped []Skipped) {
	root.each(func(f *folder) {
		for i := range f.entries {
			if e := &f.entries[i]; e.node.Kind == snapshot.NotStored {
				path := strings.Clone(f.path + f.name(i))
				if e.stamp.IsFolder() {
					path += "/"
				}
				skipped = append(skipped, Skipped{Path: path, Reason: e.node.Reason})
			}
		}
	})
	slices.SortFunc(skipped, func(a, b Skipped) int { return strings.Compare(a.Path, b.Path) })
	return skipped
}

func (s *scanner) absolute(path string) string { return s.repo.Root + "/" + path }

func (s *scanner) closeLater(ignorer *git.Ignorer) *git.Ignorer {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.ignorers = append(s.ignorers, ignorer)
	return ignorer
}

// Remember saves the scan for the next one. The checkpoint holds its state, and a ref names it.
func (r *Result) Remember(checkpoint git.ID) error {
	if r.cache == nil { // as after Named
		return nil
	}
	old := r.cache.trailer
	sameTrailer := r.indexStamp == old.indexStamp && checkpoint == old.checkpoint && r.token == old.token
	isCurrent := sameTrailer && !r.root.changed
	if r.remembered || isCurrent {
		return nil
	}
	r.remembered = true
	end := trailer{
		indexStamp: r.indexStamp, confirmed: r.confirmed, names: r.Names, token: r.token, checkpoint: checkpoint,
	}
	return r.cache.save(r.root, end, !r.Partial && !r.Monitored)
}

// Close releases the cache. State and Skipped stay valid.
func (r *Result) Close() {
	if r.cache != nil {
		r.cache.close()
	}
}
