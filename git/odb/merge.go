package odb

import (
	"bytes"

	git2go "github.com/libgit2/git2go/v34"
)

// IsBinary is git's own test: a NUL near the start.
func IsBinary(data []byte) bool { return bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0 }

// MergeText applies the change from base to theirs to ours. It is not clean if
// both changed the same lines, which it then puts between conflict markers, or if one is not text.
func MergeText(base, ours, theirs []byte) (merged []byte, clean bool, err error) {
	if IsBinary(base) || IsBinary(ours) || IsBinary(theirs) {
		return nil, false, nil
	}
	result, err := git2go.MergeFile(git2go.MergeFileInput{Contents: base}, git2go.MergeFileInput{Contents: ours},
		git2go.MergeFileInput{Contents: theirs}, &git2go.MergeFileOptions{OurLabel: "now", TheirLabel: "rolled back"})
	if err != nil {
		return nil, false, err
	}
	defer result.Free()
	return result.Contents, result.Automergeable, nil
}
