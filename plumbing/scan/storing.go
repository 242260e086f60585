package scan

import (
	"io"

	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
)

// A file of at least minPiecewiseSize goes into pieces once its whole copies for steps would exceed maxCopiedBytes.
const (
	minPiecewiseSize = 256 << 10
	maxCopiedBytes   = 4 << 20
)

// goesInPieces reports whether a file changes too often for a whole copy at each step.
func (s *scanner) goesInPieces(now stamp, old *entry) bool {
	switch {
	case !s.options.Step || old == nil:
		return false
	case !now.IsFile():
		return false
	case now.Size < minPiecewiseSize || now.Size > snapshot.MaxWholeSize:
		return false
	case old.traits&piecewise != 0:
		return true
	}
	return wasRewritten(old.stamp, now) && int64(old.copies+1)*now.Size > maxCopiedBytes
}

// wasRewritten is false of a file that is read again only because its stamp was not trusted.
func wasRewritten(old, now stamp) bool { return old.Size != now.Size || old.Modified != now.Modified }

// copiesAfter counts the versions of a file that steps have stored whole.
func (s *scanner) copiesAfter(old *entry, now stamp) uint8 {
	switch {
	case old == nil || !s.options.Step:
		return 0
	case wasRewritten(old.stamp, now):
		return min(old.copies+1, maxCopiedBytes/minPiecewiseSize)
	}
	return old.copies
}

// store writes the bytes of a file whose ids are set into the public or the private store, if there is room.
func (s *scanner) store(file *unreadFile, data []byte) (err error) {
	e := file.entry()
	batch := s.objects.BatchFor(e.node)
	if batch != s.objects.Public {
		batch = s.privateBatch(file)
	}
	if e.node.Kind == snapshot.Symlink {
		_, err := batch.Put(odb.Blob, data)
		return err
	}
	if e.traits&piecewise != 0 && !batch.IsSound(e.node.Content) {
		pieces := snapshot.CutPieces(s.privateBatch(file), data)
		size := pieces.NewBytes()
		if s.admit(file, func() int64 { return size }) && s.admitLarge(file, size) {
			e.node.Pieces, err = pieces.Put()
		}
		return err
	}
	newBytes := func() int64 {
		if batch.Store().Has(e.node.Content) {
			return 0
		}
		return int64(len(data))
	}
	if !s.admit(file, newBytes) {
		return nil
	}
	return batch.PutFile(e.node.Content, data, s.absolute(file.path()))
}

// newChunkBytes reads a large file to tell how much of it the store lacks.
func (s *scanner) newChunkBytes(file *unreadFile) int64 {
	size := file.entry().stamp.Size
	opened, err := s.root.Open(file.path())
	if err != nil {
		return size
	}
	defer opened.Close()
	if missing, err := snapshot.NewChunkBytes(s.objects.Private.Store(), io.LimitReader(opened, size)); err == nil {
		return missing
	}
	return size
}
