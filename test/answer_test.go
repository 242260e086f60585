package test

import (
	"io"
	"os/exec"
	"strings"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
)

// scriptAnswer is `answer LINE COMMAND`: it runs a shell command on a terminal at which the line is typed.
// The screen becomes stdout.
func scriptAnswer(ts *testscript.TestScript, wantsFailure bool, args []string) {
	command := exec.Command("sh", "-c", args[1])
	command.Dir = ts.MkAbs(".")
	ts.Check(ts.Exec("env"))
	command.Env = append(strings.Split(strings.TrimSpace(ts.ReadFile("stdout")), "\n"), "GIT_PAGER=cat")
	terminal, err := pty.Start(command)
	ts.Check(err)
	defer terminal.Close()
	_, err = io.WriteString(terminal, args[0]+"\n")
	ts.Check(err)
	_, _ = io.Copy(ts.Stdout(), terminal) // ends with an error when the command exits
	if err := command.Wait(); (err != nil) != wantsFailure {
		ts.Fatalf("unexpected outcome: %v", err)
	}
}
