package git

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"viberevert/git/disk"
)

// AnswersFile is where the answers are kept, in our folder of a git directory. Removing it costs only time.
const AnswersFile = "git-answers"

// loadAnswers returns nil on a file system whose stat data does not show every change.
func loadAnswers(gitDir string) *answerCache {
	folder, err := disk.OpenFolder(gitDir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	if !folder.Traits().TimesFolders {
		return nil
	}
	a := &answerCache{file: filepath.Join(gitDir, "viberevert", AnswersFile)}
	// Another user's file could make us trust a repository that git refuses.
	for line := range strings.Lines(string(disk.ReadOwnFile(a.file))) {
		if known, ok := parseAnswer(line); ok {
			a.known = append(a.known, known)
		}
	}
	return a
}

// SaveAnswers keeps what git has newly said for later processes. The caller holds our lock.
func (r *Repo) SaveAnswers() {
	a := r.answers
	if a == nil {
		return
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if !a.unsaved {
		return
	}
	var data []byte
	for _, known := range a.known {
		fields := []string{known.question, known.output, known.askedAt.Format(time.RFC3339Nano), known.digest}
		for _, field := range append(fields, known.sources...) {
			data = strconv.AppendQuote(data, field)
		}
		data = append(data, '\n')
	}
	// A line that is cut short fails its digest. A new file, unlike a truncated one, waits for no flush.
	_ = os.Remove(a.file)
	a.unsaved = os.WriteFile(a.file, data, 0o600) != nil
}

func parseAnswer(line string) (_ answer, ok bool) {
	var fields []string
	for quoted, err := strconv.QuotedPrefix(line); err == nil; quoted, err = strconv.QuotedPrefix(line) {
		field, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
		fields, line = append(fields, field), line[len(quoted):]
	}
	if len(fields) < 4 {
		return answer{}, false
	}
	askedAt, err := time.Parse(time.RFC3339Nano, fields[2])
	return answer{question: fields[0], output: fields[1], askedAt: askedAt, digest: fields[3], sources: fields[4:]},
		err == nil
}
