package porcelain

import (
	"cmp"
	"fmt"

	"github.com/spf13/pflag"

	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/child"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/guard"
	"viberevert/porcelain/render"
	"viberevert/rules/config"
	"viberevert/rules/policy"
)

const refusedStatus = 2

func runCommand() cli.Command {
	return cli.Command{
		Name:    "run",
		Group:   cli.Record,
		Usage:   "[--task TEXT] [--] COMMAND [ARGUMENT...]",
		Summary: "Run a command, such as an agent, inside a session",
		Description: `The command starts without a shell, on this terminal, between two checkpoints. Its
exit status becomes ours: 128+N after signal N, 127 if it is not found and 126 if it
cannot be executed. All that we print goes to stderr.

A command that matches commands.guard is refused with status 2. One that matches
commands.require_confirm runs only after you type "` + guard.ConfirmPhrase + `".`,
		Examples: []string{"git viberevert run claude", `git viberevert run --task "fix the login form" codex`},
		Operand:  cli.ProgramOperand,
		MaxArgs:  cli.Unlimited,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			flags.SetInterspersed(false)
			task := flags.String("task", "", taskUsage)
			return inWorkspace(func(env *cli.Env, w *workspace.Workspace, argv []string) error {
				return runRun(env, w, *task, argv)
			})
		},
	}
}

func runRun(env *cli.Env, w *workspace.Workspace, task string, argv []string) error {
	if firstOrEmpty(argv) == "" {
		return cli.Usagef("give the command to run")
	}
	source, settings, err := config.LoadWithSource(w.Repo.Root)
	if err != nil {
		return err
	}
	decision, err := policy.New(settings, w.Repo.Root).Argv(argv, w.Repo.Root+"/"+w.Repo.Prefix)
	if err != nil {
		return err
	}
	answer := func() string {
		line, _ := readAnswer(env)
		return line
	}
	if !guard.Passes(env, decision, answer) {
		return cli.Exit(refusedStatus)
	}
	s, err := startSession(env, w, session.Options{Kind: session.Run, Task: task, Argv: argv, Config: source})
	if err != nil {
		return err
	}
	defer child.OutliveSignals()()
	var exit child.Exit
	failure := s.LogCommand(w.Repo.Prefix, argv)
	if failure == nil {
		if exit = child.Run(env, argv); exit.Err != nil {
			fmt.Fprintf(env.Stderr, "viberevert: %s\n", render.Line(exit.Err.Error()))
		}
	}
	if err := closeSession(env, w, s); err != nil || failure != nil {
		return cmp.Or(failure, err)
	}
	return cli.Exit(exit.Status)
}
