package privacy

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"maps"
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
	rules   map[digest]git.IgnoreRules
}

// storedMemory is a memory in its file.
type storedMemory struct {
	Digests []byte
	Rules   []git.IgnoreRules
}

func memoryFile(w *workspace.Workspace) string { return w.SharedPath("private", "remembered") }

func loadMemory(w *workspace.Workspace) (*memory, error) {
	m := &memory{salt: w.Reader().Salt, digests: map[digest]bool{}, rules: map[digest]git.IgnoreRules{}}
	_, err := m.merge(w)
	return m, err
}

// merge takes in what is stored, and counts it.
func (m *memory) merge(w *workspace.Workspace) (count int, err error) {
	data, err := os.ReadFile(memoryFile(w))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	var stored storedMemory
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&stored) != nil || len(stored.Digests)%digestSize != 0 {
		return 0, fmt.Errorf("%s is damaged; remove it to forget what was private in pruned checkpoints", memoryFile(w))
	}
	for entry := range slices.Chunk(stored.Digests, digestSize) {
		m.digests[digest(entry)] = true
	}
	for _, rules := range stored.Rules {
		m.addRules(rules)
	}
	return len(stored.Digests)/digestSize + len(stored.Rules), nil
}

// save adds to what other processes have stored meanwhile. The caller holds the lock.
func (m *memory) save(w *workspace.Workspace) error {
	count, err := m.merge(w)
	if err != nil || count == len(m.digests)+len(m.rules) {
		return err
	}
	stored := storedMemory{Rules: slices.Collect(maps.Values(m.rules))}
	for entry := range m.digests {
		stored.Digests = append(stored.Digests, entry[:]...)
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(stored); err != nil {
		return err
	}
	return workspace.WriteFile(memoryFile(w), data.Bytes())
}

func (m *memory) addRules(rules git.IgnoreRules) { m.rules[m.digestOfRules(rules)] = rules }

func (m *memory) digestOfRules(rules git.IgnoreRules) digest {
	return m.digestOf("rules", fmt.Sprintf("%q %q %q", rules.User, rules.Local, rules.InTree))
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
