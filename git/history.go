package git

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// LogEntry is one commit of the project's history.
type LogEntry struct {
	ID      ID     `json:"commit"`
	Subject string `json:"subject"`
}

// Log lists the commits that tips reach and bases do not, newest first.
func (r *Repo) Log(tips, bases []ID) ([]LogEntry, error) {
	out, err := r.revList(tips, bases, "--no-commit-header", "--format=%H %s").Output()
	var entries []LogEntry
	for line := range strings.Lines(string(out)) {
		hex, subject, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if id, err := ParseID(hex); err == nil {
			entries = append(entries, LogEntry{ID: id, Subject: subject})
		}
	}
	return entries, err
}

// Pushed reports whether a remote-tracking branch reaches one of the commits of Log(tips, bases).
func (r *Repo) Pushed(tips, bases []ID) (bool, error) {
	var counts []int
	for _, limit := range [][]string{nil, {"--not", "--remotes"}} {
		line, err := r.revList(tips, bases, append([]string{"--count"}, limit...)...).Line()
		if err != nil {
			return false, err
		}
		count, _ := strconv.Atoi(line)
		counts = append(counts, count)
	}
	return counts[1] < counts[0], nil
}

func (r *Repo) revList(tips, bases []ID, options ...string) *Cmd {
	var input strings.Builder
	for prefix, ids := range map[string][]ID{"": tips, "^": bases} {
		for _, id := range ids {
			if !id.IsZero() {
				input.WriteString(prefix + id.String() + "\n")
			}
		}
	}
	return r.plumb(append([]string{"rev-list", "--ignore-missing", "--stdin"}, options...)...).
		Stdin(strings.NewReader(input.String()))
}

// IsShallow reports whether the history is cut off somewhere, so that a commit may not keep its parents.
func (r *Repo) IsShallow() bool {
	_, err := os.Stat(filepath.Join(r.CommonDir, "shallow"))
	return err == nil
}
