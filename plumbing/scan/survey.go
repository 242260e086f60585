package scan

import (
	"encoding/binary"
	"hash/crc32"
	"path"

	"viberevert/plumbing/snapshot"
	"viberevert/rules/rebuildable"
)

// MaxSurveyedNames is how many names a scan looks at, from the top down, in a folder that it does not store.
const MaxSurveyedNames = 10_000

// traceFile notes enough of a file that is not stored to tell later that it has changed.
func traceFile(e *entry, name string) {
	trace := snapshot.Trace{Shape: snapshot.FileTrace, Files: 1, Bytes: e.stamp.Size, Newest: e.stamp.Modified}
	switch {
	case !e.stamp.IsFile() && !e.stamp.IsSymlink():
		return
	case path.Ext(name) == ".log":
		trace.Shape, trace.Newest = snapshot.LogTrace, 0
	case e.node.Reason == snapshot.Rebuildable:
		return
	}
	e.node.Trace = trace
}

// needsSurvey is true of a folder that is not stored, and may have somebody's work in it.
func (e *entry) needsSurvey() bool {
	switch e.node.Reason {
	case snapshot.Excluded, snapshot.OverBudget, snapshot.NoRoom:
		return e.stamp.IsFolder()
	}
	return false
}

// traceFolder updates the trace of a subfolder that is not stored.
func (s *scanner) traceFolder(f *folder, slot int) {
	name := f.name(slot)
	if !f.entries[slot].needsSurvey() || rebuildable.Folder(name) {
		return
	}
	var before snapshot.Trace
	if old := f.before.findOnDisk(name); old != nil {
		before = old.node.Trace
	}
	if now := s.survey(f.path+name, before); now != f.entries[slot].node.Trace {
		f.edit()
		f.entries[slot].node.Trace = now
	}
}

// surveyor sums up what lstat says of a folder's files. Sums do not depend on the order.
type surveyor struct {
	now snapshot.Trace
	// known is the digest of the files that are no newer than the last survey's newest.
	known      uint32
	knownUntil int64
}

func (v *surveyor) add(path string, seen stamp) {
	line := binary.LittleEndian.AppendUint64([]byte(path), uint64(seen.Size))
	line = binary.LittleEndian.AppendUint64(line, uint64(seen.Modified))
	digest := crc32.Checksum(line, crc32.MakeTable(crc32.Castagnoli))
	v.now.Digest += digest
	if seen.Modified <= v.knownUntil {
		v.known += digest
	}
	v.now.Newest = max(v.now.Newest, seen.Modified)
	if !seen.IsFolder() {
		v.now.Files++
		v.now.Bytes += seen.Size
	}
}

// survey traces a folder without reading any file. A subfolder that is beyond the
// limit, or only partly listed, counts with its own time.
func (s *scanner) survey(top string, before snapshot.Trace) snapshot.Trace {
	v := surveyor{now: snapshot.Trace{Shape: snapshot.FolderTrace}, knownUntil: before.Newest}
	left := MaxSurveyedNames
	for waiting := []string{top}; len(waiting) > 0; waiting = waiting[1:] {
		if left > 0 {
			subfolders, count := s.surveyFolder(&v, waiting[0], left)
			waiting = append(waiting, subfolders...)
			left -= count
		}
		if left <= 0 {
			own, _ := s.root.Lstat(waiting[0]) // what is gone counts as zero
			v.add(waiting[0], own)
		}
	}
	v.now.Lineage = v.now.Digest
	if before.Shape == snapshot.FolderTrace && v.known == before.Digest {
		v.now.Lineage = before.Lineage
	}
	return v.now
}

// surveyFolder skips what it cannot read, which then counts as gone.
func (s *scanner) surveyFolder(v *surveyor, folder string, limit int) (subfolders []string, count int) {
	dir, err := s.root.Folder(folder)
	if err != nil {
		return nil, 0
	}
	defer dir.Close()
	names, _ := dir.Names(limit)
	for _, name := range names {
		seen, err := dir.Lstat(name)
		switch {
		case err != nil || name == ".git" || name == ".DS_Store":
		case !seen.IsFolder():
			v.add(folder+"/"+name, seen)
		case !rebuildable.Folder(name):
			subfolders = append(subfolders, folder+"/"+name)
		}
	}
	return subfolders, len(names)
}
