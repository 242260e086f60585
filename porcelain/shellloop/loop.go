// Package shellloop is the plain `shell`: it reads a line, checks it against the config and runs it, without
// expanding anything.
package shellloop

import (
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"viberevert/porcelain/child"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/guard"
	"viberevert/porcelain/render"
	"viberevert/rules/secrets"
)

const prompt = "viberevert> "

type loop struct {
	*guard.Shell
	env   *cli.Env
	input input
}

// Run prompts until `exit`, the end of the input, SIGTERM, SIGHUP or the loss of the session.
func Run(env *cli.Env, shell *guard.Shell, signals <-chan os.Signal) error {
	l := loop{Shell: shell, env: env, input: input{from: env.Stdin, signals: signals}}
	for l.input.drainSignals(); l.input.stop == nil; l.input.drainSignals() {
		if err := l.CheckSession(); err != nil {
			return err
		}
		fmt.Fprint(env.Stderr, prompt)
		argv, err := l.read()
		if err == io.EOF || slices.Equal(argv, []string{"exit"}) {
			return nil
		}
		if len(argv) > 0 {
			err = l.run(argv)
		}
		if err != nil {
			return err
		}
	}
	return l.input.stop
}

// read reads the next line and splits it. It returns no words for a line that is to be skipped.
func (l *loop) read() ([]string, error) {
	line, err := l.input.next()
	if err == io.EOF || err == errInterrupted || !cli.IsTerminal(l.env.Stdin) {
		fmt.Fprintln(l.env.Stderr) // no echo has ended the prompt's line
	}
	switch err {
	case nil:
		argv, err := split(line)
		l.report(err)
		return argv, nil
	case errLongLine:
		l.report(err)
	case errInterrupted:
	default:
		return nil, err
	}
	return nil, nil
}

// run checks, records and runs one command. It returns an error only if the shell cannot go on.
func (l *loop) run(argv []string) error {
	repo := l.Workspace.Repo
	decision, err := l.Policy.Argv(argv, repo.Root+"/"+repo.Prefix)
	l.report(err)
	if err != nil || !guard.Passes(l.env, decision, l.answer) {
		return nil
	}
	guard.Warn(l.env.Stderr, decision)
	// The session can have ended while the prompt was waiting.
	if err = l.CheckSession(); err == nil && !decision.ReadOnly {
		err = l.Step(commandLine(argv))
	}
	if l.input.drainSignals() {
		fmt.Fprintln(l.env.Stderr, "viberevert: interrupted, so the command was not run")
		return nil
	}
	if err == nil {
		err = l.Session.LogCommand(repo.Prefix, argv)
	}
	if err != nil {
		return err
	}
	exit := child.Run(l.env, argv)
	if exit.Signal == unix.SIGINT || exit.Signal == unix.SIGQUIT {
		l.input.awaitSignal()
	}
	l.showExit(argv[0], exit)
	return nil
}

func (l *loop) answer() string {
	line, err := l.input.next()
	if err != nil {
		fmt.Fprintln(l.env.Stderr)
	}
	return line
}

func (l *loop) showExit(program string, exit child.Exit) {
	if exit.Err != nil && program == "cd" {
		fmt.Fprintln(l.env.Stderr, "viberevert: this shell stays in one folder; `git viberevert shell --pty` has cd")
	} else {
		l.report(exit.Err)
	}
	if exit.Signal != 0 {
		fmt.Fprintf(l.env.Stderr, "[signal: %s]\n", unix.SignalName(exit.Signal))
	} else if exit.Status != 0 {
		fmt.Fprintf(l.env.Stderr, "[exit: %d]\n", exit.Status)
	}
}

func (l *loop) report(err error) {
	if err != nil {
		fmt.Fprintf(l.env.Stderr, "viberevert: %s\n", render.Line(err.Error()))
	}
}

// commandLine masks before it quotes, since one argument can say that the next is a secret.
func commandLine(argv []string) string {
	return render.ShellLine(secrets.MaskArgs(argv))
}
