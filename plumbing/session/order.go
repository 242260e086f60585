package session

import (
	"crypto/rand"
	"encoding/binary"
	"os"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"

	"viberevert/plumbing/workspace"
)

// nextOrder returns the Order for a new mark: the time in nanoseconds, raised if need be above after and above all
// earlier marks. The file is not synced, since losing it only lets the clock decide again. The caller holds the lock.
func nextOrder(w *workspace.Workspace, after int64) (int64, error) {
	file, err := workspace.OpenFile(w.SharedPath(workspace.OrderFile), os.O_RDWR)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	var stored [8]byte
	_, _ = file.ReadAt(stored[:], 0) // a new file is empty
	order := max(time.Now().UnixNano(), int64(binary.BigEndian.Uint64(stored[:]))+1, after+1)
	_, err = file.WriteAt(binary.BigEndian.AppendUint64(nil, uint64(order)), 0)
	return order, err
}

// nextSession gives an id and a first Order that come after those of the newest session, whatever the clock says.
func nextSession(w *workspace.Workspace) (id string, order int64, err error) {
	ids, err := IDs(w)
	if err != nil {
		return "", 0, err
	}
	stamp := ulid.Now()
	var last Mark
	if len(ids) > 0 {
		newest := ulid.MustParseStrict(strings.TrimPrefix(ids[0], workspace.SessionPrefix)) // IDs has checked it
		stamp = min(max(stamp, newest.Time()+1), ulid.MaxTime())
		if s, err := Load(w, ids[0]); err == nil && !s.Fetched() {
			last, _ = s.LastMark() // a damaged one has no say
		}
	}
	order, err = nextOrder(w, last.Order)
	return workspace.SessionPrefix + ulid.MustNew(stamp, rand.Reader).String(), order, err
}
