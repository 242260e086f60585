package odb

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"sync"

	"viberevert/git"
	"viberevert/git/disk"
)

// The layout of a pack's index in version 2, from gitformat-pack(5).
const (
	packIndexMagic = "\xfftOc\x00\x00\x00\x02"
	fanOutSize     = 256 * 4
)

// packIndex tells which objects a pack has. The zero value has none.
type packIndex struct {
	format git.ObjectFormat
	count  int
	fanOut []byte
	tables []byte // from the first id on
	stride int    // from one id to the next
}

// parsePackIndex reads version 1 or 2. A file that is cut short gives an empty index.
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

// rowOf finds an object's place in the tables.
func (x packIndex) rowOf(id git.ID) (row int, found bool) {
	if x.count == 0 {
		return 0, false
	}
	raw := id.Bytes()
	end := min(x.upTo(int(raw[0])), x.count)
	start := min(x.upTo(int(raw[0])-1), end)
	// Ids are spread evenly, so their first bytes decide nearly every comparison.
	prefix := binary.BigEndian.Uint64(raw)
	for low, high := start, end; low < high; {
		row = (low + high) / 2
		other := x.rawID(row)
		order := cmp.Compare(prefix, binary.BigEndian.Uint64(other))
		if order == 0 {
			order = bytes.Compare(raw, other)
		}
		switch {
		case order == 0:
			return row, true
		case order < 0:
			high = row
		default:
			low = row + 1
		}
	}
	return 0, false
}

func (x packIndex) has(id git.ID) bool {
	_, found := x.rowOf(id)
	return found
}

// offsetOf tells where an object's entry is in the pack. It finds none through an index of version 1.
func (x packIndex) offsetOf(id git.ID) (offset int64, found bool) {
	row, found := x.rowOf(id)
	if !found || x.stride != x.format.Size() {
		return 0, false
	}
	offsets := x.tables[x.count*(x.stride+4):]
	const isLarge = 1 << 31
	small := binary.BigEndian.Uint32(offsets[4*row:])
	if small&isLarge == 0 {
		return int64(small), true
	}
	at := 4*x.count + 8*int(small&^isLarge)
	if at+8 > len(offsets) {
		return 0, false
	}
	return int64(binary.BigEndian.Uint64(offsets[at:])), true
}

func (x packIndex) ids() []git.ID {
	ids := make([]git.ID, x.count)
	for i := range ids {
		ids[i] = x.format.ID(x.rawID(i))
	}
	return ids
}

// matchesChecksum reports whether the index has objects, and its file matches the checksum at its end.
func (x packIndex) matchesChecksum(file []byte) bool {
	if x.count == 0 {
		return false
	}
	end, hash := len(file)-x.format.Size(), x.format.NewHash()
	hash.Write(file[:end])
	return bytes.Equal(hash.Sum(nil), file[end:])
}

// entries lists the objects with their checksums and offsets. It reads only what
// packWriter writes for a small pack: version 2, without large offsets.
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
	open   func() disk.File
	file   disk.File
}

func newStoredPack(format git.ObjectFormat, path string) *storedPack {
	pack := &storedPack{path: path}
	pack.index = sync.OnceValue(func() packIndex {
		pack.mapped = disk.Map(path + ".idx")
		return parsePackIndex(format, pack.mapped)
	})
	pack.open = sync.OnceValue(func() disk.File {
		pack.file = disk.OpenForReading(path + ".pack")
		return pack.file
	})
	return pack
}

// readAt returns how many bytes of the pack it has read; none if it cannot.
func (p *storedPack) readAt(data []byte, offset int64) int { return p.open().ReadAt(data, offset) }

func (p *storedPack) close() {
	if p.mapped != nil {
		disk.Unmap(p.mapped)
	}
	p.file.Close()
}
