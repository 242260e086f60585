// Command viberevert-gate is `git viberevert hook EVENT` without libgit2, which
// takes longer to load than a read-only command takes to decide.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"viberevert/hooks/agents"
	"viberevert/hooks/gate"
	"viberevert/hooks/notice"
	"viberevert/porcelain/resident"
	"viberevert/porcelain/sibling"
)

const recorderProgram = "git-viberevert"

func main() {
	event := strings.Join(os.Args[1:], " ")
	if event == "-h" || event == "--help" {
		fmt.Printf("usage: viberevert-gate EVENT < PAYLOAD\n\nAnswers a coding agent's hook. EVENT is one of %v.\n",
			agents.Events())
		return
	}
	os.Exit(gate.Run(agents.Event(event), os.Stdin, os.Stdout, os.Stderr, record))
}

func record(n notice.Notice) (notice.Reply, error) {
	program := sibling.Find(recorderProgram)
	reply, err := resident.Ask(program, n)
	if !errors.Is(err, resident.ErrAbsent) {
		return reply, err
	}
	if reply, err = runRecorder(program, n); reply.InLargeTree {
		resident.Start(program, n)
	}
	return reply, err
}

// runRecorder hands a notice to `git-viberevert record`, and returns its reply.
func runRecorder(program string, n notice.Notice) (reply notice.Reply, err error) {
	request, err := json.Marshal(n)
	if err != nil {
		return reply, err
	}
	var complaint strings.Builder
	command := exec.Command(program, "record")
	command.Stdin, command.Stderr = bytes.NewReader(request), &complaint
	response, err := command.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return reply, errors.New(recorderProgram + " is neither beside viberevert-gate nor on PATH; install it again")
	} else if err != nil {
		message := strings.TrimPrefix(strings.TrimSpace(complaint.String()), "viberevert: ")
		return reply, errors.New(cmp.Or(message, err.Error()))
	}
	err = json.Unmarshal(response, &reply)
	return reply, err
}
