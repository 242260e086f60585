package snapshot

import (
	"bytes"
	"errors"
	"io"

	"viberevert/git"
	"viberevert/git/odb"
)

const (
	// MaxWholeSize is the largest file that is stored as one blob. Larger ones are private, in chunks.
	MaxWholeSize = 50 << 20
	// MaxFileSize is the largest file that is stored at all.
	MaxFileSize = 2 << 30
	chunkSize   = 4 << 20
)

// Objects are the two object databases, with what has been added to each.
type Objects struct {
	Public  *odb.Batch // the repository's own
	Private *odb.Batch // reachable from no ref, and never pushed
	// Salt is a random blob in every private root, so that the root's id, which
	// is public, does not help to guess a secret.
	Salt []byte
}

// Commit stores all that was added, durably.
func (o Objects) Commit() error {
	private := make(chan error)
	go func() { private <- o.Private.Commit() }()
	return errors.Join(o.Public.Commit(), <-private)
}

// Discard drops all that was added since the last Commit.
func (o Objects) Discard() {
	o.Public.Discard()
	o.Private.Discard()
}

// BatchFor returns the batch for a node's content. In the private store, that
// is the part which other users cannot read.
func (o Objects) BatchFor(node Node) *odb.Batch {
	if node.Content == node.Blob && node.Pieces.IsZero() {
		return o.Public
	}
	return o.Private.Own()
}

// PutChunks stores a large file in chunks of a fixed size, and returns the id of the list of chunks.
func PutChunks(into *odb.Batch, file io.Reader) (git.ID, error) {
	var list []byte
	// The batch writes a full chunk at once, so only the last can outlive this buffer's next use.
	chunk := make([]byte, chunkSize)
	for size := chunkSize; size == chunkSize; {
		var err error
		size, err = io.ReadFull(file, chunk)
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return git.ID{}, err
		}
		id := into.Hash(odb.Blob, chunk[:size])
		if err := into.PutFile(id, chunk[:size], ""); err != nil {
			return git.ID{}, err
		}
		list = append(append(list, id.String()...), 0)
	}
	// Another user's prune must be able to read which chunks are in use.
	return into.Whole().Put(odb.Blob, list)
}

// NewChunkBytes is how much PutChunks would add to a store, at most.
func NewChunkBytes(store *odb.Store, file io.Reader) (size int64, err error) {
	scratch := Objects{Private: store.NewDryRun()}
	node := Node{Chunked: true}
	if node.Content, err = PutChunks(scratch.Private, file); err != nil {
		return 0, err
	}
	parts, err := scratch.Parts(node)
	for _, part := range parts {
		if !store.Has(part) {
			size += chunkSize
		}
	}
	return size, err
}

// Parts lists the blobs whose contents, in order, make up a node's.
func (o Objects) Parts(node Node) ([]git.ID, error) {
	if !node.Chunked && node.Pieces.IsZero() {
		return []git.ID{node.Content}, nil
	}
	lines, err := readLines(o.Private, node.Stored())
	parts := make([]git.ID, len(lines))
	for i := 0; err == nil && i < len(lines); i++ {
		parts[i], err = git.ParseID(lines[i])
	}
	return parts, err
}

// CopyContent writes the exact bytes of a file or symlink, verified against their ids.
func (o Objects) CopyContent(to io.Writer, node Node) error {
	parts, err := o.Parts(node)
	for i := 0; err == nil && i < len(parts); i++ {
		err = o.BatchFor(node).View(parts[i], func(data []byte) error {
			_, err := to.Write(data)
			return err
		})
	}
	return err
}

// ReadContent is CopyContent into memory.
func (o Objects) ReadContent(node Node) ([]byte, error) {
	var content bytes.Buffer
	err := o.CopyContent(&content, node)
	return content.Bytes(), err
}
