package odb

import (
	"bytes"
	"encoding/binary"
	"sort"
	"sync"

	"viberevert/git"
	"viberevert/git/disk"
)

// The layout of a pack's index in version 2, from gitformat-pack(5).
const (
	packIndexMagic = "\xfftOc\x00\x00\x00\x02"
	fanOutSize     = 256 * 4
)

// packIndex tells which objects a pack holds. The zero value holds none.
type packIndex struct {
	format git.ObjectFormat
	count  int
	fanOut []byte
	tables []byte // from the first id on
	stride int    // from one id to the next
}

// parsePackIndex reads version 1 or 2. A file that is cut short holds nothing.
func parsePackIndex(format git.ObjectFormat, data []byte) packIndex {
	index := packIndex{format: format, stride: format.Size()}
	data, isVersion2 := bytes.CutPrefix(data, []byte(packIndexMagic))
	if len(data) < fanOutSize+2*format.Size() {
		return packIndex{}
	}
	index.fanOut, index.tables = data[:fanOutSize], data[fanOutSize:]
	index.count = index.upTo(255)
	entrySize := format.Size() + 4 + 4 // with a checksum and an offset
	if !isVersion2 {
		// Each id follows its offset.
		entrySize = 4 + format.Size()
		index.tables, index.stride = index.tables[4:], entrySize
	}
	if len(data) < fanOutSize+index.count*entrySize+2*format.Size() {
		return packIndex{}
	}
	return index
}

// upTo counts the ids whose first byte is at most first.
func (x packIndex) upTo(first int) int {
	if first < 0 {
		return 0
	}
	return int(binary.BigEndian.Uint32(x.fanOut[4*first:]))
}

func (x packIndex) rawID(i int) []byte { return x.tables[i*x.stride:][:x.format.Size()] }

func (x packIndex) has(id git.ID) bool {
	if x.count == 0 {
		return false
	}
	raw := id.Bytes()
	end := min(x.upTo(int(raw[0])), x.count)
	start := min(x.upTo(int(raw[0])-1), end)
	_, found := sort.Find(end-start, func(i int) int { return bytes.Compare(raw, x.rawID(start+i)) })
	return found
}

func (x packIndex) ids() []git.ID {
	ids := make([]git.ID, x.count)
	for i := range ids {
		ids[i] = x.format.ID(x.rawID(i))
	}
	return ids
}

// isSealed reports whether the index has objects, and its file matches the checksum at its end.
func (x packIndex) isSealed(file []byte) bool {
	if x.count == 0 {
		return false
	}
	end, hash := len(file)-x.format.Size(), x.format.NewHash()
	hash.Write(file[:end])
	return bytes.Equal(hash.Sum(nil), file[end:])
}

// entries is for what packWriter wrote for a small pack: version 2, without large offsets.
func (x packIndex) entries() []packEntry {
	checksums := x.tables[x.count*x.stride:]
	offsets := checksums[x.count*4:]
	entries := make([]packEntry, x.count)
	for i, id := range x.ids() {
		offset := binary.BigEndian.Uint32(offsets[4*i:])
		entries[i] = packEntry{id: id, checksum: binary.BigEndian.Uint32(checksums[4*i:]), offset: int64(offset)}
	}
	return entries
}

// storedPack is a pack on disk, whose index is mapped when it is first needed.
type storedPack struct {
	path   string // without extension
	index  func() packIndex
	mapped []byte
}

func newStoredPack(format git.ObjectFormat, path string) *storedPack {
	pack := &storedPack{path: path}
	pack.index = sync.OnceValue(func() packIndex {
		pack.mapped = disk.Map(path + ".idx")
		return parsePackIndex(format, pack.mapped)
	})
	return pack
}

func (p *storedPack) close() {
	if p.mapped != nil {
		disk.Unmap(p.mapped)
	}
}
