// Package keyword finds many short words in one pass over a text, so that a
// regular expression is compiled and run only where it can match.
package keyword

import (
	"iter"
	"slices"
)

// prefix is how many bytes are looked up at each position.
const prefix = 3

// hashBits sets the size of the table. It is small enough to stay in the processor's cache.
const hashBits = 14

// Index finds its keywords in any ASCII letter case. It is safe for concurrent use.
type Index struct {
	keywords []string
	first    [1 << hashBits]int32 // maps the hash of a prefix to its first link; 0 means none
	links    []link
}

// link chains the keywords whose prefixes have one hash.
type link struct{ keyword, next int32 }

// New indexes keywords of at least two bytes.
func New(keywords []string) *Index {
	index := &Index{keywords: keywords, links: make([]link, 1, 2*len(keywords)+1)}
	for i, keyword := range slices.Backward(keywords) {
		start := push(push(0, keyword[0]), keyword[1])
		if len(keyword) >= prefix {
			index.chain(push(start, keyword[2]), int32(i))
			continue
		}
		for third := range 256 {
			index.chain(push(start, byte(third)), int32(i))
		}
	}
	return index
}

// chain puts a keyword at the head of the chain for a three-byte window, unless it is there already.
func (x *Index) chain(window uint32, keyword int32) {
	if first := &x.first[hash(window)]; *first == 0 || x.links[*first].keyword != keyword {
		x.links = append(x.links, link{keyword, *first})
		*first = int32(len(x.links) - 1)
	}
}

// push shifts a byte into a three-byte window. Setting bit 0x20 folds ASCII letters to lower case.
func push(window uint32, b byte) uint32 { return window<<8&0xffffff | uint32(b|0x20) }

// hash is Fibonacci hashing: the factor is a prime near 2³² divided by the golden ratio.
func hash(window uint32) uint32 { return window * 0x9e3779b1 >> (32 - hashBits) }

// Find yields each occurrence, in order: the keyword's index, and its offset in text.
func (x *Index) Find(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start, at := x.next(text, 0); start < len(text); start, at = x.next(text, start+1) {
			for ; at != 0; at = x.links[at].next {
				if i := int(x.links[at].keyword); hasPrefixFold(text[start:], x.keywords[i]) && !yield(i, start) {
					return
				}
			}
		}
	}
}

// next finds the first offset, from start on, at which a keyword may begin, and its chain.
func (x *Index) next(text string, start int) (offset int, chain int32) {
	if start+1 >= len(text) {
		return len(text), 0
	}
	window := push(push(0, text[start]), text[start+1])
	for end := start + prefix - 1; end < len(text); end++ {
		if window = push(window, text[end]); x.first[hash(window)] != 0 {
			return end + 1 - prefix, x.first[hash(window)]
		}
	}
	return len(text) - 2, x.first[hash(push(window, 0))]
}

func hasPrefixFold(text, keyword string) bool {
	if len(text) < len(keyword) {
		return false
	}
	for i := range len(keyword) {
		a, b := text[i], keyword[i]
		isSameLetter := a|0x20 == b|0x20 && 'a' <= a|0x20 && a|0x20 <= 'z'
		if a != b && !isSameLetter {
			return false
		}
	}
	return true
}
