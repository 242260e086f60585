package backup

import "bytes"

// decodings returns the texts to scan for a file: its bytes, and for UTF-16 also those without the zero bytes.
// Dropping zeros finds ASCII in either byte order, with or without a mark, and in UTF-16 appended to other text.
func decodings(data []byte) [][]byte {
	if !hasWideText(data) {
		return [][]byte{data}
	}
	return [][]byte{data, bytes.ReplaceAll(data, []byte{0}, nil)}
}

// hasWideText looks for a run of printable ASCII with a zero byte after each character, as long as a short secret.
func hasWideText(data []byte) bool {
	const shortest = 8
	var runs [2]int // that end at an even and at an odd offset
	first := bytes.IndexByte(data, 0)
	if first < 0 {
		return false
	}
	for i := max(first, 1); i < len(data); i++ {
		isWide := data[i] == 0 && data[i-1] >= ' ' && data[i-1] <= '~'
		if !isWide {
			runs[i%2] = 0
			continue
		}
		runs[i%2]++
		if runs[i%2] >= shortest {
			return true
		}
	}
	return false
}
