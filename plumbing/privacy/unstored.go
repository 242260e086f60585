package privacy

import (
	"io/fs"
	"os"
	"path/filepath"

	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
)

// addUnstoredBytes marks as private the content of the ignored files whose blob id no checkpoint has: those
// stored in chunks, and those left out. They may be vast, so one is read only if an uncommitted file has its size.
func (s *Survey) addUnstoredBytes() {
	if len(s.chunked)+len(s.notStored) == 0 {
		return
	}
	sizes := map[int64]bool{}
	for blob := range s.uncommitted {
		if size, found := s.workspace.Public.Size(blob); found && size > 0 {
			sizes[size] = true
		}
	}
	add := func(data []byte, err error) {
		if err == nil {
			s.memory.addPrivateBlob(s.objects.Public.Hash(odb.Blob, data))
		}
	}
	for _, node := range s.chunked {
		if sizes[s.sizeOf(node)] {
			add(s.objects.ReadContent(node))
		}
	}
	for path := range s.notStored {
		// What cannot be read cannot have been copied either.
		top := filepath.Join(s.workspace.Repo.Root, path)
		_ = filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return nil
			}
			if info, err := entry.Info(); err == nil && sizes[info.Size()] {
				add(os.ReadFile(file))
			}
			return nil
		})
	}
}

func (s *Survey) sizeOf(node snapshot.Node) (total int64) {
	parts, _ := s.objects.Parts(node) // a damaged file has no size
	for _, part := range parts {
		size, _ := s.workspace.Private.Size(part)
		total += size
	}
	return total
}
