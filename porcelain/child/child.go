// Package child runs a user's program on our own streams, and reports its end as a shell would.
package child

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"viberevert/porcelain/cli"
	"viberevert/rules/secrets"
)

// The statuses that shells give.
const (
	notExecutable = 126
	notFound      = 127
	signalBase    = 128
)

// Exit is how a program ended.
type Exit struct {
	Status int
	Signal syscall.Signal // if one killed it
	Err    error          // if it did not start
}

// Run starts a program without a shell, in env.Dir, and waits for it.
func Run(env *cli.Env, argv []string) Exit { return RunUntil(context.Background(), env, argv) }

// RunUntil is Run, but interrupts the program when ctx is done, and kills one that then lingers.
func RunUntil(ctx context.Context, env *cli.Env, argv []string) Exit {
	process := exec.CommandContext(ctx, argv[0], argv[1:]...)
	process.Cancel = func() error { return process.Process.Signal(os.Interrupt) }
	process.WaitDelay = 2 * time.Second
	if errors.Is(process.Err, exec.ErrDot) {
		process.Err = nil // the user has put "." on PATH, and a shell would obey that
	}
	process.Dir = env.Dir
	process.Stdin, process.Stdout, process.Stderr = env.Stdin, env.Stdout, env.Stderr
	err := process.Run()
	name := secrets.Mask(argv[0])
	switch {
	case process.ProcessState != nil:
	case errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist):
		return Exit{Status: notFound, Err: fmt.Errorf("%s: command not found; for shell syntax, use sh -c '...'", name)}
	default:
		return Exit{Status: notExecutable, Err: fmt.Errorf("%s cannot be executed: %w", name, errors.Unwrap(err))}
	}
	if status := process.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return Exit{Status: signalBase + int(status.Signal()), Signal: status.Signal()}
	}
	return Exit{Status: process.ProcessState.ExitCode()}
}

// EndedBy is our own exit after a signal has asked us to stop.
func EndedBy(sig os.Signal) cli.Exit { return cli.Exit(signalBase + int(sig.(syscall.Signal))) }

// OutliveSignals keeps us alive through the signals that a terminal sends to
// the child and to us alike, so that we can finish our part. None is forwarded.
func OutliveSignals() (stop func()) {
	_, stop = CatchSignals()
	return stop
}

// CatchSignals is OutliveSignals for a caller that wants to know of them.
func CatchSignals() (signals <-chan os.Signal, stop func()) {
	const backlog = 32 // so that a hail of Ctrl-C does not crowd out a SIGTERM
	caught := make(chan os.Signal, backlog)
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		// A signal that we were told to ignore, as by nohup, must stay ignored for the child too.
		if !signal.Ignored(sig) {
			signal.Notify(caught, sig)
		}
	}
	return caught, func() { signal.Stop(caught) }
}
