package git

import (
	"bytes"
	"encoding/binary"
	"errors"
	"unsafe"
)

var (
	errIndexDamaged  = errors.New("the index is damaged")
	errIndexNotPlain = errors.New("the index is split or sparse")
)

// The layout of an index file, from gitformat-index(5).
const (
	indexHeaderSize  = 12
	indexStatSize    = 40 // of a row; its id, its flags and its path follow
	indexFlagsSize   = 2
	pathLengthMask   = 0x0fff
	assumeValidBit   = 0x8000
	extendedBit      = 0x4000
	skipWorktreeBit  = 0x4000
	intentToAddBit   = 0x2000
	prefixCompressed = 4 // the version in which a path continues the one before
)

// parseIndex reads versions 2 to 4. The paths point into data.
func parseIndex(data []byte, format ObjectFormat) (*Index, error) {
	if len(data) < indexHeaderSize+format.Size() || string(data[:4]) != "DIRC" {
		return nil, errIndexDamaged
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	rest := data[indexHeaderSize : len(data)-format.Size()]
	if version < 2 || version > prefixCompressed || int64(count) > int64(len(rest)/indexStatSize) {
		return nil, errIndexDamaged
	}
	rows := make(IndexRows, count)
	previous := ""
	for i := range rows {
		size := parseIndexRow(&rows[i], rest, format, version, previous)
		if size == 0 {
			return nil, errIndexDamaged
		}
		rest, previous = rest[size:], rows[i].Path
	}
	trees, err := readIndexExtensions(rest)
	if err != nil {
		return nil, err
	}
	for i, row := range rows {
		isOutOfOrder := i > 0 && row.Path < rows[i-1].Path
		if row.Path == "" || isOutOfOrder {
			return nil, errIndexDamaged
		}
	}
	return &Index{Rows: rows, trees: trees, format: format}, nil
}

// parseIndexRow returns the number of bytes that it used, or zero if they make no row.
func parseIndexRow(row *IndexRow, data []byte, format ObjectFormat, version uint32, previous string) int {
	flagsAt := indexStatSize + format.Size()
	if len(data) < flagsAt+2*indexFlagsSize {
		return 0
	}
	word := func(i int) uint32 { return binary.BigEndian.Uint32(data[4*i:]) }
	row.Stat = IndexStat{word(0), word(1), word(2), word(3), word(5), word(9)}
	row.Mode, row.ID = Mode(word(6)), format.ID(data[indexStatSize:])
	flags, at := binary.BigEndian.Uint16(data[flagsAt:]), flagsAt+indexFlagsSize
	row.Stage = uint8(flags >> 12 & 3)
	if flags&assumeValidBit != 0 {
		row.Flags |= AssumeUnchanged
	}
	if flags&extendedBit != 0 {
		extended := binary.BigEndian.Uint16(data[at:])
		if extended&skipWorktreeBit != 0 {
			row.Flags |= SkipWorktree
		}
		if extended&intentToAddBit != 0 {
			row.Flags |= IntentToAdd
		}
		at += indexFlagsSize
	}
	stem := ""
	if version == prefixCompressed {
		drop, size := offsetVarint(data[at:])
		if size == 0 || drop > len(previous) {
			return 0
		}
		stem, at = previous[:len(previous)-drop], at+size
	}
	length := bytes.IndexByte(data[at:], 0)
	if length < 0 {
		return 0
	}
	row.Path = stem + unsafe.String(&data[at], length)
	if int(flags&pathLengthMask) != min(len(row.Path), pathLengthMask) {
		return 0
	}
	if version == prefixCompressed {
		return at + length + 1
	}
	if padded := (at + length + 8) &^ 7; padded <= len(data) {
		return padded
	}
	return 0
}

// offsetVarint reads git's own variable-length number. A size of zero means that there is none.
func offsetVarint(data []byte) (value, size int) {
	for i, b := range data[:min(len(data), 4)] {
		value |= int(b & 0x7f)
		if b&0x80 == 0 {
			return value, i + 1
		}
		value = (value + 1) << 7
	}
	return 0, 0
}

// readIndexExtensions returns the cache of trees. It fails on an extension that
// changes what the rows mean. Those begin with a small letter; the others are caches.
func readIndexExtensions(data []byte) (trees []byte, err error) {
	for len(data) > 0 {
		if len(data) < 8 || int64(binary.BigEndian.Uint32(data[4:])) > int64(len(data)-8) {
			return nil, errIndexDamaged
		}
		if data[0] >= 'a' {
			return nil, errIndexNotPlain
		}
		end := 8 + binary.BigEndian.Uint32(data[4:])
		if string(data[:4]) == "TREE" {
			trees = data[8:end]
		}
		data = data[end:]
	}
	return trees, nil
}
