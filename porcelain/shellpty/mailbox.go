package shellpty

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// request is what the hook asks about.
type request struct {
	wholeLine bool   // else one simple command
	called    bool   // it stands in a function or a sourced file
	forked    bool   // it runs in a subshell
	line      string // identifies the input line
	dir       string
	text      string // empty for a line that history does not have
	aliases   string // the user's aliases, as commands that define them
	prompt    string // the same for all the lines of one paste
}

func parseRequest(data string) (request, bool) {
	fields := strings.Split(data, "\x00")
	if len(fields) != 7 { // six fields, each ended by a NUL
		return request{}, false
	}
	kind, forked := strings.CutSuffix(fields[0], "-forked")
	return request{
		wholeLine: kind == "line", called: kind == "called", forked: forked,
		line: fields[1], dir: fields[2], text: fields[3], aliases: fields[4], prompt: fields[5],
	}, true
}

// mailbox is a private folder through which the hook asks. Each request and
// answer is a file, and only names pass through the shared pipe, so the parts of
// a pipeline can ask at once, and the user's programs inherit no descriptor.
type mailbox struct {
	dir      string
	pipe     *os.File
	waiting  chan string // paths of requests
	answered []string
}

// keptAnswers is how many answers stay on disk. It is far more than the processes that can be about to read theirs.
const keptAnswers = 1024

func openMailbox() (*mailbox, error) {
	dir, err := os.MkdirTemp("", "viberevert-shell-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return nil, err
	}
	m := &mailbox{dir: dir, waiting: make(chan string, keptAnswers)}
	requests := filepath.Join(dir, "requests")
	// Reading from "silence" is how Bash sleeps without starting a process.
	if err = errors.Join(unix.Mkfifo(requests, 0o600), unix.Mkfifo(filepath.Join(dir, "silence"), 0o600)); err == nil {
		m.pipe, err = os.OpenFile(requests, os.O_RDWR, 0)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	go m.receive()
	return m, nil
}

// receive queues requests. It creates each empty answer at once, so that the hook does not take a long
// checkpoint for a dead server.
func (m *mailbox) receive() {
	for names := bufio.NewScanner(m.pipe); names.Scan(); {
		path := filepath.Join(m.dir, filepath.Base(names.Text()))
		if os.WriteFile(path+".answer", nil, 0o600) == nil {
			m.waiting <- path
		}
	}
}

func (m *mailbox) answer(path string, allows func(request) bool) {
	data, _ := os.ReadFile(path) // an unreadable request fails to parse, and is refused
	_ = os.Remove(path)
	verdict := "no\n"
	if r, ok := parseRequest(string(data)); ok && allows(r) {
		verdict = "yes\n"
	}
	path += ".answer"
	file, err := os.OpenFile(path, os.O_WRONLY, 0) // truncating would make ext4 write it to disk
	if err == nil {
		_, err = file.WriteString(verdict)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		_ = os.Remove(path) // the hook then gives up, and blocks
	}
	if m.answered = append(m.answered, path); len(m.answered) > keptAnswers {
		_ = os.Remove(m.answered[0])
		m.answered = m.answered[1:]
	}
}

// neverHooked reports whether Bash ended before it had loaded our hook.
func (m *mailbox) neverHooked() bool {
	_, err := os.Stat(filepath.Join(m.dir, "hooked"))
	return err != nil && len(m.answered) == 0
}

func (m *mailbox) close() {
	_, _ = m.pipe.Close(), os.RemoveAll(m.dir)
}
