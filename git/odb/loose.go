package odb

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/klauspost/compress/zlib"
	"golang.org/x/sync/errgroup"

	"viberevert/git"
	"viberevert/git/disk"
)

// concurrentSyncs lets the disk serve many of our syncs with one flush.
const concurrentSyncs = 16

// Trees and commits are mostly ids, which do not compress.
var blobCompressors, plainCompressors = compressorPool(zlib.BestSpeed), compressorPool(zlib.NoCompression)

func compressorPool(level int) *sync.Pool {
	return &sync.Pool{New: func() any {
		compressor, _ := zlib.NewWriterLevel(nil, level) // fails only for an unknown level
		return compressor
	}}
}

func compress(kind Type, parts ...[]byte) []byte {
	compressors := plainCompressors
	if kind == Blob {
		compressors = blobCompressors
	}
	var out bytes.Buffer
	compressor := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&out)
	for _, part := range parts {
		_, _ = compressor.Write(part) // a buffer takes everything
	}
	_ = compressor.Close()
	return out.Bytes()
}

// stage sends one loose object to the drive, under a name that git does not look at.
func (b *Batch) stage(id git.ID, compressed []byte) error {
	dir, err := b.staging()
	if err != nil {
		return err
	}
	return b.store.writeAndSend(filepath.Join(dir, id.String()), compressed)
}

func (b *Batch) stageWaiting() error {
	var writes errgroup.Group
	writes.SetLimit(concurrentSyncs)
	for _, o := range b.waiting {
		if b.isLooseAlready(o.id) {
			continue
		}
		b.staged = append(b.staged, o.id)
		compressed := compress(o.kind, header(o.kind, len(o.data)), o.data)
		writes.Go(func() error { return b.stage(o.id, compressed) })
	}
	return writes.Wait()
}

// isLooseAlready reports whether the repository has a sound loose copy of an object. That spares a
// sync for an object that is in the batch only to be protected from cleaning.
func (b *Batch) isLooseAlready(id git.ID) bool {
	file := loosePath(b.store.dir, id)
	mayReuse := b.store.isRepository() && !b.lost[id]
	if !mayReuse || !exists(file) {
		return false
	}
	if !b.soundFiles.keepIfUnchanged(file) && inflatesWhole(file) != nil {
		return false
	}
	b.soundFiles.add(file)
	return true
}

func (b *Batch) installStaged() error {
	if len(b.staged) == 0 {
		return nil
	}
	if err := disk.Flush(b.store.dir); err != nil {
		return err
	}
	changed := map[string]bool{}
	for _, id := range b.staged {
		target := loosePath(b.store.dir, id)
		if err := b.store.install(filepath.Join(b.store.stagingPath(), id.String()), target, changed); err != nil {
			return err
		}
		b.soundFiles.add(target)
	}
	return b.store.syncFolders(changed)
}

// install moves a file to its place in the store, and notes the folders that need a sync.
func (s *Store) install(file, target string, changed map[string]bool) error {
	folder := filepath.Dir(target)
	changed[folder] = true
	err := os.Rename(file, target)
	// More than once, since a repack beside us removes the folders that it finds empty.
	for attempt := 0; errors.Is(err, fs.ErrNotExist) && attempt < 20; attempt++ {
		if s.makeFolder(folder) == nil {
			changed[s.dir] = true
		}
		err = os.Rename(file, target)
	}
	return err
}

// folderMode is that of the store's own folder, in which git has put the umask and core.sharedRepository.
func (s *Store) folderMode() fs.FileMode {
	if info, err := os.Stat(s.dir); err == nil {
		return info.Mode()
	}
	return 0o700
}

func (s *Store) fileMode() fs.FileMode { return s.folderMode() & 0o444 }

func (s *Store) makeFolder(name string) error {
	err := os.Mkdir(name, 0o700)
	if err == nil {
		_ = os.Chmod(name, s.folderMode()) // not every file system has modes
	}
	return err
}

// create makes a file that all who can read the store can read, whatever our own umask.
func (s *Store) create(name string) (*os.File, error) {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o400)
	if err == nil {
		_ = file.Chmod(s.fileMode()) // not every file system has modes
	}
	return file, err
}

func (s *Store) writeAndSend(name string, data []byte) error {
	file, err := s.create(name)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil {
		err = disk.Send(file)
	}
	return errors.Join(err, file.Close())
}

func (s *Store) syncFolders(folders map[string]bool) error {
	var syncs errgroup.Group
	syncs.SetLimit(concurrentSyncs)
	for name := range folders {
		syncs.Go(func() error {
			err := disk.SendFolder(name)
			if errors.Is(err, fs.ErrNotExist) {
				return nil // git has packed what was in it
			}
			return err
		})
	}
	if err := syncs.Wait(); err != nil {
		return err
	}
	return disk.Flush(s.dir)
}
