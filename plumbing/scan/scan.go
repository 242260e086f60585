// Package scan turns the working tree into a snapshot. It stats every file in parallel, compares the
// result with a stat cache of its own, and reads only what has changed.
//
// Start at Run, and then read scanFiles, which has the phases in order: visit each folder (walk.go), classify the
// names that changed (classify.go), read and store their files (content.go), and write the trees (trees.go). record.go
// and cache.go are the stat cache. A scan is full, partial (partial.go) or monitored (monitor.go). A partial or
// monitored scan that cannot be sure of its result starts again as a full one.
package scan

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"viberevert/git"
	"viberevert/git/disk"
	"viberevert/plumbing/snapshot"
	"viberevert/rules/pathglob"
)

type scanner struct {
	repo             *git.Repo
	objects          snapshot.Objects
	options          Options
	settings         git.Settings
	exclude, protect pathglob.Set
	cache            *cache
	root             disk.Folder // the top folder, open
	device           uint64      // the device of the top folder
	start            int64       // nanoseconds
	progress         *Progress
	objectReaders    readers
	sparseIgnorer    *git.Ignorer
	private          *privateList
	room             *room // nil while everything fits
	suspects         *suspects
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
	// Without these two short cuts, a scan never asks to start again.
	options.Monitored = false
	options.isLastAttempt = true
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
	result.NewlyPrivate = s.private.additions()
	result.UnmonitoredNames = s.unmonitoredNames.Load()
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
	// The walk needs the settings and the ignore rules first. The refs and the index are handled alongside it.
	var needed, readingRefs, storingIndex errgroup.Group
	var gitFiles git.GitFiles
	var branches []git.Ref
	needed.Go(func() (err error) { s.settings, err = s.repo.Settings(); return err })
	needed.Go(func() (err error) { gitFiles, err = s.repo.ReadGitFiles(); return err })
	readingRefs.Go(func() (err error) { branches, result.State.Head, err = s.repo.Branches(); return err })
	s.openCache(result)
	s.suspects = s.newSuspects()
	if s.isFirstStored() && !s.options.isLastAttempt {
		s.draft, _ = newDraft(s.options.CacheFile) // without it, all folders stay in memory
		s.cache.draft = s.draft
	}
	tree := s.openIndex(result, &storingIndex)
	result.recheckedAt = s.cache.trailer.recheckedAt
	if s.rechecks() {
		result.recheckedAt = s.start
	}

	err := needed.Wait()
	userIgnore := readRules(s.settings.ExcludesFile)
	if err == nil {
		top := s.topScope(tree, userIgnore, gitFiles[git.InfoExclude])
		result.root = &folder{offset: s.cache.trailer.root, scope: top, reported: s.askMonitor(result)}
		if s.isMonitored && storingIndex.Wait() == nil {
			s.narrowIndex(tree, result, result.root.reported)
		}
		result.State.Files, err = s.scanFiles(result.root)
	}
	result.Names = s.cache.trailer.names
	if !result.Monitored {
		result.Names = s.progress.Seen.Load()
	}
	if err := cmp.Or(readingRefs.Wait(), storingIndex.Wait(), err); err != nil {
		return err
	}
	result.Skipped = skippedPaths(result.root)
	result.Keep = gitFiles.Commits()
	result.Settings = s.settings
	result.State.Local, err = s.objects.PutLocal(gitFiles, branches, userIgnore, s.options.Exclude)
	return err
}

// rechecks reports whether a full scan reads the files again that may have changed without a new stamp.
func (s *scanner) rechecks() bool { return s.options.Recount || s.isFirstStored() }

// isFirstStored reports whether there is no cache yet, and this scan's state will be stored.
func (s *scanner) isFirstStored() bool { return s.cache.data == nil && !s.options.Preview }

func (s *scanner) openCache(result *Result) {
	s.cache, result.Last = openCache(s.options.CacheFile, s.objects)
	result.cache = s.cache
}

// scanFiles runs the phases of a scan, and returns the trees of the top folder.
func (s *scanner) scanFiles(root *folder) (snapshot.Layers, error) {
	if err := visitAll(root, s.visit); err != nil {
		return snapshot.Layers{}, err
	}
	if err := s.mergeChildren(root); err != nil {
		return snapshot.Layers{}, err
	}
	files := s.applyBudget(root)
	if limit := s.options.MaxUntrackedBytes; limit > 0 && untrackedBytes(files) > limit {
		return snapshot.Layers{}, ErrTooMuchUntracked
	}
	if err := s.readContents(files); err != nil {
		return snapshot.Layers{}, err
	}
	if root.named == nil && s.rechecks() {
		wrong, err := s.recheck(root)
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
	if s.dropPartialDatastores(root) && root.named != nil {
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

func (s *scanner) absolute(path string) string { return s.repo.Root + "/" + path }

func (s *scanner) closeLater(ignorer *git.Ignorer) *git.Ignorer {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.ignorers = append(s.ignorers, ignorer)
	return ignorer
}
