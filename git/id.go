package git

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"strings"
)

// ObjectFormat is the hash by which a repository names its objects.
type ObjectFormat uint8

// The formats.
const (
	SHA1 ObjectFormat = iota
	SHA256
)

// ObjectFormats lists them all.
var ObjectFormats = []ObjectFormat{SHA1, SHA256}

// String is the format's name in git's options and config.
func (f ObjectFormat) String() string { return [...]string{SHA1: "sha1", SHA256: "sha256"}[f] }

// Size is the length of an id in bytes.
func (f ObjectFormat) Size() int { return [...]int{SHA1: sha1.Size, SHA256: sha256.Size}[f] }

// NewHash starts a hash.
func (f ObjectFormat) NewHash() hash.Hash {
	if f == SHA256 {
		return sha256.New()
	}
	return sha1.New()
}

// ID takes an id from the start of raw, which has at least Size bytes. Git's null id gives the zero ID.
func (f ObjectFormat) ID(raw []byte) (id ID) {
	copy(id.sum[:], raw[:f.Size()])
	if !id.IsZero() {
		id.format = f
	}
	return id
}

// Hex writes an id for git to read, which wants the null id at the length of the repository's own.
func (f ObjectFormat) Hex(id ID) string {
	if id.IsZero() {
		return strings.Repeat("0", hex.EncodedLen(f.Size()))
	}
	return id.String()
}

// ID names an object. The zero value stands for none, in either format.
// It holds no pointer, since the stat cache maps ids from a file.
type ID struct {
	sum    [sha256.Size]byte
	format ObjectFormat
}

// ParseID reads an id of either format in hexadecimal.
func ParseID(text string) (ID, error) {
	var id ID
	err := id.UnmarshalText([]byte(text))
	return id, err
}

// Format tells which hash made the id.
func (id ID) Format() ObjectFormat { return id.format }

// Bytes is the id as trees and packs hold it.
func (id ID) Bytes() []byte { return id.sum[:id.format.Size()] }

// Compare orders ids as git does.
func (id ID) Compare(other ID) int { return bytes.Compare(id.sum[:], other.sum[:]) }

func (id ID) String() string { return hex.EncodeToString(id.Bytes()) }

// Short is the id as people quote it.
func (id ID) Short() string { return id.String()[:10] }

// IsZero reports whether the id stands for no object.
func (id ID) IsZero() bool { return id == ID{} }

// MarshalText writes the id in hexadecimal.
func (id ID) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, id.Bytes()), nil }

// UnmarshalText reads what MarshalText writes.
func (id *ID) UnmarshalText(text []byte) error {
	raw, err := hex.AppendDecode(make([]byte, 0, sha256.Size), text)
	if err != nil || id.UnmarshalBinary(raw) != nil {
		return fmt.Errorf("%.70q is not an object id", text)
	}
	return nil
}

// MarshalBinary lets a gob hold the id.
func (id ID) MarshalBinary() ([]byte, error) { return id.Bytes(), nil }

// UnmarshalBinary reads what MarshalBinary writes.
func (id *ID) UnmarshalBinary(raw []byte) error {
	for _, format := range ObjectFormats {
		if len(raw) == format.Size() {
			*id = format.ID(raw)
			return nil
		}
	}
	return fmt.Errorf("no object id has %d bytes", len(raw))
}
