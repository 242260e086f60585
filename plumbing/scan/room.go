package scan

import (
	"math"
	"slices"
	"sync"

	"viberevert/git/disk"
	"viberevert/plumbing/snapshot"
)

const (
	// The most new content of untracked files that one checkpoint takes. An agent waits for a step's.
	maxNewUntracked       = 4 << 30
	maxNewUntrackedInStep = 1 << 30
	// A fifth of the disk is left free, or maxReserve if that is less.
	maxReserve = 1 << 30
	// Up to alwaysTried bytes are stored without a look at the disk. One that lacks even that much room
	// will soon fail on the checkpoint's own trees.
	alwaysTried = 256 << 10
)

// room is what a checkpoint may still store. It is safe for concurrent use.
type room struct {
	mutex     sync.Mutex
	untracked int64 // bytes left for new content of untracked files
	free      int64 // bytes left on the disk, above the reserve
	// borrowable is a part of the reserve. It keeps ordinary edits protected on a disk that is
	// nearly full, and is not for files that were left out before.
	borrowable int64
}

// newRoom returns nil if all the files fit. Otherwise it sorts them, so that the largest come last.
func (s *scanner) newRoom(files []unreadFile) *room {
	var total int64
	for i := range files {
		total += files[i].entry().stamp.Size
	}
	if total <= alwaysTried {
		return nil
	}
	r := &room{untracked: maxNewUntracked, free: math.MaxInt64 / 2}
	if s.options.Step {
		r.untracked = maxNewUntrackedInStep
	}
	if space, known := disk.SpaceAt(s.repo.ObjectsDir); known {
		reserve := min(space.Size/5, maxReserve, space.Free)
		r.free = space.Free - reserve
		r.borrowable = max(reserve/16, alwaysTried)
	}
	if total <= min(r.untracked, r.free) {
		return nil
	}
	slices.SortStableFunc(files, bySize)
	return r
}

// take reserves room for new content of a file, or gives the reason why there is none.
func (r *room) take(file *unreadFile, size int64) snapshot.Reason {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	available := r.free
	if !file.wasDeferred {
		available += r.borrowable
	}
	isUntracked := file.entry().node.Class == snapshot.Untracked
	switch {
	case size > max(available, 0):
		return snapshot.NoRoom
	case isUntracked && size > r.untracked:
		return snapshot.OverBudget
	case isUntracked:
		r.untracked -= size
	}
	r.free -= size
	return 0
}

// admit reports whether there is room for what a file adds, and otherwise leaves the file out.
// It asks for the size only where room is short, and charges a file once.
func (s *scanner) admit(file *unreadFile, newBytes func() int64) bool {
	needsRoom := s.room != nil && !file.admitted
	if !needsRoom || s.mustStore(file.folder.path, file.name()) {
		return true
	}
	reason := s.room.take(file, newBytes())
	file.admitted = reason == 0
	if !file.admitted {
		s.postpone(file, reason)
	}
	return file.admitted
}

// postpone leaves a file out until a later scan, which may have room for it.
func (s *scanner) postpone(file *unreadFile, reason snapshot.Reason) {
	file.entry().traits |= deferred
	s.leaveFileOut(file, reason)
}

// admitLarge charges a file that is stored in chunks or pieces to the LargeBudget, or leaves it out.
func (s *scanner) admitLarge(file *unreadFile, size int64) bool {
	budget := s.options.LargeBudget
	if budget == nil {
		return true
	}
	s.mutex.Lock()
	fits := size <= *budget
	if fits {
		*budget -= size
	}
	s.mutex.Unlock()
	if !fits {
		s.postpone(file, snapshot.OverBudget)
	}
	return fits
}
