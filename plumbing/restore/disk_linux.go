package restore

import (
	"os"
	"path"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

const ignoresUnicodeForm = false

func (d liveDisk) stat(name string) (fileFacts, bool) {
	var stat unix.Statx_t
	const wanted = unix.STATX_BASIC_STATS | unix.STATX_BTIME
	if unix.Statx(unix.AT_FDCWD, d.absolute(name), unix.AT_SYMLINK_NOFOLLOW, wanted, &stat) != nil {
		return fileFacts{}, false
	}
	at := func(t unix.StatxTimestamp) time.Time { return time.Unix(t.Sec, int64(t.Nsec)) }
	facts := fileFacts{size: int64(stat.Size), links: uint64(stat.Nlink), written: at(stat.Mtime), touched: at(stat.Ctime)}
	if stat.Mask&unix.STATX_BTIME != 0 && stat.Btime.Sec != 0 {
		facts.born = at(stat.Btime)
	}
	return facts, true
}

// openForWriting sees the processes that the user may inspect. It goes by the
// file itself, since a process in a container knows it under another path.
func (d liveDisk) openForWriting(names []string) map[string]bool {
	if len(names) == 0 {
		return nil
	}
	byBase := map[string][]string{}
	for _, name := range names {
		byBase[path.Base(name)] = append(byBase[path.Base(name)], name)
	}
	open := map[string]bool{}
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*") // the pattern is valid
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor) // it may have been closed since
		for _, name := range byBase[path.Base(target)] {
			if writesTo(descriptor, d.absolute(name)) {
				open[name] = true
			}
		}
	}
	return open
}

// writesTo reads how a descriptor was opened from the permission bits of its link in /proc.
func writesTo(descriptor, file string) bool {
	link, err := os.Lstat(descriptor)
	if err != nil || link.Mode()&0o200 == 0 {
		return false
	}
	theirs, theirErr := os.Stat(descriptor)
	ours, ourErr := os.Lstat(file)
	return theirErr == nil && ourErr == nil && os.SameFile(theirs, ours)
}
