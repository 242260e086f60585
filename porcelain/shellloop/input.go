package shellloop

import (
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
	"time"

	"viberevert/porcelain/child"
	"viberevert/rules/bom"
)

const maxLine = 1 << 20

var (
	errInterrupted = errors.New("interrupted")
	errLongLine    = errors.New("the line is longer than 1 MiB, so it was not run; put it in a script file")
)

// input reads lines on demand, and never while a child may be reading the same stream.
type input struct {
	from    io.Reader
	signals <-chan os.Signal
	pending chan readResult // a read that a signal left unfinished
	// stop is set once a signal has asked the shell itself to end.
	stop error
}

type readResult struct {
	line string
	err  error
}

// next waits for a line or a signal.
func (in *input) next() (string, error) {
	if in.pending == nil {
		in.pending = make(chan readResult, 1)
		go func(result chan<- readResult) {
			line, err := readLine(in.from)
			result <- readResult{line, err}
		}(in.pending)
	}
	select {
	case result := <-in.pending:
		in.pending = nil
		return result.line, result.err
	case sig := <-in.signals:
		in.note(sig)
		return "", errInterrupted
	}
}

// drainSignals handles the signals that came since the last call, and reports whether there were any.
func (in *input) drainSignals() bool {
	count := len(in.signals)
	for range count {
		in.note(<-in.signals)
	}
	return count > 0
}

// awaitSignal waits for our own copy of the Ctrl-C that stopped a child. It may arrive after the child has
// ended, and would then cancel the next line.
func (in *input) awaitSignal() {
	select {
	case sig := <-in.signals:
		in.note(sig)
	case <-time.After(500 * time.Millisecond): // the signal was for the child alone
	}
}

func (in *input) note(sig os.Signal) {
	if sig == syscall.SIGTERM || sig == syscall.SIGHUP {
		in.stop = child.EndedBy(sig)
	}
}

// readLine reads one byte at a time, since what follows the line may be meant for the child.
func readLine(from io.Reader) (string, error) {
	var line []byte
	for b := make([]byte, 1); ; {
		_, err := io.ReadFull(from, b)
		endsInput := err == io.EOF && len(line) > 0
		endsLine := err == nil && b[0] == '\n'
		if endsInput || endsLine {
			break
		}
		if err != nil {
			return "", err
		}
		if len(line) <= maxLine {
			line = append(line, b[0])
		}
	}
	if len(line) > maxLine {
		return "", errLongLine
	}
	return bom.Trim(strings.TrimSuffix(string(line), "\r")), nil
}
