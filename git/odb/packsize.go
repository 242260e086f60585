package odb

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/klauspost/compress/flate"

	"viberevert/git"
)

// A first scan asks for the size of every blob in the index. Asking libgit2, which takes a global lock each time,
// or git, which takes a round trip, would be half of that scan. So sizes are read from the packs directly.

// The kinds of entry in a pack that stand for an object by its difference from another.
const (
	offsetDelta Type = 6
	idDelta     Type = 7
)

// entryStartSize is enough for an entry's header, and for the first bytes of nearly every delta.
const entryStartSize = 256

// Size tells how long an object is, if the store has it.
func (s *Store) Size(id git.ID) (size int64, found bool) {
	for _, pack := range *s.packs.Load() {
		if offset, isHere := pack.index().offsetOf(id); isHere {
			if size, found = pack.sizeAt(offset, s.Format()); found {
				return size, true
			}
		}
	}
	size, kind := s.readHeader(id)
	return size, kind != 0
}

// sizeAt reads the size of the object at an offset, as gitformat-pack(5) lays it out.
func (p *storedPack) sizeAt(offset int64, format git.ObjectFormat) (size int64, ok bool) {
	var buffer [entryStartSize]byte
	entry := buffer[:p.readAt(buffer[:], offset)]
	if len(entry) == 0 {
		return 0, false
	}
	kind, rest := Type(entry[0]>>4&7), entry[1:]
	var high uint64
	if hasMore := entry[0]&0x80 != 0; hasMore {
		if high, rest = cutNumber(rest); rest == nil {
			return 0, false
		}
	}
	switch kind {
	case Commit, Tree, Blob, tag:
		return int64(high<<4 | uint64(entry[0]&0x0f)), true
	case offsetDelta:
		_, rest = cutNumber(rest)
	case idDelta:
		rest = rest[min(format.Size(), len(rest)):]
	default:
		return 0, false
	}
	return sizeAfterDelta(bytes.Clone(rest)) // a copy, so that the buffer stays on the stack
}

// cutNumber reads a number that is stored as seven bits in each byte. The rest is nil if there is no number.
func cutNumber(data []byte) (number uint64, rest []byte) {
	number, size := binary.Uvarint(data)
	if size <= 0 {
		return 0, nil
	}
	return number, data[size:]
}

// sizeAfterDelta reads the start of a compressed delta: the size of its base, and then that of its result.
func sizeAfterDelta(compressed []byte) (size int64, ok bool) {
	const zlibHeaderSize = 2
	if len(compressed) <= zlibHeaderSize {
		return 0, false
	}
	i := inflaters.Get().(*inflater)
	defer inflaters.Put(i)
	input := bytes.NewReader(compressed[zlibHeaderSize:])
	if i.start == nil {
		i.start = flate.NewReader(input)
	} else if i.start.(flate.Resetter).Reset(input, nil) != nil {
		return 0, false
	}
	var sizes [2 * binary.MaxVarintLen64]byte
	count, _ := io.ReadFull(i.start, sizes[:]) // the stream is cut short on purpose
	_, rest := cutNumber(sizes[:count])
	result, rest := cutNumber(rest)
	return int64(result), rest != nil
}
