package odb

import (
	"maps"
	"sync"

	"viberevert/git"
	"viberevert/git/disk"
)

// Watch remembers files of a store as they were when the objects that we need of
// them were sound. One lstat for each then tells that none was lost or written over.
// It is safe for concurrent use, and a nil Watch remembers nothing.
type Watch struct {
	mutex sync.Mutex
	// before is what was known at the start, and now what is to be known next time.
	before, now map[string]FileStamp
}

// FileStamp is enough of a file's stat data to see that it has changed.
type FileStamp struct{ Size, Modified int64 }

func stampOf(file string) FileStamp {
	stat, _ := disk.Lstat(file) // zero if it is gone
	return FileStamp{Size: stat.Size, Modified: stat.Modified}
}

// NewWatch goes on from the Files of an earlier watch. It reports whether all of them are as they were.
func NewWatch(files map[string]FileStamp) (w *Watch, intact bool) {
	w = &Watch{before: map[string]FileStamp{}, now: map[string]FileStamp{}}
	for file, stamp := range files {
		if stampOf(file) == stamp {
			w.before[file], w.now[file] = stamp, stamp
		}
	}
	return w, len(w.before) == len(files)
}

// Files returns what the watch knows.
func (w *Watch) Files() map[string]FileStamp {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return maps.Clone(w.now)
}

// Restart drops the files that are not met again from now on.
func (w *Watch) Restart() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	clear(w.now)
}

// vouches reports whether a file is unchanged since the last time, and goes on watching it.
func (w *Watch) vouches(file string) bool {
	if w == nil {
		return false
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	stamp, known := w.before[file]
	if known {
		w.now[file] = stamp
	}
	return known
}

func (w *Watch) add(file string) {
	if w != nil {
		stamp := stampOf(file)
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.now[file] = stamp
	}
}

func (w *Watch) remove(file string) {
	if w != nil {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		delete(w.now, file)
	}
}

// SetWatch has the batch note each file that it writes or relies on.
func (b *Batch) SetWatch(w *Watch) {
	b.watch = w
	if b.own != nil {
		b.own.watch = w
	}
}

// IsSound reports whether an object is new in the batch, or sound in its store.
// It reads the object unless the watch vouches for its file.
func (b *Batch) IsSound(id git.ID) bool {
	if _, isNew := b.source(id); isNew {
		return true
	}
	vouched := false
	b.store.places(id, func(p place) bool {
		vouched = b.watch.vouches(p.file)
		return !vouched
	})
	return vouched || b.readsWell(id)
}

func (b *Batch) readsWell(id git.ID) bool {
	at, err := b.store.view(id, func(Type, []byte) {})
	if err == nil {
		b.watch.add(at.file)
	}
	return err == nil
}
