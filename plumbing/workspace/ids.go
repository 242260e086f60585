package workspace

import (
	"crypto/rand"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"
)

// The prefixes of ids.
const (
	CheckpointPrefix = "cp_"
	SessionPrefix    = "sess_"
	RollbackPrefix   = "rb_"
	ReportPrefix     = "rpt_"
)

// NewID returns a prefix with a ULID, so that ids sort by time.
func NewID(prefix string) string { return newIDAt(prefix, time.Now()) }

func newIDAt(prefix string, at time.Time) string {
	return prefix + ulid.MustNew(ulid.Timestamp(at), rand.Reader).String()
}

// TimeOf is when an id was made, to the millisecond; zero for anything else.
func TimeOf(id string) time.Time {
	parsed, err := ulid.ParseStrict(id[strings.IndexByte(id, '_')+1:])
	if err != nil {
		return time.Time{}
	}
	return ulid.Time(parsed.Time())
}

// IsID reports whether text is a complete id, and so also safe as a file name.
func IsID(prefix, text string) bool {
	if len(text) != len(prefix)+ulid.EncodedSize || text[:len(prefix)] != prefix {
		return false
	}
	_, err := ulid.ParseStrict(text[len(prefix):])
	return err == nil
}

// StartID is the id of the checkpoint at the start of a session.
func StartID(sessionID string) string {
	return CheckpointPrefix + strings.TrimPrefix(sessionID, SessionPrefix)
}
