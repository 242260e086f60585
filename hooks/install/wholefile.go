package install

import (
	"strings"

	"viberevert/rules/bom"
)

// wholeFile edits a file that is ours from its first line to its last.
type wholeFile struct{}

func (wholeFile) find(text string, _ op) (string, error) { return hash(bom.PlainText(text)), nil }

func (wholeFile) put(text string, wanted piece) (string, undo, error) {
	return strings.ReplaceAll(wanted.content[0], "\n", lineEnd(text)), undo{}, nil
}

func (wholeFile) remove(string, op) (string, error) { return "", nil }

// fileSignature is in each file that is ours as a whole.
const fileSignature = "Written by `git viberevert install --"

func filePiece(target, text string) piece {
	return piece{op: op{Kind: writeNew, Target: placeIn("repo", target)}, content: []string{text}, mode: plainMode}
}
