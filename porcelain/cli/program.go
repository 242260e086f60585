package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"viberevert/porcelain/render"
)

// Invocation is how users call the program.
const Invocation = "git viberevert"

// Program is the list of all commands.
type Program []Command

// Run executes a command line and returns the exit status.
func (p Program) Run(env *Env, args []string) int {
	if len(args) == 0 || args[0] == "-h" || args[0] == "--help" {
		args = []string{"help"}
	} else if args[0] == "-v" || args[0] == "--version" {
		args = []string{"version"}
	}
	command, rest, found := p.Find(args)
	if !found {
		wantsOverview := len(args) == 1 || args[1] == "-h" || args[1] == "--help"
		if family := p.Family(args[0]); len(family) > 0 && wantsOverview {
			family.WriteOverview(env.Stdout)
			return 0
		}
		fmt.Fprintf(env.Stderr, "viberevert: %s\n", p.unknownCommand(args))
		return 1
	}
	err := command.run(env, rest)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[Exit](err); ok {
		return int(status)
	}
	fmt.Fprintf(env.Stderr, "viberevert: %s\n", render.Lines(err.Error()))
	if isUsage(err) {
		fmt.Fprintf(env.Stderr, "usage: %s\n", command.Synopsis())
	}
	return 1
}

// Find returns the command with the longest name that begins args, and the remaining arguments.
func (p Program) Find(args []string) (command Command, rest []string, found bool) {
	for words := min(2, len(args)); words > 0; words-- {
		name := strings.Join(args[:words], " ")
		if i := slices.IndexFunc(p, func(c Command) bool { return c.Name == name }); i >= 0 {
			return p[i], args[words:], true
		}
	}
	return Command{}, nil, false
}

// Family returns the two-word commands that start with word.
func (p Program) Family(word string) Program {
	return slices.DeleteFunc(slices.Clone(p), func(c Command) bool { return !strings.HasPrefix(c.Name, word+" ") })
}

// Flags returns the command's flags, and the action bound to them.
func (c Command) Flags() (*pflag.FlagSet, Action) {
	flags := pflag.NewFlagSet(c.Name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	return flags, c.Bind(flags)
}

func (c Command) run(env *Env, args []string) error {
	flags, action := c.Flags()
	err := flags.Parse(args)
	switch {
	case errors.Is(err, pflag.ErrHelp):
		c.WriteHelp(env.Stdout)
		return nil
	case err != nil:
		return usageError{err}
	case c.MaxArgs != Unlimited && flags.NArg() > c.MaxArgs:
		return Usagef("unexpected argument %q", flags.Arg(c.MaxArgs))
	}
	return action(env, flags.Args())
}
