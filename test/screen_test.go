package test

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// screen is what a person would see of a program that draws on its terminal.
type screen struct {
	*terminal
	cells *vt.Emulator
	drawn strings.Builder // each byte so far
}

func (d *desk) onScreen(columns, rows uint16, args ...string) *screen {
	s := &screen{terminal: d.onTerminalOf(columns, rows, args...), cells: vt.NewEmulator(int(columns), int(rows))}
	go func() { _, _ = io.Copy(io.Discard, s.cells) }() // its answers to the program's queries
	d.Cleanup(func() { _ = s.cells.InputPipe().(io.Closer).Close() })
	return s
}

// see waits until the screen matches all patterns. One that begins with ! must not match.
func (s *screen) see(patterns ...string) {
	s.Helper()
	fails := func(pattern string) bool {
		pattern, isUnwanted := strings.CutPrefix(pattern, "!")
		return regexp.MustCompile("(?m)"+pattern).MatchString(s.cells.String()) == isUnwanted
	}
	for giveUp := time.After(terminalPatience); ; {
		failed := slices.IndexFunc(patterns, fails)
		if failed < 0 {
			return
		}
		select {
		case chunk, isOpen := <-s.output:
			if !isOpen {
				s.Fatalf("the program ended without %q:\n%s", patterns[failed], s.cells.String())
			}
			s.drawn.WriteString(chunk)
			_, _ = s.cells.WriteString(chunk)
		case <-giveUp:
			s.Fatalf("no %q on the screen:\n%s", patterns[failed], s.cells.String())
		}
	}
}

// after presses keys, and waits for what they lead to.
func (s *screen) after(keys string, patterns ...string) {
	s.Helper()
	s.press(keys)
	s.see(patterns...)
}

func (s *screen) resize(columns, rows uint16) {
	s.cells.Resize(int(columns), int(rows))
	s.check(pty.Setsize(s.master, &pty.Winsize{Rows: rows, Cols: columns}))
}
