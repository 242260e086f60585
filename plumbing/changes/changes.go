// Package changes shows the difference between two states as people read it:
// files added, modified, deleted and renamed, with their lines.
package changes

import (
	"bytes"
	"strings"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
)

// Status says what happened to a file, in the letter of `git diff --name-status`.
type Status byte

// The statuses.
const (
	Added       Status = 'A'
	Modified    Status = 'M'
	Deleted     Status = 'D'
	Renamed     Status = 'R'
	TypeChanged Status = 'T'
)

// Version is one side of a changed file: as git would store it, where git would. Mode is zero if there is none.
type Version struct {
	Mode    git.Mode
	ID      git.ID
	Private bool // in the private store
	pieces  git.ID
}

// File is a changed file.
type File struct {
	Path         string
	PreviousPath string // if renamed
	Status       Status
	Similarity   int // percent, if renamed
	From, To     Version
	// Withheld says why the lines cannot be compared, if they cannot.
	Withheld string
	// Ignored is set if git ignores the file, and Unignored if it has just stopped doing so.
	Ignored, Unignored bool
}

// Set is a list of changed files, sorted by path. It is safe for concurrent use.
type Set struct {
	Files []File
	// IgnoreSpace makes lines equal that differ only in blanks.
	IgnoreSpace bool
	Memo        *Memo
	// ComparedContents says that the search for renames went beyond equal files.
	ComparedContents bool

	unseen  []snapshot.Change
	objects snapshot.Objects
}

// Of leaves out folders and rebuildable output, and finds renames.
func Of(objects snapshot.Objects, list []snapshot.Change) (*Set, error) {
	return OfPart(objects, list, Unpaired{})
}

// OfPart is Of for a part of a change. The other files count towards the limits of the search for renames.
func OfPart(objects snapshot.Objects, list []snapshot.Change, others Unpaired) (*Set, error) {
	set := &Set{objects: objects, Files: make([]File, 0, len(list))}
	for _, change := range list {
		if file, isChanged := describe(change); isChanged {
			set.Files = append(set.Files, file)
		} else if differsOnDisk(change) {
			set.unseen = append(set.unseen, change)
		}
	}
	return set, set.pairRenames(others)
}

// UnseenByGit lists the files that Of leaves out although they changed: in their
// permission bits, in their line ends, or under a flag such as assume-unchanged.
func UnseenByGit(list []snapshot.Change) (paths []string) {
	for _, change := range list {
		if _, isShown := describe(change); !isShown && differsOnDisk(change) {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

func differsOnDisk(change snapshot.Change) bool {
	return change.From.HasContent() && change.To.HasContent() && !change.From.SameOnDisk(change.To)
}

func describe(change snapshot.Change) (file File, isChanged bool) {
	from, to := change.From, change.To
	if isLeftOut(from) || isLeftOut(to) {
		return File{}, false
	}
	file = File{Path: change.Path, Status: Modified, From: versionOf(from), To: versionOf(to)}
	// Git has not seen a version in pieces or a guarded one, so both sides are compared by their exact bytes.
	if !from.Pieces.IsZero() || !to.Pieces.IsZero() || from.Guarded || to.Guarded {
		file.From, file.To = exactVersion(from), exactVersion(to)
	}
	isIgnoredAndGone := from.Class == snapshot.Ignored && file.To.Mode == 0
	file.Ignored = to.Class == snapshot.Ignored || isIgnoredAndGone
	if file.Unignored = from.Class == snapshot.Ignored && !file.Ignored; file.Unignored {
		file.From = Version{}
	}
	switch {
	case file.From.Mode == 0 && file.To.Mode == 0, from.SameOnDisk(to) && from.HasContent() && !file.Unignored:
		return File{}, false
	case file.From.Mode == 0:
		file.Status = Added
	case file.To.Mode == 0:
		file.Status = Deleted
	case file.From.Mode.IsFile() != file.To.Mode.IsFile():
		file.Status = TypeChanged
	}
	file.Withheld = whyWithheld(from, to)
	if file.Withheld == "" && file.From == file.To {
		return File{}, false
	}
	return file, true
}

// isLeftOut reports whether a path is neither stored nor worth a row. A large or unreadable file gets one.
func isLeftOut(node snapshot.Node) bool {
	return node.Kind == snapshot.NotStored && node.Reason != snapshot.TooLarge && node.Reason != snapshot.Unreadable
}

// whyWithheld says why the lines of a change cannot be shown, or is empty.
func whyWithheld(from, to snapshot.Node) string {
	switch {
	case to.Kind == snapshot.NotStored:
		return to.Reason.String()
	case from.Kind == snapshot.NotStored:
		return from.Reason.String()
	case from.Chunked || to.Chunked:
		return "larger than 50 MB"
	}
	return ""
}

func versionOf(node snapshot.Node) Version {
	switch {
	case node.Mode == git.ModeSubmodule || node.Kind == snapshot.Folder:
		return Version{}
	case !node.Blob.IsZero() && node.Mode != git.ModeTree:
		return Version{Mode: node.Mode, ID: node.Blob}
	case node.Kind == snapshot.Absent:
		return Version{}
	}
	return Version{Mode: node.ModeOnDisk(), ID: node.Content, Private: true}
}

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
