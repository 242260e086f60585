package changes

import (
	"bytes"
	"strings"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
)

// Read returns one side of a file that is not withheld. A missing side is empty.
func (s *Set) Read(version Version) ([]byte, error) {
	return recall(s.Memo, memoKey{"content", [2]git.ID{version.ID}}, func() ([]byte, int, error) {
		data, err := s.read(version)
		return data, len(data), err
	})
}

func (s *Set) read(version Version) ([]byte, error) {
	switch {
	case version.Mode == 0:
		return nil, nil
	case !version.pieces.IsZero():
		return s.objects.ReadContent(snapshot.Node{Content: version.ID, Pieces: version.pieces})
	case version.Private:
		return s.objects.Private.Read(version.ID)
	}
	return s.objects.Public.Read(version.ID)
}

// Text is the content of a changed file.
type Text struct {
	Before, After []byte
	Binary        bool
	ignoreSpace   bool
	memo          *Memo
	ids           [2]git.ID
}

// Text reads both sides of a file that is not withheld.
func (s *Set) Text(file File) (text Text, err error) {
	if text.Before, err = s.Read(file.From); err == nil {
		text.After, err = s.Read(file.To)
	}
	text.ignoreSpace, text.memo, text.ids = s.IgnoreSpace, s.Memo, [2]git.ID{file.From.ID, file.To.ID}
	text.Binary = odb.IsBinary(text.Before) || odb.IsBinary(text.After)
	return text, err
}

// Hunks is the unified diff from its first `@@` on; nothing for a binary file.
func (t Text) Hunks(contextLines uint32) (string, error) {
	if t.Binary {
		return "", nil
	}
	options := odb.HunkOptions{ContextLines: contextLines, IgnoreSpace: t.ignoreSpace}
	return recall(t.memo, memoKey{options, t.ids}, func() (string, int, error) {
		hunks, err := odb.Hunks(t.Before, t.After, options)
		return hunks, len(hunks), err
	})
}

// CountLines counts the added and the removed lines of a file that is not withheld.
func (s *Set) CountLines(file File) (added, removed int, binary bool, err error) {
	text, err := s.Text(file)
	if err != nil {
		return 0, 0, false, err
	}
	added, removed, err = text.countLines()
	return added, removed, text.Binary, err
}

func (t Text) countLines() (added, removed int, err error) {
	if t.Binary {
		return 0, 0, nil
	}
	if len(t.Before) == 0 || len(t.After) == 0 {
		return lineCount(t.After), lineCount(t.Before), nil
	}
	// Between several edits, which lines match depends on the whole file, and the counts must be those of the patch.
	if _, _, isTrimmed := t.trimmed(); isTrimmed {
		if edits, err := t.Edits(); err == nil && len(edits) == 1 {
			return edits[0].NewEnd - edits[0].NewStart, edits[0].OldEnd - edits[0].OldStart, nil
		}
	}
	hunks, err := t.Hunks(0)
	return strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-"), err
}

func lineCount(text []byte) int {
	if len(text) == 0 {
		return 0
	}
	return bytes.Count(text[:len(text)-1], []byte("\n")) + 1
}

// Exceeds reports whether a side of a file is longer than limit, without reading it.
func (s *Set) Exceeds(version Version, limit int64) bool {
	// A private version came through a scan, which withholds large files. So did one that the store lacks.
	if version.Mode == 0 || version.Private {
		return false
	}
	size, _ := recall(s.Memo, memoKey{"size", [2]git.ID{version.ID}}, func() (int64, int, error) {
		size, _ := s.objects.Public.Store().Size(version.ID)
		return size, 0, nil
	})
	return size > limit
}
