package disk

import (
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// IgnoresUnicodeForm says that the system's usual disks take both Unicode forms of a name for the same.
const IgnoresUnicodeForm = true

// filesPerLsof keeps a command line below the system's limit.
const filesPerLsof = 1000

// LifeOf describes a path, without following a symlink at its end.
func LifeOf(name string) (_ Life, exists bool) {
	var stat unix.Stat_t
	if unix.Lstat(name, &stat) != nil {
		return Life{}, false
	}
	at := func(t unix.Timespec) time.Time { return time.Unix(t.Unix()) }
	life := Life{Size: stat.Size, Links: uint64(stat.Nlink), Written: at(stat.Mtim), Touched: at(stat.Ctim)}
	if stat.Btim.Sec > 0 {
		life.Born = at(stat.Btim)
	}
	return life, true
}

// OpenForWriting picks the files that a process has open for writing.
// It asks lsof, which is part of macOS. It goes by inode, since lsof escapes names.
func OpenForWriting(names []string) map[string]bool {
	open := map[string]bool{}
	for some := range slices.Chunk(names, filesPerLsof) {
		arguments, byInode := []string{"-n", "-P", "-w", "-F", "ai", "--"}, map[string]string{}
		for _, name := range some {
			var stat unix.Stat_t
			if unix.Lstat(name, &stat) == nil {
				arguments = append(arguments, name)
				byInode[strconv.FormatUint(stat.Ino, 10)] = name
			}
		}
		if len(byInode) == 0 {
			continue
		}
		out, _ := exec.Command("/usr/sbin/lsof", arguments...).Output() // it fails unless every file is open
		// For each descriptor, a line `aMODE` comes before the line `iINODE`.
		writes := false
		for line := range strings.SplitSeq(string(out), "\n") {
			if mode, isMode := strings.CutPrefix(line, "a"); isMode {
				writes = mode == "w" || mode == "u"
			} else if inode, isInode := strings.CutPrefix(line, "i"); isInode && writes {
				open[byInode[inode]] = true
			}
		}
	}
	return open
}
