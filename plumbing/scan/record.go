package scan

import (
	"cmp"
	"crypto/sha1"
	"hash/crc32"
	"sort"
	"strings"
	"unsafe"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
)

// key is a hash of some inputs, to tell whether they have changed.
type key [sha1.Size]byte

// with returns the key of these inputs and one more.
func (k key) with(input []byte) key { return sha1.Sum(append(k[:], input...)) }

// record is what the cache knows of one folder. Header and entries hold no
// pointers, so that they are used where they lie in the mapped file.
type record struct {
	recordHeader
	entries []entry // sorted by name
	names   []byte
}

type recordHeader struct {
	_                uint32 // the header's checksum
	bodySum          uint32 // the checksum of the entries and names
	entryCount       uint32
	namesSize        uint32
	stamp            stamp
	rules            rulesKeys
	tracked          key   // the folder's part of the index; zero if not all entries were compared with it
	isDatastore      bool  // the folder is the top of a datastore
	isUnmonitored    bool  // the monitor may miss changes here until it is restarted
	isFullyMonitored bool  // the monitor sees all that matters in and below the folder
	hasSkipped       bool  // something in or below the folder is not stored
	budgeted         usage // what the ignored files in and below the folder take of the budget
	layers           snapshot.Layers
	hidden           hiddenRules
}

// hiddenRules are the blobs of a folder's rule files that git reads from the index, since they are not on disk.
type hiddenRules struct {
	ignore, attributes git.ID
}

// rulesKeys stand for all the rules that bear on a folder.
type rulesKeys struct {
	ignore, attributes key
}

// entry is what the cache knows of one name in a folder.
type entry struct {
	stamp     stamp // zero for a path that is only in the index
	child     int64 // where a Folder's record is
	nameStart uint32
	nameSize  uint16
	// gitNameSize is zero unless the index spells the name differently. That spelling follows the name.
	gitNameSize uint16
	traits      traits
	copies      uint8 // whole versions that steps have stored
	node        snapshot.Node
}

// traits are the flags of an entry.
type traits uint16

const (
	// onDisk is a name that listing the folder gives, unlike one that is only in the index.
	onDisk traits = 1 << iota
	// ignoredFolder is a folder that an ignore rule matches, whether or not it has tracked files.
	ignoredFolder
	// budgeted is an ignored file or folder that is kept only within the budget.
	budgeted
	// showsIndexBlob is a tracked file whose bytes are private. The public trees show the index's version.
	showsIndexBlob
	// private is a file that the public trees do not show.
	private
	// wasIgnored is an untracked path that is treated as ignored because it was at the last scan. See FollowUp.
	wasIgnored
	// filtered is a file that a filter converts, or did a moment ago.
	filtered
	// deferred was left out for its size. The next scan without a LargeBudget tries again.
	deferred
	// piecewise is a file that changes so often that steps store it in pieces.
	piecewise
	// onlyPiecewise is a file that would be in the public trees if it were not piecewise.
	onlyPiecewise
	// withheld stays out of the public trees until it is added, because it once was ignored or had private bytes.
	withheld
	// fromIndex is a file whose content was taken from the index, and not read.
	fromIndex
)

const (
	headerSize = int(unsafe.Sizeof(recordHeader{}))
	entrySize  = int(unsafe.Sizeof(entry{}))
)

// name returns a string that points into the record, and must not outlive the scan.
func (r *record) name(i int) string {
	e := &r.entries[i]
	return unsafe.String(&r.names[e.nameStart], e.nameSize)
}

// otherSpelling is the index's spelling of a name; empty if it is the same.
func (r *record) otherSpelling(i int) string {
	e := &r.entries[i]
	return string(r.names[int(e.nameStart)+int(e.nameSize):][:e.gitNameSize])
}

func (r *record) gitName(i int) string { return cmp.Or(r.otherSpelling(i), r.name(i)) }

func (r *record) add(name, otherSpelling string, e entry) {
	e.nameStart, e.nameSize, e.gitNameSize = uint32(len(r.names)), uint16(len(name)), uint16(len(otherSpelling))
	r.entries = append(r.entries, e)
	r.names = append(append(append(r.names, name...), otherSpelling...), 0)
}

func (r *record) slotOf(name string) (slot int, found bool) {
	return sort.Find(len(r.entries), func(i int) int { return strings.Compare(name, r.name(i)) })
}

// findOnDisk returns the entry of a name that was on disk, or nil.
func (r *record) findOnDisk(name string) *entry {
	if slot, found := r.slotOf(name); found && r.entries[slot].traits&onDisk != 0 {
		return &r.entries[slot]
	}
	return nil
}

// size is the record's length in the file, where each starts at a multiple of eight.
func (r *record) size() int { return (headerSize + len(r.entries)*entrySize + len(r.names) + 7) &^ 7 }

func (r *record) appendTo(data []byte) []byte {
	header := r.recordHeader
	header.entryCount, header.namesSize = uint32(len(r.entries)), uint32(len(r.names))
	start := len(data)
	data = append(data, bytesOf(&header, 1)...)
	data = append(data, bytesOf(unsafe.SliceData(r.entries), len(r.entries))...)
	data = append(data, r.names...)
	data = append(data, make([]byte, start+r.size()-len(data))...)
	header.bodySum = crc32.ChecksumIEEE(data[start+headerSize:])
	putChecksum(bytesOf(&header, 1))
	copy(data[start:], bytesOf(&header, 1))
	return data
}

// readRecord returns the record at an offset, or an empty one if there is no sound record.
func readRecord(data []byte, offset int64) (r record) {
	isInside := offset > 0 && offset <= int64(len(data)-headerSize)
	if !isInside || offset%8 != 0 {
		return record{}
	}
	data = data[offset:]
	copy(bytesOf(&r.recordHeader, 1), data)
	if !matchesChecksum(data[:headerSize]) {
		return record{}
	}
	namesAt := int64(headerSize) + int64(r.entryCount)*int64(entrySize)
	end := namesAt + int64(r.namesSize)
	padded := (end + 7) &^ 7
	if padded > int64(len(data)) || crc32.ChecksumIEEE(data[headerSize:padded]) != r.bodySum {
		return record{}
	}
	if r.entryCount > 0 {
		r.entries = unsafe.Slice((*entry)(unsafe.Pointer(&data[headerSize])), r.entryCount)
		r.names = data[namesAt:end:end]
	}
	for i := range r.entries {
		e := &r.entries[i]
		if e.nameSize == 0 || int64(e.nameStart)+int64(e.nameSize)+int64(e.gitNameSize) >= int64(len(r.names)) {
			return record{}
		}
	}
	return r
}

// putChecksum puts a checksum of the rest into the first four bytes.
func putChecksum(data []byte) {
	checksum := crc32.ChecksumIEEE(data[4:])
	copy(data, bytesOf(&checksum, 1))
}

func matchesChecksum(data []byte) bool {
	checksum := crc32.ChecksumIEEE(data[4:])
	return string(data[:4]) == string(bytesOf(&checksum, 1))
}

// bytesOf is the memory of count values that hold no pointers.
func bytesOf[T any](first *T, count int) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(first)), count*int(unsafe.Sizeof(*first)))
}
