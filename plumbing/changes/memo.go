package changes

import (
	"sync"

	"viberevert/git"
)

// maxMemoBytes bounds what a Memo keeps. Past it, the Memo starts again.
const maxMemoBytes = 16 << 20

// Memo keeps contents and diffs, since one step's new version of a file is the next step's old one.
// The bytes that a set with a Memo returns are shared, and must not be changed.
// A nil Memo keeps nothing. It is safe for concurrent use.
type Memo struct {
	mutex sync.Mutex
	known map[memoKey]any
	bytes int
}

type memoKey struct {
	question any
	ids      [2]git.ID
}

// recall answers a question about one or two versions once. A failure is not kept.
func recall[T any](m *Memo, key memoKey, answer func() (value T, size int, err error)) (T, error) {
	if m == nil {
		value, _, err := answer()
		return value, err
	}
	m.mutex.Lock()
	value, isKnown := m.known[key].(T)
	m.mutex.Unlock()
	if isKnown {
		return value, nil
	}
	value, size, err := answer()
	if err != nil {
		return value, err
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.bytes += size; m.known == nil || m.bytes > maxMemoBytes {
		m.known, m.bytes = map[memoKey]any{}, size
	}
	m.known[key] = value
	return value, nil
}
