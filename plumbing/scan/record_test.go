package scan

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"testing"
)

func sampleRecord() (r record, file []byte) {
	r.stamp.Inode = 7
	r.add("a", "A", entry{stamp: stamp{Size: 1}, traits: onDisk})
	r.add("b c", "", entry{child: 8})
	return r, r.appendTo([]byte(cacheMagic))
}

func TestRecordComesBackOrNotAtAll(t *testing.T) {
	want, file := sampleRecord()
	offset := int64(len(cacheMagic))
	got := readRecord(file, offset)
	if got.stamp != want.stamp || !slices.Equal(got.entries, want.entries) || got.name(1) != "b c" {
		t.Fatalf("read %+v, want %+v", got, want)
	}
	for i := len(cacheMagic); i < len(file); i++ {
		damaged := slices.Clone(file)
		damaged[i] ^= 1
		if len(readRecord(damaged, offset).entries)+len(readRecord(file[:i], offset).entries) > 0 {
			t.Fatalf("damage at byte %d went unnoticed", i)
		}
	}
}

// FuzzRecord seals its input, so that it gets past the checksum.
func FuzzRecord(f *testing.F) {
	_, file := sampleRecord()
	f.Add(file[len(cacheMagic):])
	f.Fuzz(func(t *testing.T, data []byte) {
		file := append([]byte(cacheMagic), data...)
		if content := file[len(cacheMagic):]; len(content) >= headerSize {
			binary.NativeEndian.PutUint32(content[4:], crc32.ChecksumIEEE(content[headerSize:]))
			putChecksum(content[:headerSize])
		}
		r := readRecord(file, int64(len(cacheMagic)))
		for i := range r.entries {
			if r.name(i) == "" {
				t.Fatal("an entry has no name")
			}
		}
	})
}
