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
	lines, err := r.describeCommits(tips, bases, "%H %s")
	var entries []LogEntry
	for _, line := range lines {
		hex, subject, _ := strings.Cut(line, " ")
		if id, err := ParseID(hex); err == nil {
			entries = append(entries, LogEntry{ID: id, Subject: subject})
		}
	}
	return entries, err
}

// describeCommits lists a line for each commit, in a format that starts with its id.
func (r *Repo) describeCommits(tips, bases []ID, format string, options ...string) (lines []string, err error) {
	out, err := r.revList(tips, bases, append([]string{"--format=" + format}, options...)...).Output()
	for line := range strings.Lines(string(out)) {
		// --no-commit-header would need git 2.33.
		if !strings.HasPrefix(line, "commit ") {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
	}
	return lines, err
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
