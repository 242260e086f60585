package ui

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	tea "charm.land/bubbletea/v2"
)

// apply runs the real command, and gives it the terminal, which verify.commands may need.
func (m *model) apply(p preview) tea.Cmd {
	run := &terminalCommand{Cmd: exec.Command(m.program, p.arguments()...), shown: p.commandLine()}
	run.Dir = m.dir
	return tea.Exec(run, func(err error) tea.Msg {
		return result(func() tea.Cmd {
			m.dialog, m.message = nil, "Done: "+p.title+". u undoes it."
			if err != nil {
				title, _, _ := strings.Cut(run.receipt.String(), "\n")
				m.message = strings.TrimSpace("The command ended with " + err.Error() + ". " + title)
			}
			m.refresh()
			return nil
		})
	})
}

// terminalCommand runs on the user's normal screen, where its receipt is still visible after the browser has ended.
type terminalCommand struct {
	*exec.Cmd
	shown   string
	receipt strings.Builder
}

func (h *terminalCommand) SetStdin(in io.Reader)   { h.Stdin = in }
func (h *terminalCommand) SetStdout(out io.Writer) { h.Stdout = io.MultiWriter(out, &h.receipt) }
func (h *terminalCommand) SetStderr(out io.Writer) { h.Stderr = out }

// Run waits for enter after anything but a full success, since the browser would cover the error.
func (h *terminalCommand) Run() error {
	fmt.Fprintf(h.Stderr, "$ %s\n", h.shown)
	err := h.Cmd.Run()
	if err == nil {
		return nil
	}
	if _, hasRun := errors.AsType[*exec.ExitError](err); !hasRun {
		fmt.Fprintln(h.Stderr, "viberevert:", err)
	}
	fmt.Fprint(h.Stderr, "\nPress enter to return. ")
	_, _ = bufio.NewReader(h.Stdin).ReadString('\n') // the end of input will do too
	return err
}
