package session

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"os"
	"strconv"
	"strings"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// changeListsFile has a line for each checkpoint, with what differs from the one before, so that
// history needs no trees. It only saves time: a line that is missing or torn is worked out again.
//
// A line has fields between tabs: its checksum, both checkpoints, HEAD before and after, and then
// `BEFORE AFTER "PATH"` for each change.
const changeListsFile = "changes.cache"

// A larger change gets no line, which bounds what a hook spends on it.
const (
	maxListedFolders = 32
	maxListedChanges = 200
)

// These words stand for a node that a line cannot describe, so that the reader goes to the checkpoint.
// The id of private content, for one, must stay in the private store.
const (
	unlistedNode = "?"
	ignoredNode  = "!"
)

// changeList is the line for a capture that is about to be published as a checkpoint. A large change gets none.
func changeList(capture *workspace.Capture, checkpoint git.ID) string {
	last := capture.Last
	if last == nil || last.Commit == checkpoint {
		return ""
	}
	folders := 0
	changes, err := capture.Objects.DiffWithin(last.Files, capture.State.Files, func(string) bool {
		folders++
		return folders <= maxListedFolders
	})
	isLarge := folders > maxListedFolders || len(changes) > maxListedChanges
	if err != nil || isLarge {
		return ""
	}
	fields := []string{listKey(last.Commit, checkpoint), encodeHead(last.Head), encodeHead(capture.State.Head)}
	for _, change := range changes {
		fields = append(fields, encodeNode(change.From)+" "+encodeNode(change.To)+" "+strconv.Quote(change.Path))
	}
	line := strings.Join(fields, "\t")
	return checksum([]byte(line)) + "\t" + line + "\n"
}

func checksum(line []byte) string { return strconv.FormatUint(uint64(crc32.ChecksumIEEE(line)), 16) }

func listKey(from, to git.ID) string {
	key := append(hex.AppendEncode(make([]byte, 0, 129), from.Bytes()), ' ')
	return string(hex.AppendEncode(key, to.Bytes()))
}

func encodeID(id git.ID) string {
	if id.IsZero() {
		return ""
	}
	return id.String()
}

func encodeHead(head git.Head) string { return encodeID(head.Commit) + " " + head.Branch }

func decodeHead(field string) git.Head {
	commit, branch, _ := strings.Cut(field, " ")
	return git.Head{Commit: decodeID(commit), Branch: branch}
}

func decodeID(text string) (id git.ID) {
	if text != "" {
		id, _ = git.ParseID(text) // the checksum vouches for it
	}
	return id
}

func encodeNode(node snapshot.Node) string {
	if node.Class == snapshot.Ignored {
		return ignoredNode
	}
	word := fmt.Sprintf("%o,%o,%o,%o,%s", node.Kind, node.Class, node.Perm, node.Mode, encodeID(node.Blob))
	if decodeNode(word) != node {
		return unlistedNode
	}
	return word
}

func decodeNode(word string) snapshot.Node {
	next := func() uint64 {
		var octal string
		octal, word, _ = strings.Cut(word, ",")
		number, _ := strconv.ParseUint(octal, 8, 32) // the checksum vouches for it
		return number
	}
	node := snapshot.Node{Kind: snapshot.Kind(next()), Class: snapshot.Class(next())}
	node.Perm = uint16(next())
	node.Mode = git.Mode(next())
	node.Blob = decodeID(word)
	node.Content = node.Blob
	return node
}

// appendChangeList adds a line to the changeListsFile. It does not sync, and ignores a failure.
func (s *Session) appendChangeList(line string) {
	if line == "" {
		return
	}
	if file, err := workspace.OpenFile(s.Path(changeListsFile), os.O_WRONLY|os.O_APPEND); err == nil {
		_, _ = file.WriteString(line)
		_ = file.Close()
	}
}

// readChangeLists maps the key of each sound line to the fields after it.
func (s *Session) readChangeLists() map[string]string {
	data, _ := os.ReadFile(s.Path(changeListsFile)) // sessions of format 1 and from a backup have none
	lists := make(map[string]string, bytes.Count(data, []byte("\n")))
	for line := range bytes.SplitSeq(data, []byte("\n")) {
		if sum, line, _ := bytes.Cut(line, []byte("\t")); string(sum) == checksum(line) {
			key, fields, _ := strings.Cut(string(line), "\t")
			lists[key] = fields
		}
	}
	return lists
}

// markOutOfScope finds the intervals whose checkpoints need no reading, since their lines have no path in a scope.
func (s *Session) markOutOfScope(intervals []interval, scope Scope) {
	lists := s.readChangeLists()
	for place, i := range intervals {
		if i.to == nil {
			continue
		}
		if fields, isListed := lists[listKey(i.from.Commit, i.to.Commit)]; isListed {
			found, isComplete := decodeChangeList(fields, scope)
			intervals[place].isOutOfScope = isComplete && len(found.files) == 0
		}
	}
}

// decodeChangeList reads a line's changes in a scope. It is not complete if one of them needs the checkpoints.
func decodeChangeList(fields string, scope Scope) (found difference, isComplete bool) {
	before, fields, _ := strings.Cut(fields, "\t")
	after, fields, _ := strings.Cut(fields, "\t")
	if before != after {
		found.move = HeadMove{From: decodeHead(before), To: decodeHead(after)}
	}
	for fields != "" {
		var entry string
		entry, fields, _ = strings.Cut(fields, "\t")
		from, entry, _ := strings.Cut(entry, " ")
		to, quoted, _ := strings.Cut(entry, " ")
		path, _ := strconv.Unquote(quoted) // the checksum vouches for it
		isIgnored := from == ignoredNode || to == ignoredNode
		switch {
		case !scope.has(path, isIgnored):
		case isIgnored || from == unlistedNode || to == unlistedNode:
			return difference{}, false
		default:
			found.files = append(found.files, snapshot.Change{Path: path, From: decodeNode(from), To: decodeNode(to)})
		}
	}
	return found, true
}
