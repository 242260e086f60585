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

// A write through a memory map changes a file's time only if it finds the page written back,
// which the system does well within mappedWindow of the write that last changed that time.
const mappedWindow = 5 * time.Minute

// Limits on reading files that the index has vouched for, of which a checkout makes a whole tree.
const (
	maxRecentVouched = 64
	maxFirstVouched  = 2_000
	maxVouchedBytes  = 32 << 20
)

// doubts gathers the files whose content may have changed although their stamps have not.
// It is safe for concurrent use.
type doubts struct {
	since       int64
	isFirstScan bool

	mutex         sync.Mutex
	read          []unreadFile // by an earlier scan
	recent, small selection    // of those that the index has vouched for
	justRead      []bool
}

func (s *scanner) newDoubts() *doubts {
	return &doubts{
		since: cmp.Or(s.cache.trailer.confirmed, s.start) - int64(mappedWindow), isFirstScan: s.cache.data == nil,
		recent: selection{limit: maxRecentVouched, order: byRecency},
		small:  selection{limit: maxFirstVouched, order: bySize},
	}
}

func (d *doubts) add(f *folder) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.justRead = append(d.justRead[:0], make([]bool, len(f.entries))...)
	for _, file := range f.unread {
		d.justRead[file.slot] = file.entry().traits&vouched == 0
	}
	for i := range f.entries {
		e, file := &f.entries[i], unreadFile{folder: f, slot: i, wasHeld: true}
		isRecent := e.stamp.Changed > d.since || f.disk.InMemory
		mayDiffer := isRecent || d.isFirstScan
		if !mayDiffer || e.node.Kind != snapshot.File || d.justRead[i] {
			continue
		}
		if e.traits&vouched == 0 {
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

func (d *doubts) files() []unreadFile {
	newest := d.recent.best()
	smallest := slices.DeleteFunc(d.small.best(), func(file unreadFile) bool { return slices.Contains(newest, file) })
	return append(d.read, withinBytes(append(newest, smallest...), maxVouchedBytes)...)
}

func byRecency(a, b unreadFile) int {
	return cmp.Compare(b.entry().stamp.Changed, a.entry().stamp.Changed)
}

// selection keeps the first files by an order, without keeping all.
type selection struct {
	limit int
	order func(a, b unreadFile) int
	files []unreadFile
	last  *unreadFile // that is among the first, once there are enough
}

func (s *selection) offer(file unreadFile) {
	if s.last != nil && s.order(file, *s.last) >= 0 {
		return
	}
	if s.files = append(s.files, file); len(s.files) == 2*s.limit {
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

// misremembered reads the doubtful files, and returns those that are not as recorded.
func (s *scanner) misremembered(root *folder) (wrong []unreadFile, err error) {
	root.each(s.doubts.add)
	var mutex sync.Mutex
	_ = s.forEach(s.doubts.files(), func(file *unreadFile) error { // the work never fails
		if id, err := s.hashAgain(file); err != nil || id != file.entry().node.Content {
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
		file.keepsBlob = e.traits&vouched != 0
		e.traits, e.node.Pieces = e.traits&^vouched, git.ID{}
	}
	return wrong, nil
}

func (s *scanner) hashAgain(file *unreadFile) (git.ID, error) {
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
