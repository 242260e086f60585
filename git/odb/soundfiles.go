package odb

import (
	"maps"
	"sync"

	"viberevert/git"
	"viberevert/git/disk"
)

// SoundFiles remembers the stamps that a store's files had when the objects that we need from them
// were sound. One lstat for each file then shows that none was lost or overwritten. It is safe
// for concurrent use, and a nil SoundFiles remembers nothing.
type SoundFiles struct {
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

// NewSoundFiles continues from the Stamps of an earlier set. It reports whether all of those files are unchanged.
func NewSoundFiles(files map[string]FileStamp) (s *SoundFiles, intact bool) {
	s = &SoundFiles{before: map[string]FileStamp{}, now: map[string]FileStamp{}}
	for file, stamp := range files {
		if stampOf(file) == stamp {
			s.before[file], s.now[file] = stamp, stamp
		}
	}
	return s, len(s.before) == len(files)
}

// Stamps returns the stamps to save for next time.
func (s *SoundFiles) Stamps() map[string]FileStamp {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return maps.Clone(s.now)
}

// Restart empties the set for next time, so that only the files which are used from now on stay in it.
func (s *SoundFiles) Restart() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	clear(s.now)
}

// keepIfUnchanged reports whether a file is unchanged since last time. If so, the file stays in the set.
func (s *SoundFiles) keepIfUnchanged(file string) bool {
	if s == nil {
		return false
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	stamp, known := s.before[file]
	if known {
		s.now[file] = stamp
	}
	return known
}

func (s *SoundFiles) add(file string) {
	if s != nil {
		stamp := stampOf(file)
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.now[file] = stamp
	}
}

func (s *SoundFiles) remove(file string) {
	if s != nil {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		delete(s.now, file)
	}
}

// SetSoundFiles has the batch note each file that it writes or relies on.
func (b *Batch) SetSoundFiles(s *SoundFiles) {
	b.soundFiles = s
	if b.own != nil {
		b.own.soundFiles = s
	}
}

// IsSound reports whether an object is new in the batch, or sound in its store.
// It reads the object unless its file is an unchanged one of the SoundFiles.
func (b *Batch) IsSound(id git.ID) bool {
	if _, isNew := b.source(id); isNew {
		return true
	}
	isUnchanged := false
	b.store.places(id, func(p place) bool {
		isUnchanged = b.soundFiles.keepIfUnchanged(p.file)
		return !isUnchanged
	})
	return isUnchanged || b.verifyAndRemember(id)
}

func (b *Batch) verifyAndRemember(id git.ID) bool {
	at, err := b.store.view(id, func(Type, []byte) {})
	if err == nil {
		b.soundFiles.add(at.file)
	}
	return err == nil
}
