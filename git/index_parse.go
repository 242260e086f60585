package git

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"strings"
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

// maxIndexRowSize is far above what a path that the system can open needs.
const maxIndexRowSize = 32 << 10

// parseIndex reads versions 2 to 4, from a file of the given size. Only the rows are kept in memory.
func parseIndex(file io.Reader, size int64, format ObjectFormat) (*Index, error) {
	size -= int64(format.Size()) // the checksum
	input := bufio.NewReaderSize(io.LimitReader(file, size), maxIndexRowSize+int(min(max(size, 0), 8*maxIndexRowSize)))
	var header [indexHeaderSize]byte
	if _, err := io.ReadFull(input, header[:]); err != nil || string(header[:4]) != "DIRC" {
		return nil, errIndexDamaged
	}
	version, count := binary.BigEndian.Uint32(header[4:]), binary.BigEndian.Uint32(header[8:])
	isKnownVersion := version >= 2 && version <= prefixCompressed
	if !isKnownVersion || int64(count) > size/indexStatSize {
		return nil, errIndexDamaged
	}
	rows := make(IndexRows, count)
	parser := rowParser{format: format, version: version}
	for i := range rows {
		data, _ := input.Peek(maxIndexRowSize) // less is left at the end
		used := parser.parse(&rows[i], data)
		if used == 0 {
			return nil, errIndexDamaged
		}
		_, _ = input.Discard(used) // they have been read
	}
	rest, err := io.ReadAll(input)
	if err != nil {
		return nil, err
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

type rowParser struct {
	format   ObjectFormat
	version  uint32
	previous string          // the path of the row before
	paths    strings.Builder // many paths share one allocation
}

func (p *rowParser) newPath(stem string, rest []byte) string {
	if size := len(stem) + len(rest); p.paths.Len()+size > p.paths.Cap() {
		p.paths = strings.Builder{}
		p.paths.Grow(max(size, maxIndexRowSize))
	}
	start := p.paths.Len()
	p.paths.WriteString(stem)
	p.paths.Write(rest)
	p.previous = p.paths.String()[start:]
	return p.previous
}

// parse returns the number of bytes that it used, or zero if they make no row.
func (p *rowParser) parse(row *IndexRow, data []byte) int {
	format, version, previous := p.format, p.version, p.previous
	flagsAt := indexStatSize + format.Size()
	if len(data) < flagsAt+2*indexFlagsSize {
		return 0
	}
	word := func(i int) uint32 { return binary.BigEndian.Uint32(data[4*i:]) }
	// The ten words are ctime (two), mtime (two), device, inode, mode, user, group and size.
	row.Stat = IndexStat{word(0), word(1), word(2), word(3), word(5), word(9)}
	row.Mode, row.ID = Mode(word(6)), format.ID(data[indexStatSize:])
	flags := binary.BigEndian.Uint16(data[flagsAt:])
	at := flagsAt + indexFlagsSize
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
	row.Path = p.newPath(stem, data[at:at+length])
	if int(flags&pathLengthMask) != min(len(row.Path), pathLengthMask) {
		return 0
	}
	if version == prefixCompressed {
		return at + length + 1
	}
	// One to eight NULs pad the row to a multiple of eight bytes.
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
