package scan

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"sync"
)

// draftPattern names a new cache while it is written. Two scans of one process may each have one.
const draftPattern = ".new-cache-*"

// cacheWriter appends records to a cache. It reports a failure only at the end.
type cacheWriter struct {
	file   *os.File
	out    *bufio.Writer
	offset int64
	// replaces is the cache that a new file will replace. It is empty when appending.
	replaces string
	// rewritesAll has unchanged folders written too, since their offsets point into the old file.
	rewritesAll bool

	mutex  sync.Mutex
	buffer []byte
}

func newCacheWriter(file *os.File, offset int64) *cacheWriter {
	return &cacheWriter{file: file, out: bufio.NewWriterSize(file, 256<<10), offset: offset}
}

// newDraft begins a new cache. The caller holds the lock.
func newDraft(cacheFile string) (*cacheWriter, error) {
	folder := filepath.Dir(cacheFile)
	names, _ := os.ReadDir(folder) // making the file reports the failure
	for _, name := range names {
		if isDraft, _ := filepath.Match(draftPattern, name.Name()); isDraft {
			_ = os.Remove(filepath.Join(folder, name.Name())) // a kill has left it, or its scan has been given up
		}
	}
	file, err := os.CreateTemp(folder, draftPattern)
	if err != nil {
		return nil, err
	}
	w := newCacheWriter(file, 0)
	w.replaces = cacheFile
	w.write([]byte(cacheMagic))
	return w, nil
}

func (w *cacheWriter) write(data []byte) {
	_, _ = w.out.Write(data) // Flush reports the failure
	w.offset += int64(len(data))
}

// add writes one folder's record, and returns where it is. It is safe for concurrent use.
func (w *cacheWriter) add(f *folder) (offset int64) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	offset = w.offset
	w.buffer = f.appendTo(w.buffer[:0])
	w.write(w.buffer)
	return offset
}

// addTree writes a folder after its subfolders, and returns where it is.
func (w *cacheWriter) addTree(f *folder) int64 {
	if !f.changed && !w.rewritesAll {
		return f.offset
	}
	f.edit()
	for _, child := range f.children {
		f.entries[child.slot].child = w.addTree(child)
	}
	return w.add(f)
}

// finish writes the remaining records and the trailer, and puts the file in place.
func (w *cacheWriter) finish(root *folder, end trailer) error {
	end.root = w.addTree(root)
	end.entrySize = uint32(entrySize)
	putChecksum(bytesOf(&end, 1))
	w.write(bytesOf(&end, 1))
	if err := errors.Join(w.out.Flush(), w.file.Close()); err != nil || w.replaces == "" {
		return err
	}
	if _, err := os.Lstat(w.file.Name()); err != nil {
		return err // a later scan has taken over
	}
	// Without a file to replace, the rename does not wait for the disk.
	_ = os.Remove(w.replaces)
	return os.Rename(w.file.Name(), w.replaces)
}

// discard removes a draft that was not finished.
func (w *cacheWriter) discard() {
	if w != nil {
		// Both fail, harmlessly, for a draft that is in place.
		_ = w.file.Close()
		_ = os.Remove(w.file.Name())
	}
}
