package disk

import (
	"os"
	"path"
	"time"

	"golang.org/x/sys/unix"
)

// IgnoresUnicodeForm says that the system's usual disks take both Unicode forms of a name for the same.
const IgnoresUnicodeForm = false

// LifeOf describes a path, without following a symlink at its end.
func LifeOf(name string) (_ Life, exists bool) {
	var stat unix.Statx_t
	const wanted = unix.STATX_BASIC_STATS | unix.STATX_BTIME
	if unix.Statx(unix.AT_FDCWD, name, unix.AT_SYMLINK_NOFOLLOW, wanted, &stat) != nil {
		return Life{}, false
	}
	at := func(t unix.StatxTimestamp) time.Time { return time.Unix(t.Sec, int64(t.Nsec)) }
	life := Life{Size: int64(stat.Size), Links: uint64(stat.Nlink), Written: at(stat.Mtime), Touched: at(stat.Ctime)}
	if stat.Mask&unix.STATX_BTIME != 0 && stat.Btime.Sec != 0 {
		life.Born = at(stat.Btime)
	}
	return life, true
}

// OpenForWriting picks the files that a process has open for writing.
// It sees the processes that the user may inspect. It goes by the
// file itself, since a process in a container knows it under another path.
func OpenForWriting(names []string) map[string]bool {
	if len(names) == 0 {
		return nil
	}
	byBase := map[string][]string{}
	for _, name := range names {
		byBase[path.Base(name)] = append(byBase[path.Base(name)], name)
	}
	open := map[string]bool{}
	eachOpenFile(func(pid, descriptor, file string) {
		for _, name := range byBase[path.Base(file)] {
			if writesTo("/proc/"+pid+"/fd/"+descriptor, name) {
				open[name] = true
			}
		}
	})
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
