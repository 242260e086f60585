// Package shellpty is `shell --pty`: an interactive Bash on a pseudo-terminal, whose hooks ask us before they
// let a command run. Start at Bash.Run. hook.bash asks through the mailbox, and the promptGate decides.
package shellpty

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"viberevert/porcelain/child"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/guard"
	"viberevert/porcelain/render"
)

//go:embed hook.bash
var hook string

// hangUpPatience is the time that Bash gets to save its history and hang up its jobs.
const hangUpPatience = 2 * time.Second

// Bash is the path of a Bash that can be guarded.
type Bash string

// FindBash checks all that the mode needs, so that no session is opened in vain.
func FindBash(env *cli.Env) (Bash, error) {
	const plain = "`git viberevert shell` works without"
	if !cli.IsTerminal(env.Stdin) || !cli.IsTerminal(env.Stdout) {
		return "", errors.New("--pty needs a terminal on stdin and stdout; " + plain)
	}
	path := os.Getenv("SHELL")
	if !filepath.IsAbs(path) {
		path = "bash"
	}
	// PS0, which announces a line before it runs, came with 4.4.
	probe := exec.Command(path, "-c",
		`test -n "$BASH_VERSION" && ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) && echo fit`)
	probe.Env = []string{}
	if answer, _ := probe.Output(); string(answer) != "fit\n" {
		return "", fmt.Errorf(
			"--pty needs Bash 4.4 or newer, which %s is not; set SHELL to the path of one, or note that %s",
			path, plain)
	}
	return Bash(path), nil
}

// Run lasts until Bash ends, or a signal ends it. The terminal is then as it was.
func (b Bash) Run(env *cli.Env, shell *guard.Shell, signals <-chan os.Signal) error {
	box, err := openMailbox()
	if err != nil {
		return err
	}
	defer box.close()
	rcFile := filepath.Join(box.dir, "rc")
	if err := os.WriteFile(rcFile, []byte("__viberevert_dir="+render.ShellWord(box.dir)+"\n"+hook), 0o600); err != nil {
		return err
	}
	bridge, err := openBridge(env.Stdin, env.Stdout)
	if err != nil {
		return fmt.Errorf("cannot set up a pseudo-terminal: %w", err)
	}
	defer bridge.close()
	bash := exec.Command(string(b), "--rcfile", rcFile, "-i")
	bash.Args[0] = "bash" // as `sh` it would not read the rc file
	bash.Env = withoutPosixMode(os.Environ())
	bash.Dir, bash.Stdin, bash.Stdout, bash.Stderr = env.Dir, bridge.inner, bridge.inner, bridge.inner
	bash.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := bash.Start(); err != nil {
		return err
	}
	ended := make(chan struct{})
	go func() {
		_ = bash.Wait() // its status is that of the user's last command
		close(ended)
	}()
	promptGate := newPromptGate(shell, bridge.inner)
	var outcome error
	for {
		select {
		case name := <-box.waiting:
			box.answer(name, promptGate.allows)
		case sig := <-signals:
			outcome = cmp.Or[error](outcome, child.EndedBy(sig))
			go hangUp(bash.Process)
		case <-bridge.lost:
			go hangUp(bash.Process)
		case <-ended:
			if outcome == nil && box.neverHooked() {
				return errors.New("the shell ended before its first prompt; see that ~/.bashrc runs to its end")
			}
			return outcome
		}
	}
}

// hangUp sends SIGHUP until Bash ends, and at last kills it. Readline misses a signal that comes just before
// it waits for a key.
func hangUp(bash *os.Process) {
	const tries = 10
	for range tries {
		if bash.Signal(syscall.SIGHUP) != nil {
			return // it has ended
		}
		time.Sleep(hangUpPatience / tries)
	}
	_ = bash.Kill()
}

// withoutPosixMode drops the variables that would keep Bash from reading an rc file.
func withoutPosixMode(environment []string) []string {
	return slices.DeleteFunc(environment, func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		setsOption := name == "SHELLOPTS" && strings.Contains(value, "posix")
		return name == "POSIXLY_CORRECT" || name == "POSIX_PEDANTIC" || setsOption
	})
}
