package scan

import (
	"cmp"
	"io"
	"slices"
	"sync"
	"time"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
)

// A file can change without a new stamp. A write through a memory map sets the file's time only if the page
// has been written back since the last such write, which the system does well within mappedWindow. So a first
// scan, and one with Options.Recount, reads the recently changed files again.
const mappedWindow = 5 * time.Minute

// Limits on reading files whose ids came from the index. Just after a checkout, that is every file.
const (
	maxRecentFromIndex = 64
	maxFirstFromIndex  = 2_000
	maxFromIndexBytes  = 32 << 20
)

// suspects gathers the files whose content may have changed although their stamps have not.
// It is safe for concurrent use.
type suspects struct {
	since       int64 // a file that changed after this time counts as recent
	isFirstScan bool

	mutex         sync.Mutex
	read          []unreadFile // files that an earlier scan has read
	recent, small selection    // of the files whose ids came from the index
	justRead      []bool       // by slot: this scan has read the file; reused for each folder
}

func (s *scanner) newSuspects() *suspects {
	return &suspects{
		since: cmp.Or(s.cache.trailer.recheckedAt, s.start) - int64(mappedWindow), isFirstScan: s.cache.data == nil,
		recent: selection{limit: maxRecentFromIndex, order: byRecency},
		small:  selection{limit: maxFirstFromIndex, order: bySize},
	}
}

func (d *suspects) add(f *folder) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.justRead = append(d.justRead[:0], make([]bool, len(f.entries))...)
	for _, file := range f.unread {
		d.justRead[file.slot] = file.entry().traits&fromIndex == 0
	}
	for i := range f.entries {
		e := &f.entries[i]
		file := unreadFile{folder: f, slot: i, wasStored: true}
		isRecent := e.stamp.Changed > d.since || f.disk.InMemory
		mayDiffer := isRecent || d.isFirstScan
		isUnreadFile := e.node.Kind == snapshot.File && !d.justRead[i]
		if !mayDiffer || !isUnreadFile {
			continue
		}
		if e.traits&fromIndex == 0 {
			d.read = append(d.read, file)
			continue
		}
		if isRecent {
			d.recent.offer(file)
		}
		// Git may have added a file through a filter that is gone by now. Such files are mostly small.
		if d.isFirstScan {
			d.small.offer(file)
		}
	}
}

func (d *suspects) files() []unreadFile {
	newest := d.recent.best()
	smallest := slices.DeleteFunc(d.small.best(), func(file unreadFile) bool { return slices.Contains(newest, file) })
	return append(d.read, withinBytes(append(newest, smallest...), maxFromIndexBytes)...)
}

func byRecency(a, b unreadFile) int {
	return cmp.Compare(b.entry().stamp.Changed, a.entry().stamp.Changed)
}

// selection keeps the first files by an order, up to a limit, without keeping all files in memory.
type selection struct {
	limit int
	order func(a, b unreadFile) int
	files []unreadFile
	last  *unreadFile // the last one that makes the limit; nil until enough have been offered
}

func (s *selection) offer(file unreadFile) {
	if s.last != nil && s.order(file, *s.last) >= 0 {
		return
	}
	s.files = append(s.files, file)
	if len(s.files) == 2*s.limit {
		s.last = new(s.best()[s.limit-1])
	}
}

func (s *selection) best() []unreadFile {
	slices.SortFunc(s.files, s.order)
	s.files = slices.Delete(s.files, min(len(s.files), s.limit), len(s.files))
	return s.files
}

func withinBytes(files []unreadFile, limit int64) []unreadFile {
	return slices.DeleteFunc(files, func(file unreadFile) bool {
		if file.entry().stamp.Size > limit {
			return true
		}
		limit -= file.entry().stamp.Size
		return false
	})
}

// recheck reads the suspect files again. It returns those that are not as recorded, ready to be stored anew.
func (s *scanner) recheck(root *folder) (wrong []unreadFile, err error) {
	root.each(s.suspects.add)
	var mutex sync.Mutex
	_ = s.forEach(s.suspects.files(), func(file *unreadFile) error { // the work never fails
		if id, err := s.hashFromDisk(file); err != nil || id != file.entry().node.Content {
			mutex.Lock()
			defer mutex.Unlock()
			wrong = append(wrong, *file)
		}
		return nil
	})
	for i := range wrong {
		file := &wrong[i]
		if file.folder.isCopy {
			return nil, errNeedsFullScan // its record has been written out
		}
		file.folder.editWithParents()
		e := file.entry()
		// Git takes the file for unchanged, so the public trees keep git's version.
		file.keepsBlob = e.traits&fromIndex != 0
		e.traits &^= fromIndex
		e.node.Pieces = git.ID{}
	}
	return wrong, nil
}

func (s *scanner) hashFromDisk(file *unreadFile) (git.ID, error) {
	opened, err := s.root.Open(file.path())
	if err != nil {
		return git.ID{}, err
	}
	defer opened.Close()
	e := file.entry()
	if e.node.Chunked {
		return snapshot.PutChunks(s.objects.Private.Store().NewDryRun(), opened)
	}
	defer s.reserveMemory(e)()
	data := make([]byte, e.stamp.Size)
	_, err = io.ReadFull(opened, data)
	return s.objects.Public.Hash(odb.Blob, data), err
}
