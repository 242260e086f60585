package scan

import (
	"time"

	"viberevert/git"
	"viberevert/git/disk"
)

// stamp is what lstat says of a path. While it stays the same, so does the content.
type stamp = disk.Stat

// unsettled takes the place of stamp.Changed where a write in the same tick of
// the clock could go unnoticed. No real stamp equals one that has it.
const unsettled = -1

// remembered is a stamp as the next scan may trust it.
func (s *scanner) remembered(seen stamp) stamp {
	if !seen.ChangedBefore(s.start) {
		seen.Changed = unsettled
	}
	return seen
}

// matchesIndex reports whether git has seen the file as it is now, by a stricter test than git's.
func matchesIndex(seen stamp, row *git.IndexRow, written time.Time) bool {
	const second = int64(time.Second)
	plainRow := row.Stage == 0 && row.Flags&git.IntentToAdd == 0
	sameKind := seen.IsSymlink() == (row.Mode == git.ModeSymlink)
	return plainRow && sameKind && seen.ChangedBefore(written.UnixNano()) && row.Stat == git.IndexStat{
		ChangedSeconds: uint32(seen.Changed / second), ChangedNanos: uint32(seen.Changed % second),
		ModifiedSeconds: uint32(seen.Modified / second), ModifiedNanos: uint32(seen.Modified % second),
		Inode: uint32(seen.Inode), Size: uint32(seen.Size),
	}
}

// traitsOf asks once for each device.
func (s *scanner) traitsOf(dir disk.Folder, device uint64) disk.Traits {
	if known, isKnown := s.disks.Load(device); isKnown {
		return known.(disk.Traits)
	}
	traits := dir.Traits()
	s.disks.Store(device, traits)
	return traits
}
