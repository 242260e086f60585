package restore

import (
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const ignoresUnicodeForm = true

// filesPerLsof keeps a command line below the system's limit.
const filesPerLsof = 1000

func (d liveDisk) stat(name string) (fileFacts, bool) {
	var stat unix.Stat_t
	if unix.Lstat(d.absolute(name), &stat) != nil {
		return fileFacts{}, false
	}
	at := func(t unix.Timespec) time.Time { return time.Unix(t.Unix()) }
	facts := fileFacts{size: stat.Size, links: uint64(stat.Nlink), written: at(stat.Mtim), touched: at(stat.Ctim)}
	if stat.Btim.Sec > 0 {
		facts.born = at(stat.Btim)
	}
	return facts, true
}

// openForWriting asks lsof, which is part of macOS. It goes by inode, since lsof escapes names.
func (d liveDisk) openForWriting(names []string) map[string]bool {
	open := map[string]bool{}
	for some := range slices.Chunk(names, filesPerLsof) {
		arguments, byInode := []string{"-n", "-P", "-w", "-F", "ai", "--"}, map[string]string{}
		for _, name := range some {
			var stat unix.Stat_t
			if unix.Lstat(d.absolute(name), &stat) == nil {
				arguments = append(arguments, d.absolute(name))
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
