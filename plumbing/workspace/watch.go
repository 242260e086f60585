package workspace

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"viberevert/git"
	"viberevert/git/odb"
)

// Both files are in a working tree's own folder, and disposable.
const (
	// watchFile lists the files of the stores that the stat cache relies on.
	watchFile = "watched-objects"
	// damageFile lists objects that a command could not read, for the next checkpoint to store again.
	damageFile = "damaged-objects"
)

// watchSlack is how many files the steps may add to a watch before those that are no longer needed are weeded out.
const watchSlack = 200

// watch tells when the objects that the stat cache vouches for need another look.
type watch struct {
	*odb.SoundFiles
	checkpoint git.ID // that the files were noted for
	limit      int
	intact     bool
	sawDamage  bool
	saved      map[string]odb.FileStamp
}

func (w *Workspace) readWatch() *watch {
	data, _ := os.ReadFile(w.OwnPath(watchFile)) // without it, all is looked at
	header, rest, _ := strings.Cut(string(data), "\n")
	var hex string
	var count int
	v := &watch{saved: map[string]odb.FileStamp{}}
	_, _ = fmt.Sscan(header, &hex, &v.limit, &count)
	v.checkpoint, _ = git.ParseID(hex)
	for line := range strings.SplitSeq(rest, "\x00") {
		if file, stamp, ok := parseWatchLine(line); ok {
			v.saved[file] = stamp
		}
	}
	v.SoundFiles, v.intact = odb.NewSoundFiles(v.saved)
	v.intact = v.intact && len(v.saved) == count && count <= v.limit
	return v
}

// distrustAll has every object read, since damage need not change a file's stamp.
func (v *watch) distrustAll() {
	v.SoundFiles, _ = odb.NewSoundFiles(nil)
	v.intact, v.sawDamage = false, true
}

func parseWatchLine(line string) (file string, stamp odb.FileStamp, ok bool) {
	fields := strings.SplitN(line, " ", 3)
	if len(fields) != 3 {
		return "", stamp, false
	}
	stamp.Size, _ = strconv.ParseInt(fields[0], 10, 64) // a wrong one only causes a look
	stamp.Modified, _ = strconv.ParseInt(fields[1], 10, 64)
	return fields[2], stamp, true
}

func (w *Workspace) saveWatch(v *watch, checkpoint git.ID) {
	if v.sawDamage {
		_ = os.Remove(w.OwnPath(damageFile)) // if it stays, the next checkpoint looks again
	}
	files := v.Stamps()
	if !v.intact {
		v.limit = 2*len(files) + watchSlack
	} else if checkpoint == v.checkpoint && maps.Equal(files, v.saved) {
		return
	}
	data := fmt.Appendf(nil, "%s %d %d\n", checkpoint, v.limit, len(files))
	for file, stamp := range files {
		data = fmt.Appendf(data, "%d %d %s\x00", stamp.Size, stamp.Modified, file)
	}
	// A file that is truncated would be flushed, so it is made anew. Like the stat cache, it is one user's.
	_ = os.Remove(w.OwnPath(watchFile))
	_ = os.WriteFile(w.OwnPath(watchFile), data, ownFileMode)
}

// noteDamage needs no lock. It writes nothing where nothing was ever recorded.
func (w *Workspace) noteDamage(id git.ID) {
	name := w.OwnPath(damageFile)
	if _, err := os.Stat(filepath.Dir(name)); err != nil {
		return
	}
	if file, err := OpenFile(name, os.O_WRONLY|os.O_APPEND); err == nil {
		_, _ = fmt.Fprintln(file, id) // it is noted again when it is next read
		_ = file.Close()
	}
}

// readDamage returns the noted objects.
func (w *Workspace) readDamage() map[git.ID]bool {
	data, _ := os.ReadFile(w.OwnPath(damageFile)) // mostly there is none
	lost := map[git.ID]bool{}
	for hex := range strings.FieldsSeq(string(data)) {
		if id, err := git.ParseID(hex); err == nil {
			lost[id] = true
		}
	}
	return lost
}
