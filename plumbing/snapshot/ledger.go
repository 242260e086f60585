package snapshot

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"viberevert/git"
	"viberevert/git/odb"
)

// A ledger says what git's trees cannot. It is a tree for each folder, with a
// blob of notes on the names in it, and the ledgers of its subfolders.
const (
	ledgerNotes  = "notes"
	ledgerInside = "in-" // before a subfolder's name
	chunkedWord  = "chunks"
	piecesWord   = "pieces"
	guardedWord  = "guarded" // in the place of the class "tracked"
	noDetail     = "-"
)

type ledger struct {
	notes     []byte
	spellings []byte
	folders   []odb.TreeEntry
}

// note adds the line `KIND CLASS PERM DETAIL NAME`, ended by a NUL.
func (l *ledger) note(name string, node Node) {
	kind, detail := kindWords[node.Kind], noDetail
	switch {
	case node.Trace.Shape != NoTrace:
		detail = node.Reason.Word() + "," + node.Trace.encode()
	case node.Kind == NotStored:
		detail = node.Reason.Word()
	case node.Chunked:
		kind, detail = chunkedWord, node.Content.String()
	case !node.Pieces.IsZero():
		kind, detail = piecesWord, node.Content.String()+","+node.Pieces.String()
	case !node.Content.IsZero():
		detail = node.Content.String()
	}
	class := classWords[node.Class]
	if node.Guarded {
		class = guardedWord
	}
	l.notes = fmt.Appendf(l.notes, "%s %s %o %s %s\x00", kind, class, node.Perm, detail, name)
}

func (l *ledger) addFolder(name string, inside git.ID) {
	if !inside.IsZero() {
		l.folders = append(l.folders, odb.TreeEntry{Name: ledgerInside + name, Mode: git.ModeTree, ID: inside})
	}
}

func (l *ledger) put(w odb.Writer) (git.ID, error) {
	notes, err := putUnlessEmpty(w, l.notes)
	if err != nil {
		return git.ID{}, err
	}
	spellings, err := putUnlessEmpty(w, l.spellings)
	if err != nil {
		return git.ID{}, err
	}
	return odb.PutTree(w, append(l.folders,
		odb.TreeEntry{Name: ledgerNotes, Mode: git.ModeFile, ID: notes},
		odb.TreeEntry{Name: ledgerSpellings, Mode: git.ModeFile, ID: spellings}))
}

// readLedger calls note for each note, and folder for each subfolder that has a ledger.
func readLedger(
	r odb.Reader, id git.ID, note func(name string, node Node), folder func(name string, inside git.ID),
) error {
	entries, err := odb.ReadTree(r, id)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if name, isFolder := strings.CutPrefix(entry.Name, ledgerInside); isFolder {
			folder(name, entry.ID)
			continue
		}
		if entry.Name == ledgerSpellings {
			continue
		}
		lines, err := readLines(r, entry.ID)
		if err != nil {
			return err
		}
		for _, line := range lines {
			name, node, ok := parseNote(line)
			if !ok {
				return fmt.Errorf("object %s has the unreadable note %.100q", entry.ID, line)
			}
			note(name, node)
		}
	}
	return nil
}

func parseNote(line string) (name string, node Node, ok bool) {
	fields := strings.SplitN(line, " ", 5)
	if len(fields) != 5 {
		return "", Node{}, false
	}
	word := fields[0]
	node.Chunked = word == chunkedWord
	if node.Chunked || word == piecesWord {
		word = kindWords[File]
	}
	node.Guarded = fields[1] == guardedWord
	if node.Guarded {
		fields[1] = classWords[Tracked]
	}
	kind, class := slices.Index(kindWords, word), slices.Index(classWords, fields[1])
	perm, err := strconv.ParseUint(fields[2], 8, 12)
	node.Kind, node.Class, node.Perm = Kind(kind), Class(class), uint16(perm)
	ok = kind >= 0 && class >= 0 && err == nil
	ok = ok && node.parseDetail(fields[3])
	return fields[4], node, ok
}

func (n *Node) parseDetail(detail string) (ok bool) {
	first, rest, hasRest := strings.Cut(detail, ",")
	var err, restErr error
	switch {
	case n.Kind == NotStored:
		reason := slices.Index(reasonWords, first)
		n.Reason = Reason(reason)
		if hasRest {
			n.Trace, restErr = parseTrace(rest)
		}
		return reason > 0 && restErr == nil
	case detail != noDetail:
		n.Content, err = git.ParseID(first)
		if hasRest {
			n.Pieces, restErr = git.ParseID(rest)
		}
	}
	return err == nil && restErr == nil
}

// putUnlessEmpty stores a blob. No data gives the zero id.
func putUnlessEmpty(w odb.Writer, data []byte) (git.ID, error) {
	if len(data) == 0 {
		return git.ID{}, nil
	}
	return w.Put(odb.Blob, data)
}

// readUnlessZero reads what putUnlessEmpty stored.
func readUnlessZero(r odb.Reader, id git.ID) ([]byte, error) {
	if id.IsZero() {
		return nil, nil
	}
	return r.Read(id)
}

// readLines reads a blob of lines that each end in a NUL.
func readLines(r odb.Reader, id git.ID) ([]string, error) {
	data, err := readUnlessZero(r, id)
	lines := strings.Split(string(data), "\x00")
	return lines[:len(lines)-1], err
}
