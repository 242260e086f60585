// Package changes shows the difference between two states as people read it:
// files added, modified, deleted and renamed, with their lines.
//
// Of makes a Set from a comparison of two states, and SinceTree from a commit and a state. A Set reads
// content only when asked: Set.Text gives both sides of a file, from which come its hunks and edits.
package changes

import (
	"viberevert/git"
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

// Version is one side of a changed file. It is the blob that git would store, or the exact bytes of a file
// that git does not take. Mode is zero where the file does not exist.
type Version struct {
	Mode    git.Mode
	ID      git.ID
	Private bool   // in the private store
	pieces  git.ID // see snapshot.Node.Pieces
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
	Memo        *Memo // may be nil
	// ComparedContents says that the search for renames went beyond equal files.
	ComparedContents bool

	// unseen are the changes on disk that git does not see: see UnseenByGit.
	unseen  []snapshot.Change
	objects snapshot.Objects
}

// Of makes a set of the files in a list of changes, and finds their renames. It leaves out folders and build output.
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

// describe makes a File of a change. isChanged is false if there is nothing to show.
func describe(change snapshot.Change) (file File, isChanged bool) {
	from, to := change.From, change.To
	if isLeftOut(from) || isLeftOut(to) {
		return File{}, false
	}
	file = File{Path: change.Path, Status: Modified, From: versionOf(from), To: versionOf(to)}
	if hasStaleBlob(from) || hasStaleBlob(to) {
		file.From, file.To = exactVersion(from), exactVersion(to)
	}
	isIgnoredAndGone := from.Class == snapshot.Ignored && file.To.Mode == 0
	file.Ignored = to.Class == snapshot.Ignored || isIgnoredAndGone
	file.Unignored = from.Class == snapshot.Ignored && !file.Ignored
	if file.Unignored {
		file.From = Version{} // to git it is new
	}
	isNoFile := file.From.Mode == 0 && file.To.Mode == 0
	isSameFile := from.HasContent() && from.SameOnDisk(to) && !file.Unignored
	switch {
	case isNoFile, isSameFile:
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

// hasStaleBlob is true of a version whose content git has not been given, so that only its exact bytes show an edit.
func hasStaleBlob(node snapshot.Node) bool { return !node.Pieces.IsZero() || node.Guarded }

// isLeftOut reports whether a path is not stored and not worth listing. A large or unreadable file is listed.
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

// IgnoredPaths names the changed files that git ignores.
func (s *Set) IgnoredPaths() (paths []string) {
	for _, file := range s.Files {
		if file.Ignored {
			paths = append(paths, file.Path)
		}
	}
	return paths
}
