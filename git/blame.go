package git

import (
	"bytes"
	"strconv"
	"strings"
	"time"
)

// Authorship is the commit that last changed a line.
type Authorship struct {
	Commit ID
	Author string
	At     time.Time // the author's time, which a rebase keeps
}

// Blame maps the number of each committed line of a file to its commit. If text is
// not nil, it is blamed in place of the file's content.
func (r *Repo) Blame(path string, text []byte) (map[int]*Authorship, error) {
	args := []string{"-c", "blame.ignoreRevsFile=", "blame", "--incremental", "--no-textconv"}
	if text != nil {
		args = append(args, "--contents", "-")
	}
	out, err := r.plumb(append(args, "--", path)...).Stdin(bytes.NewReader(text)).Output()
	if err != nil && strings.Contains(err.Error(), "fatal: no such ") { // the path, or HEAD itself
		return nil, nil
	}
	byLine, byCommit := map[int]*Authorship{}, map[ID]*Authorship{}
	current := &Authorship{}
	for line := range strings.SplitSeq(string(out), "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "author":
			current.Author = value
		case "author-time":
			seconds, _ := strconv.ParseInt(value, 10, 64) // git too reads a bad date as zero
			current.At = time.Unix(seconds, 0).UTC()
		default:
			numbers := strings.Fields(value)
			if len(numbers) != 3 {
				continue
			}
			id, notID := ParseID(key)
			if notID != nil {
				continue
			}
			if byCommit[id] == nil {
				byCommit[id] = &Authorship{Commit: id}
			}
			current = byCommit[id]
			first, _ := strconv.Atoi(numbers[1]) // git wrote both
			count, _ := strconv.Atoi(numbers[2])
			isCommitted := !id.IsZero()
			for number := first; isCommitted && number < first+count; number++ {
				byLine[number] = current
			}
		}
	}
	return byLine, err
}
