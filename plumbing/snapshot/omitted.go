package snapshot

import (
	"slices"

	"viberevert/git"
)

// maxNamedFiles is how many files of a private folder are named one by one.
const maxNamedFiles = 5

// Omission is a path whose content is not in the public trees of a state, and so stays out of a backup.
type Omission struct {
	Path   string // a folder's ends in a slash
	Reason Reason // zero if the private store has it
	// Withheld marks a file that git does not ignore, but once did, or a copy of one.
	Withheld bool
}

// IsWithheld reports whether a scan kept an untracked file out of the public trees, and neither its size nor its
// permissions can be the cause. Restricted says that a folder above it IsRestricted.
func (n Node) IsWithheld(restricted bool) bool {
	isUnpublished := n.Class == Untracked && n.HasContent() && n.Blob.IsZero()
	hasOtherCause := n.isInParts() || restricted || n.IsRestricted()
	return isUnpublished && !hasOtherCause
}

// IsRestricted reports whether some user may not read a file, or look into a folder.
func (n Node) IsRestricted() bool {
	switch n.Kind {
	case File:
		return n.Perm&0o044 != 0o044
	case Folder:
		return n.Perm&0o055 != 0o055
	}
	return false
}

func (n Node) isInParts() bool { return n.Chunked || !n.Pieces.IsZero() }

// Omissions lists the omissions of a state, in the order of their folders.
func (o Objects) Omissions(state State) ([]Omission, error) {
	index, err := o.IndexView(state.Index)
	if err != nil {
		return nil, err
	}
	return o.omissionsIn("", state.Files, index, false)
}

func (o Objects) omissionsIn(prefix string, folder Layers, index *IndexView, restricted bool) ([]Omission, error) {
	var omitted []Omission
	if folder.Private.IsZero() {
		return nil, nil
	}
	entries, err := o.List(folder)
	for i := 0; err == nil && i < len(entries); i++ {
		entry, path := entries[i], prefix+entries[i].Name
		switch {
		case entry.Kind == NotStored:
			omitted = append(omitted, Omission{Path: path, Reason: entry.Reason})
		case entry.Kind == Folder:
			var inside []Omission
			inside, err = o.omissionsIn(path+"/", entry.Inside, index, restricted || entry.IsRestricted())
			allPrivate := entry.Inside == (Layers{Private: entry.Inside.Private})
			if allPrivate && len(inside) > maxNamedFiles {
				inside = []Omission{{Path: path + "/", Withheld: inside[0].Withheld}}
			}
			omitted = append(omitted, inside...)
		case entry.HasContent() && entry.Content != entry.Blob && !index.isConverted(path, entry.Node):
			omitted = append(omitted, Omission{Path: path, Withheld: entry.IsWithheld(restricted)})
		}
	}
	return omitted, err
}

// isConverted reports whether the public trees have a file as git would store it, so that a checkout gives it
// back. Of a large, guarded or flagged file, they have only the index's version.
func (v *IndexView) isConverted(path string, node Node) bool {
	hasFlag := func(row git.IndexEntry) bool { return row.Flags&^git.IntentToAdd != 0 }
	flagged := slices.ContainsFunc(v.extras[path], hasFlag)
	showsIndexBlob := node.isInParts() || node.Guarded || flagged
	return !node.Blob.IsZero() && !showsIndexBlob
}
