package scan

import (
	"time"

	"viberevert/git"
	"viberevert/git/disk"
)

// stamp is what lstat says of a path. While it stays the same, so does the content.
type stamp = disk.Stat

// racy takes the place of stamp.Changed where a write in the same tick of the clock could go unnoticed, or where
// the next scan should look again for another reason. No real stamp equals one that has it.
const racy = -1

// stampToCache returns a stamp as the cache may keep it: marked as racy if the file changed too lately.
func (s *scanner) stampToCache(seen stamp) stamp {
	if !seen.ChangedBefore(s.start) {
		seen.Changed = racy
	}
	return seen
}

// matchesIndex reports whether git has seen the file as it is now, by a stricter test than git's.
func matchesIndex(seen stamp, row *git.IndexRow, written time.Time) bool {
	const second = int64(time.Second)
	plainRow := row.Stage == 0 && row.Flags&git.IntentToAdd == 0
	sameKind := seen.IsSymlink() == (row.Mode == git.ModeSymlink)
	if !plainRow || !sameKind {
		return false
	}
	return seen.ChangedBefore(written.UnixNano()) && row.Stat == git.IndexStat{
		ChangedSeconds: uint32(seen.Changed / second), ChangedNanos: uint32(seen.Changed % second),
		ModifiedSeconds: uint32(seen.Modified / second), ModifiedNanos: uint32(seen.Modified % second),
		Inode: uint32(seen.Inode), Size: uint32(seen.Size),
	}
}

// diskTraits describes a folder's file system, and asks only once for each device.
func (s *scanner) diskTraits(dir disk.Folder, device uint64) disk.Traits {
	if known, isKnown := s.disks.Load(device); isKnown {
		return known.(disk.Traits)
	}
	traits := dir.Traits()
	s.disks.Store(device, traits)
	return traits
}
