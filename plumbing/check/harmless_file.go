package check

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/google/renameio/v2"

	"viberevert/git/disk"
	"viberevert/plumbing/session"
	"viberevert/rules/config"
)

// harmlessFile, in a session's folder, has the list for one working tree, whose name it takes.
// It holds the header's length and checksum, the header as a gob, and then the records.
const (
	harmlessFile = "harmless%s.cache"
	prefixSize   = 8
	// harmlessMode keeps other users out, since a question's digest could confirm a guess at a password.
	harmlessMode = 0o600
)

func digestOf(text string) digest { return sha256.Sum256([]byte(text)) }

// rulesDigest changes with the config, and with each build of the program, which has the rules in it.
func rulesDigest(settings *config.Config) digest {
	text, _ := json.Marshal(settings) // it holds only plain values
	build, _ := debug.ReadBuildInfo()
	text = fmt.Append(text, build)
	program, _ := os.Executable() // without it, Stat fails
	if info, err := os.Stat(program); err == nil {
		text = fmt.Append(text, info.Size(), info.ModTime().UnixNano())
	}
	return sha256.Sum256(text)
}

// openHarmless gives an empty list if the stored one is missing, damaged or of other rules. It ends with close.
func openHarmless(s *session.Session, settings *config.Config) *harmlessList {
	tree := s.Tree()
	if tree != "" {
		tree = "-" + tree
	}
	l := &harmlessList{file: s.Path(fmt.Sprintf(harmlessFile, tree)), removed: map[pathKey]record{}}
	l.Rules, l.mapped = rulesDigest(settings), disk.Map(l.file)
	if header, records, isSound := decodeHarmless(l.mapped); isSound && header.Rules == l.Rules {
		l.harmlessHeader, l.records = header, records
	}
	return l
}

func decodeHarmless(data []byte) (header harmlessHeader, records []byte, isSound bool) {
	if len(data) < prefixSize {
		return header, nil, false
	}
	size, sum, data := binary.LittleEndian.Uint32(data), binary.LittleEndian.Uint32(data[4:]), data[prefixSize:]
	if int(size) > len(data) || crc32.ChecksumIEEE(data[:size]) != sum {
		return header, nil, false
	}
	err := gob.NewDecoder(bytes.NewReader(data[:size])).Decode(&header)
	records = data[size:]
	return header, records, err == nil && len(records) == header.Totals.Records*recordSize
}

func (l *harmlessList) write(records []record) error {
	var header bytes.Buffer
	if err := gob.NewEncoder(&header).Encode(l.harmlessHeader); err != nil {
		return err
	}
	data := make([]byte, 0, prefixSize+header.Len()+len(records)*recordSize)
	data = binary.LittleEndian.AppendUint32(data, uint32(header.Len()))
	data = binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(header.Bytes()))
	data = append(data, header.Bytes()...)
	for _, r := range records {
		data = r.appendTo(data)
	}
	return renameio.WriteFile(l.file, data, harmlessMode, renameio.WithTempDir(filepath.Dir(l.file)))
}

func (l *harmlessList) close() {
	if l.mapped != nil {
		disk.Unmap(l.mapped)
	}
}
