package scan

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
)

// unreadFile is a file or symlink whose content is not known yet.
type unreadFile struct {
	folder *folder
	slot   int
	row    *git.IndexRow // nil if untracked, or not looked up
	// What the last scan said of the path.
	wasStored, wasFiltered, wasDeferred bool
	// keepsBlob says that the node's Blob stays, and only its exact bytes are read again.
	keepsBlob bool
	// admitted says that the file's size has been taken from the room.
	admitted bool
	// started says that an earlier pass of readContents has handled the file.
	started bool
	// converts says that git has yet to say what it would store for the file.
	converts bool
}

func bySize(a, b unreadFile) int { return cmp.Compare(a.entry().stamp.Size, b.entry().stamp.Size) }

func (u *unreadFile) gitPath() string { return u.folder.gitPath + u.folder.gitName(u.slot) }
func (u *unreadFile) entry() *entry   { return &u.folder.entries[u.slot] }
func (u *unreadFile) name() string    { return u.folder.name(u.slot) }
func (u *unreadFile) path() string    { return u.folder.path + u.name() }

// readContents reads and stores the files. Those that git converts are read last, once git has made their blobs.
func (s *scanner) readContents(files []unreadFile) error {
	if len(files) == 0 {
		return nil
	}
	s.progress.ToRead.Add(int64(len(files)))
	s.room = cmp.Or(s.room, s.newRoom(files))
	if err := s.markFiltered(files); err != nil {
		return err
	}
	// Private files go first, so that an untracked copy of one is recognised, and stays private too.
	for _, wanted := range []traits{private, 0} {
		err := s.forEach(files, func(file *unreadFile) error {
			if file.started || file.entry().traits&wanted != wanted {
				return nil
			}
			file.started = true
			return s.readPlain(file)
		})
		if err != nil {
			return err
		}
	}
	converted := slices.DeleteFunc(files, func(file unreadFile) bool { return !file.converts })
	if len(converted) == 0 {
		return nil
	}
	if err := s.convert(converted); err != nil {
		return err
	}
	return s.forEach(converted, func(file *unreadFile) error {
		err := s.read(file, false)
		if file.converts {
			file.entry().stamp.Changed = racy // the filter failed, and may work next time
		}
		return err
	})
}

// forEach does the work for each file in parallel, and stops at the first error.
func (s *scanner) forEach(files []unreadFile, work func(*unreadFile) error) error {
	group, stopped := errgroup.WithContext(context.Background())
	var next atomic.Int64
	for range min(workerCount(), len(files)) {
		group.Go(func() error {
			for i := next.Add(1) - 1; i < int64(len(files)) && stopped.Err() == nil; i = next.Add(1) - 1 {
				if err := work(&files[i]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// markFiltered asks git which of the files have a filter attribute.
func (s *scanner) markFiltered(files []unreadFile) error {
	var paths []string
	for _, file := range files {
		e := file.entry()
		hasBlob := e.node.Kind == snapshot.File && e.traits&private == 0
		if file.folder.scope.mayFilter && hasBlob {
			paths = append(paths, file.path())
		}
	}
	hasFilter, err := s.repo.Filtered(paths, s.hiddenAttributes)
	for i := range files {
		file := &files[i]
		file.converts = len(hasFilter) > 0 && hasFilter[file.path()]
		if file.converts || file.wasFiltered {
			file.entry().traits |= filtered
		}
	}
	return err
}

// readPlain takes a file's id from the index where that is sure to be right, and reads it otherwise.
func (s *scanner) readPlain(file *unreadFile) error {
	e := file.entry()
	if file.keepsBlob {
		file.converts = false
		return s.read(file, false)
	}
	mayUseIndex := e.traits&private == 0 && !e.node.Chunked
	if file.row != nil && mayUseIndex {
		isIndexed, err := file.folder.scope.tree.hasSeen(e.stamp, file.row)
		if err != nil {
			return err
		}
		if isIndexed {
			return s.readIndexed(file)
		}
	}
	if e.traits&(private|showsIndexBlob) != 0 {
		file.converts = false
		return s.read(file, false)
	}
	// The filter is gone, but the bytes stay private: see staysFiltered.
	if e.traits&filtered != 0 && !file.converts {
		if file.row != nil && file.row.Flags&git.IntentToAdd == 0 {
			e.node.Blob = file.row.ID
		}
		return s.read(file, false)
	}
	return s.read(file, true)
}

// readIndexed handles a file whose stat data matches the index.
func (s *scanner) readIndexed(file *unreadFile) error {
	hasBlob, hasContent := s.takeIndexed(file)
	if hasContent {
		return nil
	}
	file.converts = file.converts && !hasBlob
	return s.read(file, !hasBlob && file.entry().traits&showsIndexBlob == 0)
}

// takeIndexed gives a file whose stat data matches the index the index's blob, if the store has it. Where that blob
// must equal the file's bytes, it becomes the content too, and the file need not be read.
func (s *scanner) takeIndexed(file *unreadFile) (hasBlob, hasContent bool) {
	e := file.entry()
	size, hasBlob := s.objects.Public.Store().Size(file.row.ID)
	if !hasBlob || s.options.Lost[file.row.ID] {
		return false, false
	}
	e.node.Blob, e.node.Guarded = file.row.ID, false
	// Converting line ends changes the size, so an equal size means equal bytes.
	// A filter may keep it, and may have been in force when the file was added.
	attributesAreNewer := file.folder.scope.attributesChanged > e.stamp.Changed
	mayBeFiltered := file.converts || s.settings.HasOwnFilter || attributesAreNewer
	mayDiffer := size != e.stamp.Size || mayBeFiltered
	if mayDiffer || s.mustStore(file.folder.path, file.name()) {
		return true, false
	}
	e.traits |= fromIndex
	e.node.Content = file.row.ID
	e.stamp = s.stampToCache(e.stamp)
	s.progress.Read.Add(1)
	return true, true
}

// convert has git store each file as `git add` would. If a filter fails, the file's bytes
// stay private, and the public trees keep the index's version.
func (s *scanner) convert(files []unreadFile) error {
	var paths []string
	tracked := slices.Clone(s.hiddenAttributes)
	for i := range files {
		file := &files[i]
		inFolder, err := file.folder.scope.tree.rows(file.folder.gitPath)
		if err != nil {
			return err
		}
		file.row = nil
		if rows := inFolder.Stages(file.gitPath()); len(rows) > 0 && rows[0].Flags&git.IntentToAdd == 0 {
			file.row = &rows[0]
			tracked = append(tracked, git.IndexEntry{Path: file.row.Path, ID: file.row.ID, Mode: file.row.Mode})
		}
		paths = append(paths, file.gitPath())
	}
	blobs, err := s.repo.Clean(paths, tracked)
	if _, refused := errors.AsType[*git.Error](err); err != nil && !refused {
		return err
	}
	for i := range files {
		file := &files[i]
		blob, cleaned := blobs[file.gitPath()]
		file.converts = !cleaned
		if !cleaned && file.row != nil {
			blob = file.row.ID
		}
		file.entry().node.Blob = blob
	}
	return nil
}

// read stores a file's bytes. With asBlob, they also become its blob in the public trees. If git turns
// out to convert such a file, read only marks it, and leaves it for later.
func (s *scanner) read(file *unreadFile, asBlob bool) error {
	e, path := file.entry(), file.path()
	if !s.admitUnread(file) {
		return nil
	}
	if asBlob && file.converts {
		return nil
	}
	if !e.node.Chunked {
		defer s.reserveMemory(e)()
	}
	data, err := s.load(file, path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		file.folder.forget(file.slot)
		return nil
	case errors.Is(err, errUnreadable):
		s.leaveFileOut(file, snapshot.Unreadable)
		return nil
	case err != nil:
		return err
	case asBlob && file.mayHaveLinesConverted(data):
		file.converts = true
		return nil
	}
	s.progress.Read.Add(1)
	if e.node.Chunked {
		return nil
	}
	e.node.Content = s.objects.Public.Hash(odb.Blob, data)
	if asBlob {
		e.node.Blob = e.node.Content
	}
	s.guardContent(file, data)
	return s.store(file, data)
}

// admitUnread reports whether a file is worth reading, and leaves out one that plainly does not fit. A file
// that was stored before may add little, so that is decided once it has been read.
func (s *scanner) admitUnread(file *unreadFile) bool {
	e := file.entry()
	switch {
	case e.node.Chunked && !s.admitLarge(file, e.stamp.Size):
		return false
	case !file.wasStored || file.converts:
		return s.admit(file, func() int64 { return e.stamp.Size })
	case e.node.Chunked:
		return s.admit(file, func() int64 { return s.newChunkBytes(file) })
	}
	return true
}

func (u *unreadFile) mayHaveLinesConverted(data []byte) bool {
	return u.entry().node.Kind == snapshot.File && u.folder.scope.mayConvertLines &&
		bytes.Contains(data, []byte("\r\n"))
}
