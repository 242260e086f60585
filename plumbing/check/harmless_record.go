package check

import (
	"crypto/sha256"
	"encoding/binary"
	"iter"

	"viberevert/git"
	"viberevert/plumbing/changes"
	"viberevert/rules/risk"
)

// record is what a stop remembers of a path that it has set aside. A rename has one for each path.
type record struct {
	key       pathKey
	content   contentKey // on its side of a possible rename
	size      uint32
	linesLost int32
	kinds     risk.Kinds
	side      renameSide
	state     pairing
}

// The first bytes of a path's SHA-256, and of a content's object id.
type (
	pathKey    uint64
	contentKey uint64
)

func keyOf(path string) pathKey {
	sum := sha256.Sum256([]byte(path))
	return pathKey(binary.LittleEndian.Uint64(sum[:]))
}

func contentKeyOf(id git.ID) contentKey { return contentKey(binary.LittleEndian.Uint64(id.Bytes())) }

// renameSide says which end of a rename a path is, or could become.
type renameSide uint8

const (
	left renameSide = 1 << iota
	arrived
	bothSides = left | arrived
)

// pairing is how a path stands to the search for renames.
type pairing uint8

const (
	settled     pairing = iota // it is modified, or the new path of a rename, or never compared
	unpaired                   // see changes.File.IsUnpaired
	renamedAway                // the old path of a rename
)

// renameSidesOf yields the contents by which a file is, or could become, part of a rename.
func renameSidesOf(file changes.File) iter.Seq2[contentKey, renameSide] {
	return func(yield func(contentKey, renameSide) bool) {
		if !file.CanBeRenamed() {
			return
		}
		if file.Status != changes.Added && !yield(contentKeyOf(file.From.ID), left) {
			return
		}
		if file.Status != changes.Deleted {
			yield(contentKeyOf(file.To.ID), arrived)
		}
	}
}

// recordsOf yields the records of one of the screening's files, each with its path.
func (s *screening) recordsOf(i int) iter.Seq2[string, record] {
	return func(yield func(string, record) bool) {
		file, bearing := s.files[i], s.Files[i]
		r := record{
			key: keyOf(file.Path), size: uint32(s.sizes[i]), linesLost: int32(bearing.LinesLost), kinds: bearing.Kinds,
		}
		for content, side := range renameSidesOf(file) {
			r.content, r.side = content, side // the last is that of Path
		}
		if file.IsUnpaired() {
			r.state = unpaired
		}
		if !yield(file.Path, r) || file.PreviousPath == "" {
			return
		}
		old := record{key: keyOf(file.PreviousPath), content: r.content, kinds: r.kinds, side: left, state: renamedAway}
		yield(file.PreviousPath, old)
	}
}

const recordSize = 28

func (r record) appendTo(data []byte) []byte {
	order := binary.LittleEndian
	data = order.AppendUint64(order.AppendUint64(data, uint64(r.key)), uint64(r.content))
	data = order.AppendUint32(order.AppendUint32(data, r.size), uint32(r.linesLost))
	return append(order.AppendUint16(data, uint16(r.kinds)), byte(r.side), byte(r.state))
}

func decodeRecord(data []byte) record {
	order := binary.LittleEndian
	return record{
		key: pathKey(order.Uint64(data)), content: contentKey(order.Uint64(data[8:])),
		size: order.Uint32(data[16:]), linesLost: int32(order.Uint32(data[20:])),
		kinds: risk.Kinds(order.Uint16(data[24:])), side: renameSide(data[26]), state: pairing(data[27]),
	}
}

// totals sum up records, so that a stop need not read them.
type totals struct {
	Records       int
	LinesLost     int
	Left, Arrived int // how many are on each side of possible renames
	Unpaired      changes.Unpaired
}

// count adds a record, or with a sign of -1 takes it away.
func (t *totals) count(r record, sign int) {
	t.Records += sign
	t.LinesLost += sign * int(r.linesLost)
	onSide, unpairedOnSide := &t.Arrived, &t.Unpaired.Added
	if r.side == left {
		onSide, unpairedOnSide = &t.Left, &t.Unpaired.Deleted
	}
	if r.side != 0 {
		*onSide += sign
	}
	if r.state == unpaired {
		*unpairedOnSide += sign
		t.Unpaired.Bytes += sign * int(r.size)
	}
}

func (t *totals) sides() (sides renameSide) {
	if t.Left > 0 {
		sides |= left
	}
	if t.Arrived > 0 {
		sides |= arrived
	}
	return sides
}
