package snapshot

import (
	"github.com/restic/chunker"

	"viberevert/git"
	"viberevert/git/odb"
)

// Pieces are cut where the content says, so an insertion changes only those around it.
// Any cut reads back the same; these values only decide how much two versions share.
const (
	piecePolynomial = chunker.Pol(0x3DA3358B4DC173)
	minPieceSize    = 16 << 10
	maxPieceSize    = 128 << 10
	pieceBits       = 15
)

// Pieces is a file's content, cut so that its versions share most of their blobs.
type Pieces struct {
	into  *odb.Batch
	ids   []git.ID
	parts [][]byte
}

// CutPieces prepares to store data in the private store.
func CutPieces(into *odb.Batch, data []byte) Pieces {
	pieces := Pieces{into: into}
	cutter := chunker.NewBase(piecePolynomial,
		chunker.WithBaseBoundaries(minPieceSize, maxPieceSize), chunker.WithBaseAverageBits(pieceBits))
	for len(data) > 0 {
		end := cutter.NextSplitPoint(data)
		if end < 0 {
			end = len(data)
		}
		pieces.ids = append(pieces.ids, into.Hash(odb.Blob, data[:end]))
		pieces.parts, data = append(pieces.parts, data[:end]), data[end:]
	}
	return pieces
}

// NewBytes is how much of the content the store lacks.
func (p Pieces) NewBytes() (size int64) {
	for i, id := range p.ids {
		if !p.into.Store().Has(id) {
			size += int64(len(p.parts[i]))
		}
	}
	return size
}

// Put stores the pieces, and returns the id of their list. They can be read once they are committed.
func (p Pieces) Put() (git.ID, error) {
	var list []byte
	for i, id := range p.ids {
		if err := p.into.PutFile(id, p.parts[i], ""); err != nil {
			return git.ID{}, err
		}
		list = append(append(list, id.String()...), 0)
	}
	return p.into.Whole().Put(odb.Blob, list)
}
