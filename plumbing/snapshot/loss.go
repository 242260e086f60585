package snapshot

import (
	"fmt"
	"strings"

	"viberevert/git"
	"viberevert/git/odb"
)

// Trace is enough of a NotStored path to tell that it has changed. It is zero for
// build output, which nobody misses, and in storage format 1.
type Trace struct {
	Bytes  int64
	Newest int64  // the latest modification time, in nanoseconds; zero for a log
	Files  uint32 // below a folder; one for a file
	// Digest covers the names, sizes and times of a folder's files. Lineage stays the same while the
	// folder only gains files: it is the digest from the last change of any other kind.
	Digest, Lineage uint32
	Shape           Shape
}

// Shape says what a Trace is of.
type Shape uint8

// The shapes.
const (
	NoTrace Shape = iota
	FileTrace
	LogTrace // a file that is expected to grow
	FolderTrace
)

const traceLayout = "%d,%d,%d,%d,%x,%x"

func (t Trace) encode() string {
	return fmt.Sprintf(traceLayout, t.Shape, t.Files, t.Bytes, t.Newest, t.Digest, t.Lineage)
}

func parseTrace(text string) (t Trace, err error) {
	_, err = fmt.Sscanf(text, traceLayout, &t.Shape, &t.Files, &t.Bytes, &t.Newest, &t.Digest, &t.Lineage)
	return t, err
}

// LossKind says what happened to something that was not stored.
type LossKind string

// The kinds of loss.
const (
	Deleted LossKind = "deleted"
	Emptied LossKind = "emptied"
	Changed LossKind = "changed"
	// Grown is no loss: a log got longer, or a folder only gained files.
	Grown LossKind = "grown"
)

// Loss is a change that no checkpoint can take back, since the earlier state does not store the path.
type Loss struct {
	Path   string   `json:"path"` // a folder's ends in a slash, where that is known
	Kind   LossKind `json:"change"`
	Reason Reason   `json:"-"` // why the path was not stored
}

// Losses picks from a Diff the paths that were changed, emptied or deleted while they were
// not stored. It leaves out build output, and what has only Grown.
func (o Objects) Losses(changes []Change) ([]Loss, error) {
	var losses []Loss
	for i, change := range changes {
		kind, err := o.LossOf(change, changes[i+1:])
		if err != nil {
			return nil, err
		}
		if kind == "" || kind == Grown {
			continue
		}
		loss := Loss{Path: change.Path, Kind: kind, Reason: change.From.Reason}
		if change.From.Trace.Shape == FolderTrace {
			loss.Path += "/"
		}
		losses = append(losses, loss)
	}
	return losses, nil
}

// LossOf says what one change has lost, or "" if nothing is known to be lost. For a folder that
// has since become stored, the changes that follow it in the Diff show what is left inside.
func (o Objects) LossOf(change Change, following []Change) (LossKind, error) {
	from, to := change.From, change.To
	switch {
	case from.Kind != NotStored || from.Reason == Special:
		return "", nil
	case from.Reason == Rebuildable && from.Trace.Bytes == 0:
		return "", nil
	case to.Kind == Absent:
		return Deleted, nil
	case from.Trace.Shape == NoTrace:
		return "", nil
	case to.Kind == NotStored:
		return from.Trace.compare(to.Trace), nil
	case (from.Trace.Shape == FolderTrace) != (to.Kind == Folder):
		return Deleted, nil
	case to.Kind == Folder:
		return from.Trace.compareFileCount(countFiles(change.Path+"/", following)), nil
	}
	return o.lossOfStoredFile(from.Trace, to)
}

// LosesNotStored reports a loss in a path that neither side stores. SameOnDisk cannot see that.
func (c Change) LosesNotStored() bool {
	kind := c.From.Trace.compare(c.To.Trace)
	return kind != "" && kind != Grown
}

// compare compares two traces of a path. It returns "" if no change shows.
func (t Trace) compare(now Trace) LossKind {
	switch {
	case t.Shape == NoTrace || now.Shape == NoTrace:
		return ""
	case (t.Shape == FolderTrace) != (now.Shape == FolderTrace):
		return Deleted
	case t.Shape == FolderTrace && t.Digest == now.Digest:
		return ""
	case t.Shape == FolderTrace && t.Lineage == now.Lineage:
		return Grown
	case t.Shape == FolderTrace && now.Files == 0:
		return Emptied
	case t.Shape == FolderTrace:
		return Changed
	case t.Shape == FileTrace && t.Bytes == now.Bytes && t.Newest != now.Newest:
		return Changed
	}
	return t.compareSize(now.Bytes)
}

func (t Trace) compareSize(size int64) LossKind {
	switch {
	case size == t.Bytes:
		return ""
	case size == 0:
		return Emptied
	case size > t.Bytes && t.Shape == LogTrace:
		return Grown
	}
	return Changed
}

// compareFileCount compares a folder's trace with the number of files that it has now.
func (t Trace) compareFileCount(files int) LossKind {
	switch {
	case files >= int(t.Files):
		return ""
	case files == 0:
		return Emptied
	}
	return Changed
}

// countFiles counts what the changes leave in a folder.
func countFiles(folder string, changes []Change) (files int) {
	for _, change := range changes {
		if !strings.HasPrefix(change.Path, folder) {
			continue
		}
		if change.To.HasContent() {
			files++
		}
		files += int(change.To.Trace.Files)
	}
	return files
}

// lossOfStoredFile is for a file that was not stored, and is now. It compares sizes
// only, since a checkpoint keeps no time for a stored file.
func (o Objects) lossOfStoredFile(before Trace, now Node) (LossKind, error) {
	parts, err := o.Parts(now)
	if err != nil {
		return "", err
	}
	var size int64
	for _, part := range parts {
		partSize, known := sizeIn(o.BatchFor(now), part)
		if !known {
			return roughLoss(before, len(parts)), nil
		}
		size += partSize
	}
	return before.compareSize(size), nil
}

func sizeIn(batch *odb.Batch, id git.ID) (size int64, known bool) {
	if size, known = batch.Store().Size(id); known {
		return size, true
	}
	data, err := batch.Read(id)
	return int64(len(data)), err == nil
}

// roughLoss compares the number of chunks, for a large file whose chunks are not stored yet.
func roughLoss(before Trace, chunks int) LossKind {
	if int64(chunks) < before.Bytes/chunkSize+1 {
		return Changed
	}
	return ""
}
