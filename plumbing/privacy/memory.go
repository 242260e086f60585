package privacy

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"viberevert/git"
	"viberevert/plumbing/workspace"
)

// digest stands for a private path or for private bytes, so that erasing a record leaves neither behind.
type digest [digestSize]byte

const digestSize = 16

// memory is all that was ever found to be private. It outlives the checkpoints that showed it.
type memory struct {
	salt    []byte
	digests map[digest]bool
}

func memoryFile(w *workspace.Workspace) string { return w.SharedPath("private", "remembered") }

func loadMemory(w *workspace.Workspace) (*memory, error) {
	m := &memory{salt: w.Reader().Salt, digests: map[digest]bool{}}
	_, err := m.merge(w)
	return m, err
}

// merge takes in what is stored, and counts it.
func (m *memory) merge(w *workspace.Workspace) (stored int, err error) {
	data, err := os.ReadFile(memoryFile(w))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return 0, nil
	case err != nil:
		return 0, err
	case len(data)%digestSize != 0:
		return 0, fmt.Errorf("%s is damaged; remove it to forget which files were private in pruned checkpoints", memoryFile(w))
	}
	for entry := range slices.Chunk(data, digestSize) {
		m.digests[digest(entry)] = true
	}
	return len(data) / digestSize, nil
}

// save adds to what other processes have stored meanwhile. The caller holds the lock.
func (m *memory) save(w *workspace.Workspace) error {
	stored, err := m.merge(w)
	if err != nil || stored == len(m.digests) {
		return err
	}
	data := make([]byte, 0, len(m.digests)*digestSize)
	for entry := range m.digests {
		data = append(data, entry[:]...)
	}
	return workspace.WriteFile(memoryFile(w), data)
}

func (m *memory) digestOf(kind, text string) digest {
	sum := sha256.Sum256(slices.Concat(m.salt, []byte(kind+" "+text)))
	return digest(sum[:digestSize])
}

// addPath takes the path of a file, or with a slash at its end that of a folder and all in it.
func (m *memory) addPath(path string) { m.digests[m.digestOf("path", path)] = true }

func (m *memory) hasPath(path string) bool {
	for i := range len(path) {
		if path[i] == '/' && m.digests[m.digestOf("path", path[:i+1])] {
			return true
		}
	}
	return m.digests[m.digestOf("path", path)]
}

func (m *memory) addBlob(id git.ID) { m.digests[m.digestOf("blob", id.String())] = true }

func (m *memory) hasBlob(id git.ID) bool { return m.digests[m.digestOf("blob", id.String())] }
