package restore

import (
	"bytes"
	"encoding/gob"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
)

// In storage format 1, the gob of a record has each id as an array of 20
// bytes. These types mirror that gob, and never change.
type (
	format1ID [20]byte

	format1Record struct {
		ID, Target, BeforeID, SessionID string
		IsUndo                          bool
		Delta                           format1Delta
		Before                          format1ID
		TakenBefore, TakenAfter         []int
	}
	format1Delta struct {
		Files, GitFiles []format1Change[format1Node]
		Index           []format1Change[[]format1IndexEntry]
		Refs            *format1Refs
	}
	format1Change[Side any] struct {
		Path     string
		From, To Side
	}
	format1Node struct {
		Kind          snapshot.Kind
		Class         snapshot.Class
		Reason        snapshot.Reason
		Chunked       bool
		Perm          uint16
		Content, Blob format1ID
		Mode          git.Mode
	}
	format1IndexEntry struct {
		Path  string
		ID    format1ID
		Mode  git.Mode
		Stage uint8
		Flags git.IndexFlags
	}
	format1Refs struct {
		From, To struct {
			Branch string
			Commit format1ID
		}
		Branches []struct {
			Name     string
			From, To format1ID
		}
	}
)

// MarshalBinary writes the id as a git.ID does. With no UnmarshalBinary beside it, a gob still reads it as an array.
func (id format1ID) MarshalBinary() ([]byte, error) { return id[:], nil }

// decodeFormat1 reads a record of format 1, and passes it through a new gob, which pairs the fields by name.
func decodeFormat1(data []byte) (r record, err error) {
	var old format1Record
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&old); err != nil {
		return r, err
	}
	var upgraded bytes.Buffer
	if err := gob.NewEncoder(&upgraded).Encode(old); err != nil {
		return r, err
	}
	err = gob.NewDecoder(&upgraded).Decode(&r)
	r.PartsBefore, r.PartsAfter = session.WholeMarks(old.TakenBefore), session.WholeMarks(old.TakenAfter)
	return r, err
}
