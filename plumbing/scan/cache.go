package scan

import (
	"os"
	"unsafe"

	"viberevert/git"
	"viberevert/git/disk"
	"viberevert/plumbing/snapshot"
)

// cacheMagic begins the file. It changes with the layout of the records.
const cacheMagic = "vrstat06"

// cache remembers each folder as the last checkpoint saw it. A save appends the
// records that changed, and a trailer that points to the top one. The file is
// disposable: whatever is unsound in it is scanned afresh.
type cache struct {
	file    string
	opened  disk.File
	data    []byte // mapped
	trailer trailer
	draft   *cacheWriter // writes the new file that will replace this one, if any
}

// trailer ends the file. Like a record, it is stored as it lies in memory.
type trailer struct {
	_           uint32 // the checksum
	entrySize   uint32
	root        int64
	indexStamp  stamp
	recheckedAt int64 // when files were last read again; see recheck.go
	names       int64 // see Result.Names
	token       token // the monitor's, from just before the records were last compared with the disk
	// checkpoint reaches every object that the records name. Once it is pruned they are worthless.
	checkpoint git.ID
}

const trailerSize = int(unsafe.Sizeof(trailer{}))

// openCache also returns the checkpoint that the cache describes, if there is one.
func openCache(file string, objects snapshot.Objects) (*cache, *snapshot.Checkpoint) {
	c := &cache{file: file, opened: disk.OpenForReading(file)}
	c.data = c.opened.Map()
	if len(c.data) >= len(cacheMagic)+trailerSize && string(c.data[:len(cacheMagic)]) == cacheMagic {
		end := c.data[len(c.data)-trailerSize:]
		copy(bytesOf(&c.trailer, 1), end)
		if matchesChecksum(end) && int(c.trailer.entrySize) == entrySize {
			if last, err := objects.ReadCheckpoint(c.trailer.checkpoint); err == nil && !last.Foreign {
				return c, &last
			}
		}
	}
	c.close()
	return &cache{file: file}, nil
}

func (c *cache) close() {
	disk.Unmap(c.data)
	c.opened.Close()
	c.draft.discard()
	c.data, c.opened = nil, disk.File{}
}

// header reads a record without its entries, at a tenth of the cost of a page
// fault in the map. It returns zero for a damaged header.
func (c *cache) header(offset int64) (header recordHeader) {
	raw := bytesOf(&header, 1)
	isRead := offset > 0 && c.opened.ReadAt(raw, offset) == headerSize
	if !isRead || !matchesChecksum(raw) {
		return recordHeader{}
	}
	return header
}

// save appends the folders that changed. It starts a new file instead when most of this
// one is outdated, provided that the scan has loaded all records.
func (c *cache) save(root *folder, end trailer, hasAllRecords bool) error {
	var err error
	switch size := len(c.data); {
	case c.draft != nil: // a first scan has begun the new file already
	case size == 0, hasAllRecords && size > 2*liveSize(root)+1<<20:
		if c.draft, err = newDraft(c.file); err != nil {
			return err
		}
		c.draft.rewritesAll = true
	default:
		file, err := os.OpenFile(c.file, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		return newCacheWriter(file, int64(size)).finish(root, end)
	}
	return c.draft.finish(root, end)
}

func liveSize(root *folder) (size int) {
	root.each(func(f *folder) { size += f.size() })
	return size
}

// CachedCheckpoint tells which checkpoint a stat cache relies on; zero if none.
func CachedCheckpoint(file string, objects snapshot.Objects) git.ID {
	c, _ := openCache(file, objects)
	defer c.close()
	return c.trailer.checkpoint
}
