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
	// soundFilesName lists the files in the object stores that the stat cache relies on, with their stamps.
	soundFilesName = "watched-objects"
	// damageFile lists objects that a command could not read, for the next checkpoint to store again.
	damageFile = "damaged-objects"
)

// soundFilesSlack is how many files steps may add to the list, beyond doubling it,
// before an audit drops those that are no longer needed.
const soundFilesSlack = 200

// auditState tells when the objects that the stat cache names need an audit: when one of their
// files has changed, or the list of those files is outdated.
type auditState struct {
	*odb.SoundFiles
	checkpoint git.ID                   // the one for which the list was saved
	limit      int                      // the length of the list above which an audit is due
	intact     bool                     // no audit is due
	sawDamage  bool                     // the damageFile has named objects
	saved      map[string]odb.FileStamp // the list as it was read
}

func (w *Workspace) readAuditState() *auditState {
	data, _ := os.ReadFile(w.OwnPath(soundFilesName)) // without it, all is looked at
	header, rest, _ := strings.Cut(string(data), "\n")
	var hex string
	var count int
	audit := &auditState{saved: map[string]odb.FileStamp{}}
	_, _ = fmt.Sscan(header, &hex, &audit.limit, &count)
	audit.checkpoint, _ = git.ParseID(hex)
	for line := range strings.SplitSeq(rest, "\x00") {
		if file, stamp, ok := parseSoundFile(line); ok {
			audit.saved[file] = stamp
		}
	}
	audit.SoundFiles, audit.intact = odb.NewSoundFiles(audit.saved)
	isListUsable := len(audit.saved) == count && count <= audit.limit
	audit.intact = audit.intact && isListUsable
	return audit
}

// distrustAll has every object read, since damage need not change a file's stamp.
func (audit *auditState) distrustAll() {
	audit.SoundFiles, _ = odb.NewSoundFiles(nil)
	audit.intact = false
	audit.sawDamage = true
}

func parseSoundFile(line string) (file string, stamp odb.FileStamp, ok bool) {
	fields := strings.SplitN(line, " ", 3)
	if len(fields) != 3 {
		return "", stamp, false
	}
	stamp.Size, _ = strconv.ParseInt(fields[0], 10, 64) // a wrong one only causes a look
	stamp.Modified, _ = strconv.ParseInt(fields[1], 10, 64)
	return fields[2], stamp, true
}

func (w *Workspace) saveAuditState(audit *auditState, checkpoint git.ID) {
	if audit.sawDamage {
		_ = os.Remove(w.OwnPath(damageFile)) // if it stays, the next checkpoint looks again
	}
	files := audit.Stamps()
	if !audit.intact {
		audit.limit = 2*len(files) + soundFilesSlack
	} else if checkpoint == audit.checkpoint && maps.Equal(files, audit.saved) {
		return
	}
	data := fmt.Appendf(nil, "%s %d %d\n", checkpoint, audit.limit, len(files))
	for file, stamp := range files {
		data = fmt.Appendf(data, "%d %d %s\x00", stamp.Size, stamp.Modified, file)
	}
	// Truncating the file would wait for the disk, so it is made anew. Like the stat cache, it belongs to one user.
	_ = os.Remove(w.OwnPath(soundFilesName))
	_ = os.WriteFile(w.OwnPath(soundFilesName), data, ownFileMode)
}

// noteDamage adds an object to the damageFile. It needs no lock, and writes nothing in a tree that was never recorded.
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
