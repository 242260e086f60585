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
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// digest is a salted hash of a path or of content, so that the memory's file gives neither away.
type digest [digestSize]byte

const digestSize = 16

// memory is what the checkpoints have shown about privacy. It is saved, since it must outlive them.
type memory struct {
	salt []byte
	// private has the paths and contents that are known to be private.
	private map[digest]bool
	// rules has each set of ignore rules that a checkpoint had.
	rules map[digest]git.IgnoreRules
	// versions has the uncommitted files that are not private so far. They become so if git ever ignores their path.
	versions map[version]bool
}

// version is a content that a path has had. The path is in plain text, since git must be asked about it.
type version struct {
	Path    string
	InHead  bool // HEAD had another version at this path
	Content digest
}

// storedMemory is a memory in its file.
type storedMemory struct {
	Digests  []byte
	Rules    []git.IgnoreRules
	Versions []version
}

func memoryFile(w *workspace.Workspace) string { return w.SharedPath("private", "remembered") }

func loadMemory(w *workspace.Workspace) (*memory, error) {
	m := &memory{
		salt:    w.Reader().Salt,
		private: map[digest]bool{}, rules: map[digest]git.IgnoreRules{}, versions: map[version]bool{},
	}
	data, err := os.ReadFile(memoryFile(w))
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	} else if err != nil {
		return nil, err
	}
	var stored storedMemory
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&stored) != nil || len(stored.Digests)%digestSize != 0 {
		return nil, fmt.Errorf("%s is damaged; remove it to forget what was private in pruned checkpoints",
			memoryFile(w))
	}
	for entry := range slices.Chunk(stored.Digests, digestSize) {
		m.private[digest(entry)] = true
	}
	for _, rules := range stored.Rules {
		m.addRules(rules)
	}
	m.versions = setOf(stored.Versions)
	return m, nil
}

// save adds the memory to the file, which another process may have written meanwhile. The caller holds the lock.
func (m *memory) save(w *workspace.Workspace) error {
	all, err := loadMemory(w)
	if err != nil {
		return err
	}
	before := all.counts()
	maps.Copy(all.private, m.private)
	maps.Copy(all.rules, m.rules)
	maps.Copy(all.versions, m.versions)
	maps.DeleteFunc(all.versions, func(v version, _ bool) bool { return all.private[v.Content] })
	if all.counts() == before {
		return nil
	}
	stored := storedMemory{
		Rules: slices.Collect(maps.Values(all.rules)), Versions: slices.Collect(maps.Keys(all.versions)),
	}
	for entry := range all.private {
		stored.Digests = append(stored.Digests, entry[:]...)
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(stored); err != nil {
		return err
	}
	return workspace.WriteFile(memoryFile(w), data.Bytes())
}

func (m *memory) counts() [3]int { return [3]int{len(m.private), len(m.rules), len(m.versions)} }

func (m *memory) digestOf(kind, text string) digest {
	sum := sha256.Sum256(slices.Concat(m.salt, []byte(kind+" "+text)))
	return digest(sum[:digestSize])
}

func (m *memory) digestOfRules(rules git.IgnoreRules) digest {
	return m.digestOf("rules", fmt.Sprintf("%q %q %q", rules.User, rules.Local, rules.InTree))
}

func (m *memory) digestOfBlob(id git.ID) digest { return m.digestOf("blob", id.String()) }

func (m *memory) addRules(rules git.IgnoreRules) { m.rules[m.digestOfRules(rules)] = rules }

func (m *memory) addVersion(file snapshot.Uncommitted) {
	m.versions[version{Path: file.Path, InHead: file.InHead, Content: m.digestOfBlob(file.Blob)}] = true
}

// addPrivatePath takes the path of a file. With a slash at its end, it stands for a folder and all in it.
func (m *memory) addPrivatePath(path string) { m.private[m.digestOf("path", path)] = true }

func (m *memory) isPrivatePath(path string) bool {
	for i := range len(path) {
		if path[i] == '/' && m.private[m.digestOf("path", path[:i+1])] {
			return true
		}
	}
	return m.private[m.digestOf("path", path)]
}

func (m *memory) addPrivateBlob(id git.ID) { m.private[m.digestOfBlob(id)] = true }

func (m *memory) isPrivateBlob(id git.ID) bool { return m.private[m.digestOfBlob(id)] }

// undecidedPaths lists the paths of the versions, without those that are known to be private.
func (m *memory) undecidedPaths() []string {
	paths := map[string]bool{}
	for v := range m.versions {
		paths[v.Path] = true
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(paths)), m.isPrivatePath)
}
