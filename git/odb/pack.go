package odb

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"viberevert/git"
	"viberevert/git/disk"
)

const packHeaderSize = 12

// packWriter writes objects, whole and without deltas, into one pack as gitformat-pack(5) lays it out.
type packWriter struct {
	format  git.ObjectFormat
	mutex   sync.Mutex
	file    *os.File
	out     *bufio.Writer
	size    int64
	entries []packEntry
	has     map[git.ID]bool
	err     error
}

type packEntry struct {
	id       git.ID
	checksum uint32
	offset   int64
}

func (s *Store) newPack(staging func() (string, error)) *packWriter {
	p := &packWriter{format: s.Format(), size: packHeaderSize, has: map[git.ID]bool{}}
	var dir string
	if dir, p.err = staging(); p.err == nil {
		p.file, p.err = s.create(filepath.Join(dir, "new.pack"))
		p.out = bufio.NewWriterSize(io.NewOffsetWriter(p.file, packHeaderSize), 256<<10)
	}
	return p
}

func (p *packWriter) add(o object) error {
	// The header has the type and the low four bits of the size. The top bit says that more of the size follows.
	record := []byte{byte(o.kind)<<4 | byte(len(o.data)&0x0f)}
	if rest := uint64(len(o.data)) >> 4; rest > 0 {
		record[0] |= 0x80
		record = binary.AppendUvarint(record, rest)
	}
	return p.addRecord(o.id, append(record, compress(o.kind, o.data)...))
}

func (p *packWriter) addAll(objects []object) error {
	for _, o := range objects {
		if err := p.add(o); err != nil {
			return err
		}
	}
	return nil
}

func (p *packWriter) addRecord(id git.ID, record []byte) error {
	checksum := crc32.ChecksumIEEE(record)

	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.err == nil && !p.has[id] {
		p.has[id] = true
		p.entries = append(p.entries, packEntry{id: id, checksum: checksum, offset: p.size})
		p.size += int64(len(record))
		_, p.err = p.out.Write(record)
	}
	return p.err
}

// install completes the pack and moves it into the store, its index last. It returns the path without extension.
func (p *packWriter) install(store *Store) (string, error) {
	name, err := p.finish()
	if err != nil {
		return "", err
	}
	staged, target := strings.TrimSuffix(p.file.Name(), ".pack"), store.packPath(name)
	var syncs errgroup.Group
	syncs.Go(func() error { return disk.Send(p.file) })
	if err := cmp.Or(store.writeAndSend(staged+".idx", p.index(name)), syncs.Wait()); err != nil {
		return "", err
	}
	return target, store.installPack(staged, target)
}

// installPack moves a pack and its index, both named without extension, into the store.
func (s *Store) installPack(staged, target string) error {
	if err := cmp.Or(disk.Flush(s.dir), s.keepPack(target)); err != nil {
		return err
	}
	changed := map[string]bool{}
	for _, extension := range []string{".pack", ".idx"} {
		if err := s.install(staged+extension, target+extension, changed); err != nil {
			return err
		}
	}
	return s.syncFolders(changed)
}

// finish writes the header, whose count is known only now, and the checksum over it all.
func (p *packWriter) finish() (checksum git.ID, err error) {
	if p.err != nil {
		return checksum, p.err
	}
	if err := p.out.Flush(); err != nil {
		return checksum, err
	}
	header := binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(p.entries)))
	if _, err := p.file.WriteAt(header, 0); err != nil {
		return checksum, err
	}
	hash := p.format.NewHash()
	if _, err := io.Copy(hash, io.NewSectionReader(p.file, 0, p.size)); err != nil {
		return checksum, err
	}
	checksum = p.format.ID(hash.Sum(nil))
	_, err = p.file.WriteAt(checksum.Bytes(), p.size)
	return checksum, err
}

// index returns the pack's index, in version 2.
func (p *packWriter) index(pack git.ID) []byte {
	slices.SortFunc(p.entries, func(a, b packEntry) int { return a.id.Compare(b.id) })
	data := []byte(packIndexMagic)
	count := 0
	for first := range 256 {
		for count < len(p.entries) && int(p.entries[count].id.Bytes()[0]) == first {
			count++
		}
		data = binary.BigEndian.AppendUint32(data, uint32(count))
	}
	var checksums, offsets, largeOffsets []byte
	for _, entry := range p.entries {
		data = append(data, entry.id.Bytes()...)
		checksums = binary.BigEndian.AppendUint32(checksums, entry.checksum)
		offset := uint32(entry.offset)
		if entry.offset > math.MaxInt32 {
			offset = 1<<31 | uint32(len(largeOffsets)/8)
			largeOffsets = binary.BigEndian.AppendUint64(largeOffsets, uint64(entry.offset))
		}
		offsets = binary.BigEndian.AppendUint32(offsets, offset)
	}
	data = slices.Concat(data, checksums, offsets, largeOffsets, pack.Bytes())
	hash := p.format.NewHash()
	hash.Write(data)
	return hash.Sum(data)
}

func (p *packWriter) close() {
	if p.file != nil {
		_ = p.file.Close() // it is synced already, or not wanted
	}
}
