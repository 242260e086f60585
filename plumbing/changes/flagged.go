package changes

import (
	"bytes"
	"slices"

	"viberevert/plumbing/snapshot"
)

// WithFlagged returns the set's files, and then those whose edits a flag such
// as assume-unchanged hides from git. They run like any other code.
func (s *Set) WithFlagged() []File {
	files := slices.Clone(s.Files)
	for _, change := range s.unseen {
		file := File{Path: change.Path, Status: Modified, From: exactVersion(change.From), To: exactVersion(change.To)}
		if file.From.ID == file.To.ID {
			continue
		}
		text, err := s.Text(file)
		if err != nil || !bytes.Equal(withoutCR(text.Before), withoutCR(text.After)) {
			files = append(files, file) // whoever reads its lines meets the error again
		}
	}
	return files
}

// exactVersion is a file as it is on disk, where versionOf prefers the blob that git would store.
func exactVersion(node snapshot.Node) Version {
	version := versionOf(node)
	if node.HasContent() {
		version.ID, version.pieces, version.Private = node.Content, node.Pieces, node.Content != node.Blob
	}
	return version
}

func withoutCR(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
