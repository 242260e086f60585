package changes

import "viberevert/git"

// Exceeds reports whether a side of a file is longer than limit, without reading it.
func (s *Set) Exceeds(version Version, limit int64) bool {
	// What is private, or not stored yet, came through a scan, which withholds large files itself.
	if version.Mode == 0 || version.Private {
		return false
	}
	size, _ := recall(s.Memo, memoKey{"size", [2]git.ID{version.ID}}, func() (int64, int, error) {
		size, _ := s.objects.Public.Store().Size(version.ID)
		return size, 0, nil
	})
	return size > limit
}
