package changes

import "bytes"

// libgit2 hashes each line of both sides, however small the edit. So of a large file it gets only
// the part that differs, with a margin in which it may still move an edit to where it reads best.
const (
	minTrimmedSize = 64 << 10
	marginLines    = 200
)

// trimmed leaves out most of the lines with which both sides begin and end, and tells how many went at the start.
// It fails unless that is most of the file.
func (t Text) trimmed() (_ Text, skippedLines int, isTrimmed bool) {
	before, after := t.Before, t.After
	if min(len(before), len(after)) < minTrimmedSize {
		return t, 0, false
	}
	head := commonPrefix(before, after)
	tail := commonSuffix(before[head:], after[head:])
	for range marginLines + 1 {
		head = max(bytes.LastIndexByte(before[:head], '\n'), 0)
		next := bytes.IndexByte(before[len(before)-tail:], '\n')
		if tail -= next + 1; next < 0 {
			tail = 0
		}
	}
	if head > 0 {
		head++ // past the line break
	}
	if head+tail < len(before)/2 {
		return t, 0, false
	}
	part := Text{
		Before: before[head : len(before)-tail], After: after[head : len(after)-tail],
		Binary: t.Binary, ignoreSpace: t.ignoreSpace,
	}
	return part, bytes.Count(before[:head], []byte("\n")), true
}

// block is how many bytes are compared at once.
const block = 512

func commonPrefix(a, b []byte) (length int) {
	limit := min(len(a), len(b))
	for length+block <= limit && bytes.Equal(a[length:length+block], b[length:length+block]) {
		length += block
	}
	for length < limit && a[length] == b[length] {
		length++
	}
	return length
}

func commonSuffix(a, b []byte) (length int) {
	for min(len(a), len(b)) >= block && bytes.Equal(a[len(a)-block:], b[len(b)-block:]) {
		a, b, length = a[:len(a)-block], b[:len(b)-block], length+block
	}
	for min(len(a), len(b)) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b, length = a[:len(a)-1], b[:len(b)-1], length+1
	}
	return length
}
