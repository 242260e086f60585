package porcelain

import (
	"os"
	"os/exec"
	"syscall"
)

// detached prepares one of our own commands as a process that outlives this one, and its terminal.
func detached(dir string, args ...string) *exec.Cmd {
	self, _ := os.Executable() // if this fails, so does the start
	process := exec.Command(self, args...)
	process.Dir, process.SysProcAttr = dir, &syscall.SysProcAttr{Setsid: true}
	return process
}
