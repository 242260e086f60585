package scan

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"viberevert/git"
	"viberevert/git/disk"
	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
)

// readAttempts is how often a file is read again when it changes under our hands.
const readAttempts = 3

// unreadFile is a file or symlink whose content is not known yet.
type unreadFile struct {
	folder *folder
	slot   int
	row    *git.IndexRow // nil if untracked, or not looked up
	// What the last scan said of the path.
	wasHeld, wasFiltered, wasDeferred bool
	// keepsBlob says that only the exact bytes are in doubt.
	keepsBlob bool
	// admitted says that the file has been charged to the room.
	admitted bool
	started  bool
	// converts says that git has yet to say what it would store for the file.
	converts bool
}

func bySize(a, b unreadFile) int { return cmp.Compare(a.entry().stamp.Size, b.entry().stamp.Size) }

func (u *unreadFile) gitPath() string { return u.folder.gitPath + u.folder.gitName(u.slot) }
func (u *unreadFile) entry() *entry   { return &u.folder.entries[u.slot] }
func (u *unreadFile) name() string    { return u.folder.name(u.slot) }
func (u *unreadFile) path() string    { return u.folder.path + u.name() }

// readContents stores the files. Those that git converts wait for its verdict, and are read last.
func (s *scanner) readContents(files []unreadFile) error {
	if len(files) == 0 {
		return nil
	}
	s.progress.ToRead.Add(int64(len(files)))
	s.room = cmp.Or(s.room, s.newRoom(files))
	if err := s.markFiltered(files); err != nil {
		return err
	}
	// The private ones go first, so that a copy of one is known for what it is.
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
			file.entry().stamp.Changed = unsettled // the filter failed, and may work next time
		}
		return err
	})
}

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

func (s *scanner) markFiltered(files []unreadFile) error {
	var paths []string
	for _, file := range files {
		if e := file.entry(); file.folder.scope.mayFilter && e.node.Kind == snapshot.File && e.traits&private == 0 {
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
	if file.row != nil && e.traits&private == 0 && !e.node.Chunked {
		isIndexed, err := file.folder.scope.tree.hasSeen(e.stamp, file.row)
		if err != nil {
			return err
		}
		if isIndexed {
			return s.readIndexed(file)
		}
	}
	if e.traits&(private|borrowed) != 0 {
		file.converts = false
		return s.read(file, false)
	}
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
	hasBlob, isVouched := s.takeIndexed(file)
	if isVouched {
		return nil
	}
	file.converts = file.converts && !hasBlob
	return s.read(file, !hasBlob && file.entry().traits&borrowed == 0)
}

// takeIndexed gives such a file git's blob, if that is stored, and takes it for the exact bytes where that is safe.
func (s *scanner) takeIndexed(file *unreadFile) (hasBlob, isVouched bool) {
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
	if size != e.stamp.Size || mayBeFiltered || s.mustHold(file.folder.path, file.name()) {
		return true, false
	}
	e.traits |= vouched
	e.node.Content, e.stamp = file.row.ID, s.remembered(e.stamp)
	s.progress.Read.Add(1)
	return true, true
}

// convert has git say what it would store. If a filter fails, the file stays private.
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
		if file.converts = !cleaned; !cleaned && file.row != nil {
			blob = file.row.ID
		}
		file.entry().node.Blob = blob
	}
	return nil
}

// read stores a file's bytes. With asBlob they are also what git would store,
// unless it turns out to convert the file, which is then left for later.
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

func (s *scanner) reserveMemory(e *entry) (release func()) {
	weight := min(e.stamp.Size, snapshot.MaxWholeSize)
	_ = s.memory.Acquire(context.Background(), weight) // this context is never done
	return func() { s.memory.Release(weight) }
}

// admitUnread leaves a file out before it is read, where it is plain that it does not fit.
// One that was held before may add little, which shows once it is read.
func (s *scanner) admitUnread(file *unreadFile) bool {
	e := file.entry()
	switch {
	case e.node.Chunked && !s.admitLarge(file, e.stamp.Size):
		return false
	case !file.wasHeld || file.converts:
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

var errUnreadable = errors.New("unreadable")

// load returns a file's bytes, or stores its chunks, and sets the stamp that belongs to them.
func (s *scanner) load(unread *unreadFile, path string) (data []byte, err error) {
	e := unread.entry()
	if e.node.Kind == snapshot.Symlink {
		target, err := os.Readlink(s.absolute(path))
		e.stamp = s.remembered(e.stamp)
		return []byte(target), sortFailure(err)
	}
	file, err := s.root.Open(path)
	if err != nil {
		return nil, sortFailure(err)
	}
	defer file.Close()
	for range readAttempts {
		content := io.NewSectionReader(file, 0, e.stamp.Size)
		if e.node.Chunked {
			e.node.Content, err = snapshot.PutChunks(s.privateBatch(unread), content)
		} else {
			data = make([]byte, e.stamp.Size)
			var size int
			if size, err = io.ReadFull(content, data); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
				data, err = data[:size], nil
			}
		}
		after, statErr := disk.Fstat(file)
		if !after.IsFile() {
			return nil, errUnreadable
		}
		if err := errors.Join(err, statErr); err != nil || after == e.stamp {
			e.stamp = s.remembered(e.stamp)
			return data, err
		}
		if !e.node.Chunked && after.Size > snapshot.MaxWholeSize {
			break
		}
		e.stamp = after
	}
	e.stamp.Changed = unsettled
	return data, nil
}

// sortFailure tells a file that we may not read from a fault of the machine.
func sortFailure(err error) error {
	if disk.IsOutOfReach(err) {
		return errUnreadable
	}
	return err
}
