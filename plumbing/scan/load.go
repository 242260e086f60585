package scan

import (
	"context"
	"errors"
	"io"
	"os"

	"viberevert/git/disk"
	"viberevert/plumbing/snapshot"
)

// readAttempts is how often a file is read again when it changes under our hands.
const readAttempts = 3

var errUnreadable = errors.New("unreadable")

// load returns a file's bytes, or stores its chunks, and sets the stamp that belongs to them. If the file keeps
// changing, it returns the last attempt, with a stamp that the next scan will not trust.
func (s *scanner) load(unread *unreadFile, path string) (data []byte, err error) {
	e := unread.entry()
	if e.node.Kind == snapshot.Symlink {
		target, err := os.Readlink(s.absolute(path))
		e.stamp = s.stampToCache(e.stamp)
		return []byte(target), classifyFailure(err)
	}
	file, err := s.root.Open(path)
	if err != nil {
		return nil, classifyFailure(err)
	}
	defer file.Close()
	for range readAttempts {
		content := io.NewSectionReader(file, 0, e.stamp.Size)
		if e.node.Chunked {
			e.node.Content, err = snapshot.PutChunks(s.privateBatch(unread), content)
		} else {
			data = make([]byte, e.stamp.Size)
			var size int
			if size, err = io.ReadFull(content, data); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
				data, err = data[:size], nil
			}
		}
		after, statErr := disk.Fstat(file)
		if !after.IsFile() {
			return nil, errUnreadable
		}
		if err := errors.Join(err, statErr); err != nil || after == e.stamp {
			e.stamp = s.stampToCache(e.stamp)
			return data, err
		}
		// The entry was classed by its mode, which also decides whether its bytes are private.
		hasOtherMode := after.Mode != e.stamp.Mode
		if hasOtherMode && !s.options.isLastAttempt {
			return nil, errNeedsFullScan
		}
		hasOutgrownMemory := !e.node.Chunked && after.Size > snapshot.MaxWholeSize
		if hasOtherMode || hasOutgrownMemory {
			break
		}
		e.stamp = after
	}
	e.stamp.Changed = racy
	return data, nil
}

// classifyFailure turns the error for a file that we may not read into
// errUnreadable. A fault of the machine stays as it is.
func classifyFailure(err error) error {
	if disk.IsOutOfReach(err) {
		return errUnreadable
	}
	return err
}

func (s *scanner) reserveMemory(e *entry) (release func()) {
	weight := min(e.stamp.Size, snapshot.MaxWholeSize)
	_ = s.memory.Acquire(context.Background(), weight) // this context is never done
	return func() { s.memory.Release(weight) }
}
